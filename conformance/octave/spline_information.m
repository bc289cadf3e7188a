function information_with = spline_information(X, bins, order)
% SPLINE_INFORMATION  Normalised mutual information by B-splines (Daub et al. 2004).
%
%   information_with(y) gives one value from 0 to 1 for each row of X, against the row vector y.

  for j = rows(X):-1:1
    genes(:, :, j) = spread(X(j, :), bins, order);
    own(j, 1) = information(genes(:, :, j), genes(:, :, j));
  end
  varying = max(X, [], 2) > min(X, [], 2);
  information_with = @(y) normalised(genes, own, varying & max(y) > min(y), spread(y, bins, order));
end

function I = normalised(genes, own, varying, target)
  I = information(target, genes) ./ max(own, information(target, target));
  I(~varying | I < 0) = 0;  % on paper it is 0 for a constant vector, and never negative
end

function I = information(a, b)
% The joint table is the sample mean of the products. There is a table for each page of b.
  [samples, bins] = size(a);
  joint = reshape(a' * b(:, :) / samples, bins, bins, []);
  I = bits(sum(joint, 2)) + bits(sum(joint, 1)) - bits(joint);
end

function H = bits(p)
  H = -sum(sum(p .* log2(p + (p == 0)), 1), 2)(:);
end

function B = spread(x, bins, order)
% Each value's share in each bin, as samples x bins, by the recursion of Cox and de Boor.
  z = (x' - min(x)) / max(max(x) - min(x), realmin);
  intervals = bins - order + 1;
  knots = [zeros(1, order - 1), 0:intervals, intervals * ones(1, order - 1)] / intervals;
  B = double(knots(1:end - 1) <= z & z < knots(2:end));
  B(z == 1, bins) = 1;  % the last interval includes its end
  for degree = 1:order - 1
    i = 1:numel(knots) - degree - 1;
    B = ramp(z, knots(i), knots(i + degree)) .* B(:, i) + ...
        ramp(z, knots(i + degree + 1), knots(i + 1)) .* B(:, i + 1);
  end
end

function height = ramp(z, zero_at, one_at)
  height = (z - zero_at) ./ (one_at - zero_at);
  height(:, zero_at == one_at) = 0;
end
