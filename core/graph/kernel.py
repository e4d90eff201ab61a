"""Compilation of the loops that tensors express badly."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}

# Numba compiles a callee again for each literal and integer width that it is given. This makes them all one type.
wide = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)  # such an index needs no test for counting from the end
single = cast(Callable[[Any], float], np.float32)


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the machine code on disk."""
    return _compile(function)


def lean(function: Function) -> Function:
    """A kernel that makes no array. It need not count references, which in a hot loop costs more than the work."""
    return _compile(function, _nrt=False)


def arithmetic(function: Function) -> Function:
    """A `lean` kernel whose sums may be reordered, so that they fill vector registers."""
    return _compile(function, _nrt=False, fastmath={"reassoc", "contract"})


def inner(function: Function) -> Function:
    """A part of kernels that makes no array. Python runs it uncompiled, which spares compiling a way in for it."""
    return register_jitable(_nrt=False, **_OPTIONS)(function)


def inlined(function: Function) -> Function:
    """An `inner` part that is merged into its callers."""
    return register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function)


@contextmanager
def watching_compilation(tell: Callable[[int | None], None]) -> Iterator[None]:
    """`tell` gets a running count as each function begins to compile, and None when a whole kernel is ready."""

    class Watcher(event.Listener):
        begun = ended = 0

        def on_start(self, _: object) -> None:
            self.begun += 1
            tell(self.begun)

        def on_end(self, _: object) -> None:
            self.ended += 1
            if self.ended == self.begun:
                tell(None)

    with event.install_listener("numba:compile", Watcher()):
        yield


def _compile(function: Function, **options: Any) -> Function:
    compiled = numba.njit(nogil=True, **_OPTIONS, **options)(function)
    with suppress(RuntimeError):  # with nowhere to write, each process compiles for itself
        compiled.enable_caching()
    return cast(Function, compiled)
