"""Compilation of the loops that tensors express badly."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the machine code on disk."""
    return _compile(function, inline=False)


def inlined(function: Function) -> Function:
    """A kernel that is merged into its callers, which saves counting references to its arrays."""
    return _compile(function, inline=True)


def _compile(function: Function, inline: bool) -> Function:
    # Cached code records its module, which is core.* in the app and chronopath.core.* in users' programs.
    # The cache file is named after __qualname__, so this keeps the two apart.
    function.__qualname__ += "_" + function.__module__.partition(".")[0]
    compiler = numba.njit(cache=True, nogil=True, error_model="numpy", forceinline=inline)
    return cast(Function, compiler(function))
