"""What the machine ran out of, in words."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from .errors import ChronopathError

_NO_MEMORY = ("out of memory", "can't allocate memory", "not enough memory")  # as torch says it


@contextmanager
def explained(state: str = "What was saved before is intact", then: str = "try again") -> Iterator[None]:
    """The message says what `state` things are left in, and what to do `then`."""
    try:
        yield
    except (OSError, MemoryError, RuntimeError) as error:
        number = getattr(error, "errno", None)
        if number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise ChronopathError(f"The disk is full. {state}: free some space, then {then}.") from error
        if isinstance(error, MemoryError) or number == errno.ENOMEM or any(w in str(error) for w in _NO_MEMORY):
            raise ChronopathError(
                f"There is too little memory. {state}: close other programs, then {then}. "
                "Or train with fewer facts or a smaller batch."
            ) from error
        raise
