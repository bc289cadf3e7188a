function varargout = omicport_record(file, method, X, varargin)
%OMICPORT_RECORD Save a call of metafeatures or knnimpute, so that `omicport check FILE` can replay it.
%   [M, W] = omicport_record('run.mat', @metafeatures, X, G, 'Alpha', 3)
%   filled = omicport_record('impute.mat', @knnimpute, data, 3)
%
%   Give a file name, the function and then its usual arguments; the usual outputs are returned.
%   Random starts are drawn here and passed as 'Start', because Python cannot repeat MATLAB's random numbers.
%   They come from Options.Streams, if that is set. The file holds the matrix with its names.

recording.format = 'omicport recording';
recording.version = 2;
recording.method = func2str(method);
product = ver();
product = product(ismember({product.Name}, {'MATLAB', 'Octave'}));
recording.recorded_by = sprintf('%s; %s %s, %s', recording.method, product(1).Name, version(), computer());

if isa(X, 'table')
    data = struct('values', double(X{:, :}), 'rows', {X.Properties.RowNames});
else
    data = struct('values', double(X));
end
leading = varargin(1:mod(numel(varargin), 2));  % G or k, before the name-value pairs
pairs = varargin(numel(leading) + 1:end);

switch recording.method
    case 'metafeatures'
        inputs = named(pairs, {'Alpha', 'Start', 'Replicates', 'ReturnUnique', 'UniqueTolerance', 'Options'});
        recording.random_start = ~isfield(inputs, 'Start') || strcmpi(inputs.Start, 'random');
        if recording.random_start
            if ~isfield(inputs, 'Replicates'), inputs.Replicates = 1; end
            stream = stream_of(inputs);
            weights = rand(stream{:}, size(X, 1), inputs.Replicates);
            inputs.Start = weights ./ sum(weights, 1);
            inputs = rmfield(inputs, 'Replicates');
        end
        pairs = [fieldnames(inputs), struct2cell(inputs)]';
        [varargout{1:4}] = method(X, leading{:}, pairs{:});
        recording.outputs = struct('M', varargout{1}, 'W', varargout{2}, 'GSortedInd', varargout{4});
        if ~isempty(leading), data.rows = cellstr(leading{1}); end
        if isfield(inputs, 'Options') && isstruct(inputs.Options)  % only these two bear on the result
            names = fieldnames(inputs.Options);
            inputs.Options = rmfield(inputs.Options, names(~ismember(lower(names), {'maxiter', 'tolerance'})));
        end
        inputs.X = data;
    case 'knnimpute'
        inputs = named(pairs, {'Distance', 'DistArgs', 'Weights', 'Median'});
        varargout{1} = method(X, varargin{:});
        recording.outputs = struct('imputed', varargout{1});
        if ~isempty(leading), inputs.k = leading{1}; end
        inputs.data = data;
    otherwise
        error('omicport_record takes @metafeatures or @knnimpute, not @%s.', recording.method);
end
recording.inputs = inputs;
save(file, '-struct', 'recording', '-v7');
end

function options = named(pairs, names)
% Name-value pairs as a structure, with each name spelled in full. An empty value asks for the default.
options = struct();
for i = 1:2:numel(pairs)
    value = pairs{i + 1};
    if isstring(value), value = char(value); end
    if isa(value, 'function_handle'), error('A function handle cannot be replayed in Python. Name the distance.'); end
    name = validatestring(pairs{i}, names);
    if ~isempty(value), options.(name) = value; end
end
end

function stream = stream_of(inputs)
% A cell with the first stream in Options.Streams, or an empty cell for the global stream.
stream = {};
if isfield(inputs, 'Options') && isstruct(inputs.Options)
    names = fieldnames(inputs.Options);
    for name = names(strcmpi(names, 'Streams'))'
        given = inputs.Options.(name{1});
        if isempty(given), continue; end
        if iscell(given), stream = given(1); else, stream = {given}; end
    end
end
end
