"""Chronopath: reasoning over knowledge graphs that keep growing.

The names in `__all__` are the Python API (docs/cli-and-api.md). They load on first use, so importing this is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import ChronopathError

if TYPE_CHECKING:
    from .api import Explanation, Model, PathModel, RankingModel, open_run, read, train

__all__ = ["ChronopathError", "Explanation", "Model", "PathModel", "RankingModel", "open_run", "read", "train"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".api", __name__), name)


def __dir__() -> list[str]:
    return __all__
