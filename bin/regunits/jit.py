"""The decorator of every numba kernel, and the cache that lets each be compiled only once."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding

# These are not numba's public interface, which is why pyproject.toml bounds its version.
from numba.core.caching import FunctionCache, UserWideCacheLocator
from numba.core.runtime import rtsys

from regunits.sources import LIBRARY, dependencies, digest


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`numba.njit`, cached and free of the GIL. Use it bare or with numba's options."""
    if function is None:
        return partial(kernel, **options)
    compiled: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    if _cache_folder():
        with suppress(RuntimeError):  # no folder can be made in it
            compiled._cache = _Cache(function)
    return compiled


class _Cache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba would first load its whole compiler, a third of a short step's time.

        Compiled code needs only the runtime, and the seed that `hashing` registers.
        """
        import_module("numba.cpython.hashing")
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # on a full disk, the next process compiles it again
            super().save_overload(sig, data)


class ContentLocator(UserWideCacheLocator):
    """Finds compiled code by the content of its source, so that all copies of `bin/` share it.

    numba would look beside the source, which may be read-only, or else under its path.
    """

    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> Any:
        ours = Path(py_file).is_relative_to(LIBRARY)
        return super().from_function(py_func, py_file) if ours else None

    def get_source_stamp(self) -> str:
        return _digest(Path(self._py_file))

    def get_cache_path(self) -> str:
        return f"{_cache_folder()}/{self.get_source_stamp()}"


_SETTINGS: Any = numba.config  # its attributes are made at run time
_SETTINGS.CACHE_LOCATOR_CLASSES = (
    f"{__name__}.ContentLocator,UserProvidedCacheLocator,UserWideCacheLocator"
)


@cache
def _cache_folder() -> Path | None:
    """None unless only this user can write there, since what it holds is run."""
    base = _SETTINGS.CACHE_DIR or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    try:
        folder = Path(base, f"regunits-{os.getuid()}").expanduser()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.lstat()
    except (OSError, RuntimeError):  # the latter: no home folder
        return None
    private = status.st_uid == os.getuid() and not status.st_mode & 0o022
    return folder if private and os.access(folder, os.W_OK) else None


@cache
def _digest(module: Path) -> str:
    """Of all that compiled code depends on. It holds the kernels and constants that it imports."""
    # The nodes of a cluster may differ, and must not race for one file.
    target = f"{numba.__version__} {binding.get_host_cpu_features().flatten()}"
    return hashlib.sha256(f"{target} {digest(dependencies(module))}".encode()).hexdigest()
