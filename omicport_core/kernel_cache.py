"""Keeping compiled kernels on disk, so that an upgrade or a damaged file never runs the wrong code.

numba's own cache looks only at the file that defines a kernel, though helpers and constants from other files are
compiled into it. It also trusts whatever bytes it reads back.
"""

import ast
import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import llvmlite
import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache(FunctionCache):
    """numba chooses the folder and serialises the kernel. The files, and what makes them valid, are ours."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _KernelFiles(Path(self.cache_path), function)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full or read-only disk costs only a compilation in the next process
            super().save_overload(signature, compiled)


class _KernelFiles:
    """A file for each signature. Its checksum covers the source too, so a stale file fails as a damaged one does."""

    def __init__(self, folder: Path, function: Callable[..., Any]) -> None:
        self.folder = folder
        self.name = f"{function.__module__}.{function.__qualname__}"
        self.source_digest = _source_digest(function.__module__)

    def load(self, key: tuple[Any, ...]) -> Any:
        try:
            content = self._path(key).read_bytes()
        except OSError:
            return None
        checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        return pickle.loads(code) if checksum == self._checksum(key, code) else None

    def save(self, key: tuple[Any, ...], compiled: Any) -> None:
        code = dumps(compiled)
        scratch = self.folder / f"{uuid4().hex}.tmp"
        try:
            scratch.write_bytes(self._checksum(key, code) + code)
            scratch.replace(self._path(key))
        finally:
            scratch.unlink(missing_ok=True)

    def _path(self, key: tuple[Any, ...]) -> Path:
        signature, processor, _ = key
        variant = hashlib.sha256(repr((signature, processor, sys.version)).encode()).hexdigest()
        return self.folder / f"{self.name}.{variant[:16]}.nbc"

    def _checksum(self, key: tuple[Any, ...], code: bytes) -> bytes:
        built_from = (self.source_digest, self._path(key).name, numba.__version__, llvmlite.__version__)
        return hashlib.sha256(repr(built_from).encode() + code).digest()


@cache
def _source_digest(module: str) -> str:
    """A digest of a module, and of all our modules that it imports, however indirectly."""
    our_packages = {module.partition(".")[0], "omicport_core"}
    sources: dict[str, bytes] = {}
    pending = [module]
    while pending:
        name = pending.pop()
        if name in sources or name.partition(".")[0] not in our_packages:
            continue
        sources[name], imported = _source_and_imports(name)
        pending += imported
    return hashlib.sha256(b"".join(sources[name] for name in sorted(sources))).hexdigest()


@cache
def _source_and_imports(module: str) -> tuple[bytes, list[str]]:
    source = Path(inspect.getfile(sys.modules[module])).read_bytes()
    return source, [name for name in _imported_names(ast.parse(source)) if name in sys.modules]


def _imported_names(tree: ast.Module) -> Iterator[str]:
    for statement in tree.body:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            yield str(statement.module)
            yield from (f"{statement.module}.{alias.name}" for alias in statement.names)
