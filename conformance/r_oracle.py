"""The R oracle, called through rpy2 with NumPy and pandas values."""

from pathlib import Path

import numpy as np

SOURCE = Path(__file__).with_name("r") / "inv_olbp.R"


class ROracle:
    """``oracle.fit_inv_olbp(X, y)`` calls that function of the oracle, or of R. Results stay R objects."""

    def __init__(self, robjects):
        self.r, self.base = robjects, robjects.rinterface.baseenv
        self.functions = robjects.r["new.env"]()
        robjects.r["sys.source"](str(SOURCE), envir=self.functions)

    def __getattr__(self, name):
        return lambda *arguments: self.functions.find(name)(*map(self.to_r, arguments))

    def to_r(self, value):
        if value is None:
            return self.r.NULL
        if isinstance(value, dict):
            return self.r.ListVector(value) if value else self.base["list"]()
        if isinstance(value, self.r.rinterface.Sexp):
            return value
        array = np.asarray(value, dtype=float)
        vector = self.r.rinterface.FloatSexpVector.from_memoryview(array.flatten(order="F").data)
        if array.ndim < 2:
            return vector
        names = self.r.StrVector(list(value.columns)) if hasattr(value, "columns") else self.r.NULL
        return self.base["matrix"](vector, nrow=len(array), dimnames=self.base["list"](self.r.NULL, names))

    def from_r(self, value):
        """Named lists become dicts, and vectors arrays."""
        if isinstance(value, self.r.ListVector):
            return {name: self.from_r(part) for name, part in value.items()}
        # Not rpy2's memoryview(): each call loses a reference to None, which in the end aborts Python 3.11.
        return np.array(list(value) if isinstance(value, self.r.StrVector) else value)
