"""Compilation of the loops that tensors express badly."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba compiles a callee again for each literal and integer width that it is given. This makes them all one type.
wide = cast(Callable[[Any], int], np.int64)


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the machine code on disk."""
    return _compile(function)


def inner(function: Function) -> Function:
    """A kernel that makes no array. It need not count references, which in a hot loop costs more than the work."""
    return _compile(function, _nrt=False)


def inlined(function: Function) -> Function:
    """An `inner` kernel that is merged into its callers."""
    return _compile(function, _nrt=False, forceinline=True)


def arithmetic(function: Function) -> Function:
    """An `inner` kernel whose sums may be reordered, so that they fill vector registers."""
    return _compile(function, _nrt=False, fastmath={"reassoc", "contract"})


def _compile(function: Function, **options: Any) -> Function:
    # Cached code records its module, which is core.* in the app and chronopath.core.* in users' programs.
    # The cache file is named after __qualname__, so this keeps the two apart.
    function.__qualname__ += "_" + function.__module__.partition(".")[0]
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function))
