"""`import chronopath` is the Python API, in a checkout too. In the wheel, this file is the package's __init__.py."""

from typing import TYPE_CHECKING

import core
from core import __all__ as __all__
from core import __getattr__ as __getattr__

if TYPE_CHECKING:
    from core import *  # noqa: F403


def __dir__() -> list[str]:
    return [*core.__all__, "core"]
