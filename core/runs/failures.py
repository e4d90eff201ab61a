"""What the machine ran out of, in words."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import ChronopathError

_NO_MEMORY = ("out of memory", "can't allocate memory", "not enough memory")  # as torch says it


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (OSError, MemoryError, RuntimeError) as error:
        number = getattr(error, "errno", None)
        if number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise ChronopathError(
                "The disk is full. What was saved before is intact: free some space, then resume or try again."
            ) from error
        if isinstance(error, MemoryError) or number == errno.ENOMEM or any(w in str(error) for w in _NO_MEMORY):
            raise ChronopathError(
                "There is too little memory. What was saved before is intact: close other programs, then resume "
                "or try again. Or train with fewer facts or a smaller batch."
            ) from error
        raise
