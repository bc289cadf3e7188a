function imputed = knnimpute(data, k, varargin)
% KNNIMPUTE  Nearest-neighbour imputation as MATLAB documents it, written to be read.
%
%   imputed = knnimpute(data, k, Name, Value, ...)
%
%   The names are Distance, DistArgs, Weights and Median. Neighbours are columns.

  if nargin < 2
    k = 1;
  end
  options = with_defaults(varargin, 'Distance', 'euclidean', 'DistArgs', [], 'Weights', [], 'Median', false);
  points = data(~any(isnan(data), 2), :)';
  if isempty(points)
    error('Every row has a NaN.');
  end
  extra = options.DistArgs;
  if ~iscell(extra)
    extra = repmat({extra}, ~isempty(extra));
  end

  imputed = data;
  for column = find(any(isnan(data), 1))
    [distances, neighbours] = sort(distance(points(column, :), points, options.Distance, extra{:}));
    for row = find(isnan(data(:, column)))'
      values = data(row, neighbours)';
      usable = ~isnan(values) & ~isnan(distances);
      if any(usable)
        imputed(row, column) = estimate(values(usable), distances(usable), k, options);
      end
    end
  end
end

function value = estimate(values, distances, k, options)
  near = distances <= distances(min(k, end));  % with those that tie with the last
  values = values(near);
  distances = distances(near);
  if options.Median
    value = median(values);
    return
  elseif ~isempty(options.Weights)
    weights = options.Weights(min(1:numel(values), k))(:);
  elseif distances(1) == 0
    weights = distances == 0;
  else
    weights = 1 ./ distances;
  end
  value = sum(weights .* values) / sum(weights);
end

function d = distance(one, points, name, varargin)
% From one point to each row of points, as pdist defines it.
  if is_function_handle(name)
    d = name(one, points, varargin{:})(:);
    return
  end
  gap = abs(points - one);
  switch lower(name)
    case 'euclidean'
      d = sqrt(sum(gap .^ 2, 2));
    case 'squaredeuclidean'
      d = sum(gap .^ 2, 2);
    case 'seuclidean'
      scales = [varargin, {std(points, 0, 1)}]{1};
      d = sqrt(sum((gap ./ max(scales(:)', realmin)) .^ 2, 2));
    case 'mahalanobis'
      covariance = [varargin, {cov(points)}]{1};
      d = sqrt(sum(((points - one) / covariance) .* (points - one), 2));
    case 'cityblock'
      d = sum(gap, 2);
    case 'minkowski'
      exponent = [varargin, {2}]{1};
      d = sum(gap .^ exponent, 2) .^ (1 / exponent);
    case 'chebychev'
      d = max(gap, [], 2);
    case 'cosine'
      d = abs(1 - sum(points .* one, 2) ./ (sqrt(sumsq(points, 2)) * sqrt(sumsq(one))));
    case 'correlation'
      d = distance(one - mean(one), points - mean(points, 2), 'cosine');
    case 'spearman'
      d = distance(ranks(one, 2), ranks(points, 2), 'correlation');
    case 'hamming'
      d = mean(gap > 0, 2);
    case 'jaccard'
      d = sum(gap > 0, 2) ./ max(sum(points ~= 0 | one ~= 0, 2), 1);
  end
end
