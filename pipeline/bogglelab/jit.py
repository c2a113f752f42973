"""Numba compilation, with a cache that is never stale and never a reason to fail."""

import hashlib
import logging
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, compiler, serialize
from numba.core.types.misc import unliteral
from numba.extending import intrinsic as numba_intrinsic

from bogglelab.cache_files import cache_folder, read_cached, write_cached

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels fill their caller's arrays, so they need no reference counting.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_IMPORT = re.compile(r"^(?:from ([\w.]+) )?import (\([^)]*\)|.*)", re.MULTILINE)
_say_once = cache(logging.getLogger(__name__).log)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep its code for later starts."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


def inline(function: Function) -> Function:
    """Compile a function that only kernels call, into each of them."""
    return _callee(function, forceinline=True)


def recursive(function: Function) -> Function:
    """Compile a function that only kernels call, and that calls itself.

    Numba cannot cache two functions that call each other. Nor may a recursive call pass a literal,
    which would make it another function.
    """
    return _callee(function, forceinline=False)


def _callee(function: Function, *, forceinline: bool) -> Function:
    dispatcher = numba.njit(**_OPTIONS, no_cpython_wrapper=True, forceinline=forceinline)(function)
    # Numba would compile it again for each constant that a caller passes.
    compile_for = dispatcher.compile
    dispatcher.compile = lambda arguments: compile_for(tuple(map(unliteral, arguments)))
    return cast(Function, dispatcher)


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Define an operation in LLVM's terms: from argument types to (signature, emitter)."""
    return cast(Callable[..., Any], numba_intrinsic(definition))


class _Cache(caching.NullCache):  # type: ignore[misc]
    """One file for each signature, named for all that shapes its code, and led by a checksum."""

    def __init__(self, function: Any) -> None:
        self._function, self._sources = function, _sources(function.__module__)

    def load_overload(self, arguments: Any, context: Any) -> Any:
        with suppress(Exception):  # whatever is wrong with a file, compiling mends it
            if content := read_cached(self._path(arguments, context)):
                code = compiler.CompileResult._rebuild(context, *pickle.loads(content))
                if code.signature.args == tuple(arguments):
                    return code
        _say_once(logging.INFO, "Compiling for this CPU. Later starts will skip this.")
        return None

    def save_overload(self, arguments: Any, code: Any) -> None:
        if code.library.has_dynamic_globals:
            return  # it holds addresses in this process
        write_cached(self._path(arguments, code.target_context), serialize.dumps(code._reduce()))

    def _path(self, arguments: Any, context: Any) -> Path:
        function, config = self._function, numba.config
        closure = serialize.dumps([cell.cell_contents for cell in function.__closure__ or ()])
        tools = sys.version, numba.__version__, context.codegen().magic_tuple()
        key = self._sources, function.__code__.co_firstlineno, closure, list(map(str, arguments))
        digest = hashlib.sha256(repr((key, tools, config.BOUNDSCHECK, config.OPT)).encode())
        return cache_folder() / f"{function.__name__}-{digest.hexdigest()[:32]}"


@cache
def _sources(module: str) -> list[str]:
    """Digests of a module, and of those of its own package that it imports, however indirectly."""
    package, digests, waiting = module.partition(".")[0], {}, [module]
    for name in waiting:
        file = getattr(sys.modules.get(name), "__file__", None)
        if file and name not in digests and name.partition(".")[0] in (package, __package__):
            source = cast(Any, sys.modules[name].__loader__).get_data(file)
            digests[name] = hashlib.sha256(source).hexdigest()
            for parent, names in _IMPORT.findall(source.decode(errors="replace")):
                children = re.findall(r"[\w.]+", names)
                waiting += [parent, *(f"{parent}.{child}".lstrip(".") for child in children)]
    return list(digests.values())
