function imputed = knnimpute(data, k, varargin)
% KNNIMPUTE  Nearest-neighbour imputation by the rule in docs/parity.md, written to be read.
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
  k = min(max(round(k), 1), columns(data) - 1);

  imputed = data;
  for column = find(any(isnan(data), 1))
    others = setdiff(1:columns(data), column);
    d = distance(points(column, :), points, options.Distance, extra{:});
    others = others(isfinite(d(others)));
    [distances, order] = sort(d(others));
    for row = find(isnan(data(:, column)))'
      imputed(row, column) = first_estimate(data(row, others(order))', distances, min(k, numel(others)), options);
    end
  end
end

function value = first_estimate(values, distances, k, options)
% Slide a window of k neighbours, with those that tie with its last, until it gives a value.
  value = NaN;
  for first = 1:(numel(values) - k + 1) * (k > 0)
    last = find(distances == distances(first + k - 1), 1, 'last');
    window = values(first:last);
    present = ~isnan(window);
    if ~any(present)
      continue
    elseif options.Median
      value = median(window(present));
    else
      weights = by_position(distances(1:numel(window)), k, options.Weights)(present);
      value = sum(weights .* window(present)) / sum(weights);
    end
    if ~isnan(value)
      return
    end
  end
end

function weights = by_position(nearest, k, given)
  if ~isempty(given)
    sharing = numel(nearest) - k + 1;
    weights = [given(1:k - 1)(:); repmat(given(k) / sharing, sharing, 1)];
  elseif nearest(1) == 0
    weights = double(nearest == 0);
  else
    weights = 1 ./ nearest;
  end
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
