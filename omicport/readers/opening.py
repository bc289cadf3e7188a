"""Opening a file: unpacking it within the memory that is free, and naming it in whatever goes wrong."""

import bz2
import gzip
import io
import lzma
import os
import threading
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from omicport_core.errors import InputError
from omicport_core.memory import require_memory

FilePath = str | os.PathLike[str]

_BUFFER = 2**20
_STEP = 2**24
_ONE_AT_A_TIME = threading.RLock()  # filters for warnings belong to the whole process
_MAKE_ROOM = "Read a part of the study, or use a machine with more memory."
_UNPACKERS: dict[tuple[bytes, ...], Callable[..., Any]] = {
    (b"\x1f\x8b",): gzip.open,
    tuple(b"BZh%d1AY" % level for level in range(1, 10)): bz2.open,
    (b"\xfd7zXZ\x00",): lzma.open,
}


@contextmanager
def naming(path: FilePath) -> Iterator[None]:
    """Begin every :class:`InputError` with the file's name, and make one of each way in which reading can fail."""
    try:
        yield
    except InputError as error:
        if str(error).startswith(f"{path}: "):
            raise
        raise InputError(f"{path}: {error}") from error.__cause__
    except MemoryError:
        raise InputError(f"{path}: It does not fit in the memory that is free. {_MAKE_ROOM}") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        if isinstance(error, OSError) and error.filename:
            raise InputError(f"{path}: It cannot be opened: {error.strerror}. Check the path.") from error
        raise InputError(f"{path}: It is cut off or damaged ({error}). Save or download it again.") from error


@contextmanager
def parsing(path: FilePath, what: str, advice: str = "Save or download it again.") -> Iterator[None]:
    """As :func:`naming`, around a library, whose errors on a damaged file can be of any type."""
    with naming(path), _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
        try:
            yield
        except (InputError, MemoryError, OSError, EOFError):
            raise
        except Exception as error:
            raise InputError(
                f"It cannot be read as {what}, and may be cut off or damaged ({type(error).__name__}: {error!s:.200}). "
                + advice
            ) from error


def require_room(size: float) -> None:
    """Refuse a file whose reading takes ``size`` more bytes than are free."""
    require_memory(size, "Reading it", _MAKE_ROOM)


def require_room_for(node: Any, copies: float) -> None:
    """Refuse an HDF5 dataset or group by its unpacked size, before any of it is read."""
    nodes = [node]
    if hasattr(node, "visititems"):
        node.visititems(lambda _, child: nodes.append(child))
    datasets = [node for node in nodes if getattr(node, "size", None)]
    require_room(copies * sum(data.size * (100 if data.dtype.hasobject else data.dtype.itemsize) for data in datasets))


@dataclass
class Source:
    """An open file. ``stream`` gives its content, unpacked."""

    path: FilePath
    stream: "io.BufferedReader[Any]"
    stored: "io.BufferedReader[Any]"
    closing: ExitStack  # for what a format keeps open beside it
    held: int = 0

    @property
    def start(self) -> bytes:
        """The first bytes of the content, which stay unread."""
        return self.stream.peek()

    def hold(self, size: int, copies: float) -> None:
        """Count ``size`` more bytes as kept from the file, of which that many ``copies`` will be needed.

        The part read so far foretells the whole, so a file that unpacks to too much is refused near its start.
        """
        self.held += size
        if self.held // _STEP > (self.held - size) // _STEP:
            stored = os.fstat(self.stored.fileno()).st_size  # 0 for a pipe
            require_room(self.held * (stored / self.stored.tell() if stored else 1) * copies - self.held)

    def read(self, copies: float) -> bytes:
        """All the content, if there is room for that many copies of it."""
        content = io.BytesIO()
        for part in iter(lambda: self.stream.read(_STEP), b""):
            content.write(part)
            self.hold(len(part), copies)
        return content.getvalue()


@contextmanager
def opened(path: FilePath) -> Iterator[Source]:
    """Open a file, compressed or not, under :func:`naming`."""
    with naming(path), ExitStack() as closing:
        stream = stored = closing.enter_context(io.BufferedReader(io.FileIO(path), _BUFFER))
        for magic, unpack in _UNPACKERS.items():
            if stream is stored and stored.peek().startswith(magic):
                stream = closing.enter_context(io.BufferedReader(unpack(stored), _BUFFER))
        if not stream.peek():
            raise InputError("The file is empty. Save or download it again.")
        yield Source(path, stream, stored, closing)
