"""How the kernels reach a matrix, whatever its memory layout."""

from numpy.lib.stride_tricks import as_strided

from omicport_core.labelled import Floats


def flattened(values: Floats) -> tuple[Floats, int, int]:
    """Return ``flat`` and two steps, such that ``values[i, j]`` is ``flat[i * sample_step + j * feature_step]``.

    One of the steps is 1. Both layouts, and any slice of their rows or columns, are viewed without a copy and have
    the same type, so each kernel is compiled once.
    """
    has_contiguous_axis = values.itemsize in values.strides
    is_reversed = min(values.strides) < 0
    if is_reversed or not has_contiguous_axis or not values.flags.aligned:
        values = values.copy(order="K")
    sample_step, feature_step = (stride // values.itemsize for stride in values.strides)
    span = (values.shape[0] - 1) * sample_step + (values.shape[1] - 1) * feature_step + 1
    flat = as_strided(values, (span,), (values.itemsize,), writeable=False)
    return flat, sample_step, feature_step
