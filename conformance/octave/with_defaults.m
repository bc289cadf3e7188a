function options = with_defaults(given, varargin)
% WITH_DEFAULTS  Name-value pairs, or a structure, laid over the defaults. Names ignore case.

  if isstruct(given)
    given = [fieldnames(given), struct2cell(given)]';
  end
  options = struct(varargin{:});
  names = fieldnames(options);
  for i = 1:2:numel(given)
    known = strcmpi(given{i}, names);
    if isempty(given{i + 1})  % as most fields from statset are
      continue
    elseif ~any(known)
      error('There is no option %s.', given{i});
    end
    options.(names{known}) = given{i + 1};
  end
end
