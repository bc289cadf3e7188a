function [M, W, GSorted, GSortedInd, runs] = metafeatures(X, varargin)
% METAFEATURES  The attractor metagene algorithm as MATLAB documents it, written to be read.
%
%   [M, W, GSorted, GSortedInd] = metafeatures(X, G, Name, Value, ...)
%
%   G is optional, and Octave has no tables. A fifth output, which MATLAB lacks, tells each
%   run's iterations, whether it converged and whether it was kept. Input is not checked.
%
%   Where MATLAB's page is silent, the global structure READING may choose otherwise than we do:
%     bins, order   the splines: 6 and 3
%     scaling       what of the weights is made 1: 'sum', or 'none', 'norm', 'max'
%     stop_on       whose change Tolerance applies to: 'W', or 'M'

  global READING
  reading = with_defaults(READING, 'bins', 6, 'order', 3, 'scaling', 'sum', 'stop_on', 'W');
  [p, n] = size(X);
  G = arrayfun(@(j) sprintf('Var%d', j), (1:p)', 'UniformOutput', false);
  if ~isempty(varargin) && iscell(varargin{1})
    G = varargin{1}(:);
    varargin(1) = [];
  end
  given = with_defaults(varargin, 'Alpha', 5, 'Start', 'random', 'Replicates', 1, ...
                        'ReturnUnique', true, 'UniqueTolerance', 0.98, 'Options', []);
  options = with_defaults(given.Options, 'MaxIter', 100, 'Tolerance', 1e-6, ...
                          'Display', 'off', 'Streams', [], 'UseParallel', false);

  if strcmpi(given.Start, 'random')
    starts = rand(p, given.Replicates);
    starts = starts ./ sum(starts, 1);
  elseif strcmpi(given.Start, 'robust')
    starts = full(eye(p));
  else
    starts = given.Start;
  end

  information_with = spline_information(X, reading.bins, reading.order);
  M = zeros(0, n);
  W = zeros(p, 0);
  for i = 1:size(starts, 2)
    [m, w, runs.iterations(i), runs.converged(i)] = ...
        attract(X, starts(:, i), information_with, given.Alpha, options, reading);
    runs.kept(i) = varies(m) && ...
        (~given.ReturnUnique || isempty(M) || all(corr(M', m') < given.UniqueTolerance));
    if runs.kept(i)
      M(end + 1, :) = m;
      W(:, end + 1) = w;
    end
  end

  [~, GSortedInd] = sort(W, 1, 'descend');  % equal weights keep their order
  GSorted = reshape(G(GSortedInd), size(W));
end

function [m, w, iterations, converged] = attract(X, w, information_with, alpha, options, reading)
  w = scaled(w, reading.scaling);
  m = w' * X;
  iterations = 0;
  converged = false;
  while varies(m) && ~converged && iterations < options.MaxIter
    before = struct('W', w, 'M', m);

    correlated = (X - mean(X, 2)) * (m - mean(m))' > 0;
    w = scaled((information_with(m) .* correlated) .^ alpha, reading.scaling);  % 0 ^ 0 is 1
    m = w' * X;

    after = struct('W', w, 'M', m);
    converged = varies(m) && norm(after.(reading.stop_on) - before.(reading.stop_on)) < options.Tolerance;
    iterations = iterations + 1;
  end
end

function w = scaled(w, scaling)
  sizes = struct('sum', sum(w), 'none', 1, 'norm', norm(w), 'max', max(w));
  w = w / sizes.(scaling);
end

function answer = varies(m)
  answer = max(m) > min(m);
end
