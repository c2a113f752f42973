"""Numba compilation, with a cache that is per user, never stale and safe across processes."""

import atexit
import hashlib
import inspect
import logging
import os
import shutil
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from filelock import FileLock
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic as numba_intrinsic
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels fill their caller's arrays, so they need no reference counting.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It may use only code from its own folder."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    compile_unguarded = dispatcher.compile

    @global_compiler_lock  # type: ignore[untyped-decorator]
    def compile_guarded(signature: object) -> object:
        folder = _cache_folder(Path(inspect.getfile(function)).parent)
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            dispatcher.enable_caching()
        finally:
            numba.config.CACHE_DIR = users_folder
        _load_without_compiler(dispatcher)
        # Numba's index can pair one process's signature with another's code, hence the lock.
        lock = FileLock(folder / f"{function.__name__}.lock")
        with lock, event.install_listener("numba:compile", _Announcer()):
            return compile_unguarded(signature)

    if not numba.config.DISABLE_JIT:
        dispatcher.compile = compile_guarded
    return cast(Function, dispatcher)


def inline(function: Function) -> Function:
    """Compile a function that only kernels call, into each of them."""
    options = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(**options)(function))


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Define an operation in LLVM's terms: from argument types to (signature, emitter)."""
    return cast(Callable[..., Any], numba_intrinsic(definition))


def _load_without_compiler(dispatcher: Any) -> None:
    """Numba imports its whole compiler (0.3 s) before loading code, which ours does not need."""
    kept = getattr(dispatcher, "_cache", None)
    if kept is not None and hasattr(kept, "_load_overload"):
        kept.load_overload = kept._load_overload


@cache
def _cache_folder(sources: Path) -> Path:
    # Numba keys on the CPU, but notices edits only to a kernel's own file.
    key = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for source in [Path(__file__), *sorted(sources.glob("*.py"))]:
        key.update(source.read_bytes())
    root = os.environ.get("BOGGLELAB_CACHE_DIR") or user_cache_path("bogglelab")
    folder = Path(root).expanduser() / f"{sources.name}-{key.hexdigest()[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return _stand_in_for(str(root))
    return folder


@cache
def _stand_in_for(root: str) -> Path:
    logging.getLogger(__name__).warning(
        "Compiled code cannot be kept in %s, so every start compiles again. "
        "Set BOGGLELAB_CACHE_DIR to a folder that you can write to.",
        root,
    )
    folder = tempfile.mkdtemp(prefix="bogglelab-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


@cache
def _announce_once() -> None:
    logging.getLogger(__name__).info("Compiling for this CPU. Later starts will skip this.")


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        _announce_once()

    def on_end(self, _: object) -> None:
        pass
