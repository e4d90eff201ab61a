"""Using several cores on batches that are too small for torch to share out well."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_THREADS = 4  # with more, they queue for the interpreter


def usable_threads() -> int:
    """For whole batches. As many as torch has, unless CHRONOPATH_THREADS says otherwise."""
    asked = os.environ.get("CHRONOPATH_THREADS", "")
    return max(int(asked), 1) if asked.isdecimal() else min(torch.get_num_threads(), _MOST_THREADS)


@contextmanager
def single_threaded() -> Iterator[None]:
    """Run each torch operation on its caller's thread alone."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def ahead(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """map(work, items) in order, while that many other threads make the next few results."""
    with ThreadPoolExecutor(threads) as pool:
        coming: deque[Future[Result]] = deque()
        for item in items:
            coming.append(pool.submit(work, item))
            if len(coming) > _MOST_THREADS:  # not by `threads`, since items may depend on earlier results
                yield coming.popleft().result()
        while coming:
            yield coming.popleft().result()


def shared_out(work: Callable[[Item], Result], items: Sequence[Item], device: torch.device) -> list[Result]:
    """map(work, items) without gradients. On a CPU, each thread takes whole items."""
    if device.type != "cpu" or (threads := min(len(items), usable_threads())) == 1:
        return list(map(work, items))
    with single_threaded():
        return list(ahead(torch.no_grad()(work), items, threads))
