"""What the formats built on HDF5 share."""

from typing import Any

from omicport.readers.opening import require_room

_BYTES_PER_OBJECT = 100


def require_room_for(node: Any, copies: float) -> None:
    """Refuse a dataset or group by its unpacked size, before any of it is read."""
    nodes = [node]
    if hasattr(node, "visititems"):
        node.visititems(lambda _, child: nodes.append(child))
    datasets = (node for node in nodes if getattr(node, "size", None))
    require_room(
        copies
        * sum(data.size * (_BYTES_PER_OBJECT if data.dtype.hasobject else data.dtype.itemsize) for data in datasets)
    )
