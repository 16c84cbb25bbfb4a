"""Compiled kernels on disk, a file for each signature.

A folder's name holds a hash of all kernel sources, and a file's name the CPU and the signature, so
the cache cannot go stale. Numba's own cache can, and it is never read where it cannot be written.
This leans on private parts of Numba: if they change, kernels are compiled in each process instead.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import shutil
import sys
import uuid
from collections.abc import Iterator
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

import numba

from fastclust._kernels import cpu

_CHECKSUM_BYTES = 32


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _sources(folder: Traversable) -> Iterator[bytes]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.name.endswith((".py", ".pyc")):
            yield entry.read_bytes()
        elif entry.is_dir() and entry.name != "__pycache__":
            yield from _sources(entry)


@functools.cache
def _folders() -> list[Path]:
    """Where to look, in order. A frozen program has no sources to hash, and so no cache."""
    sources = list(_sources(resources.files(__package__)))
    if not sources:
        return []
    package = Path(__file__).parent
    python = f"fastclust-{sys.implementation.cache_tag}"
    # Other installations may share a folder that lies outside this one.
    installation = f"{python}-{digest(str(package))}"
    if chosen := cpu.setting("CACHE_DIR"):
        parents = [Path(str(chosen)) / installation]
    else:
        of_user = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 - Path raises with no home
        parents = [package / "__pycache__" / python, Path(of_user) / installation]
    build = digest(hashlib.sha256(b"".join(sources)).digest(), numba.__version__)
    return [parent / build for parent in parents]


def holds(kernel_name: str) -> bool:
    """Whether any variant of a kernel has been compiled."""
    return any(any(folder.glob(f"{kernel_name}_*.kernel")) for folder in _folders())


class KernelFile:
    """Stands in for the cache of a Numba dispatcher that has one signature."""

    def __init__(self, name: str) -> None:
        self._name = f"{name}-{digest(cpu.NAME, cpu.FEATURES, cpu.setting('BOUNDSCHECK'))}.kernel"

    def load_overload(self, _signature: Any, target_context: Any) -> Any:
        from numba.core.compiler import CompileResult

        for folder in _folders():
            if payload := _read(folder / self._name):
                return CompileResult._rebuild(target_context, *pickle.loads(payload))
        return None

    def save_overload(self, _signature: Any, compiled: Any) -> None:
        from numba.core import serialize

        if compiled.library.has_dynamic_globals:  # it holds addresses in this process
            return
        payload = serialize.dumps(compiled._reduce())
        for folder in _folders():
            with contextlib.suppress(OSError):
                _write(folder / self._name, payload)
                return


def _read(path: Path) -> bytes | None:
    """None if the file is absent or damaged."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return payload if hashlib.sha256(payload).digest() == checksum else None


def _write(path: Path, payload: bytes) -> None:
    folder = path.parent
    folder.mkdir(parents=True, exist_ok=True)
    for outdated in set(folder.parent.iterdir()) - {folder}:
        shutil.rmtree(outdated, ignore_errors=True)
    draft = folder / uuid.uuid4().hex
    try:
        draft.write_bytes(hashlib.sha256(payload).digest() + payload)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
