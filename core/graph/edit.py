"""A few facts taken out of a view or put into it. Patching its indexes is several times faster than sorting again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .facts import OBJECT, RELATION, TIME, Ints
from .index import Index, pack, spans

Sorting = tuple[Ints, int, Ints | None, int]  # the arguments of `build_index` after the edges


@dataclass(frozen=True)
class Edit:
    removed: Ints  # numbers of edges before the edit, ascending
    added: Ints  # numbers of edges after it, ascending

    def patch(self, index: Index, before: Ints, after: Ints, sorting: Callable[[Ints], Sorting]) -> Index:
        """The index of edges `after` [n, 4], from that of edges `before`."""

        def locate(edges: Ints) -> tuple[Ints, Ints, Ints, Ints]:
            major, _, minor, _ = sorting(edges)
            major, time = major.copy(), edges[:, TIME].copy()
            minor = np.zeros_like(major) if minor is None else minor.copy()
            return major, minor, *spans(index, major, minor, time, time)

        left, _, starts, stops = locate(before[self.removed])
        places = zip(self.removed, starts, stops, strict=True)
        gone = np.sort([start + np.argmax(index.edge[start:stop] == edge) for edge, start, stop in places]).astype(int)

        new = after[self.added]
        major, minor, _, place = locate(new)
        order = np.lexsort((minor, major))
        key = np.array([pack(*pair) for pair in zip(minor, new[:, TIME], strict=True)], dtype=np.int64)
        place = (place - np.searchsorted(gone, place))[order]

        kept = np.delete(np.arange(len(after), dtype=np.int32), self.added)
        renumbered = np.insert(kept, self.removed - np.arange(len(self.removed)), 0).take(index.edge)

        def patched(column: NDArray[Any], values: Ints) -> NDArray[Any]:
            column = np.delete(column, gone) if len(gone) else column
            return np.insert(column, place, values[order]) if len(place) else column

        size = len(index.offsets)
        growth = np.bincount(major + 1, minlength=size) - np.bincount(left + 1, minlength=size)
        return Index(
            offsets=index.offsets + growth.cumsum(),
            key=patched(index.key, key),
            relation=patched(index.relation, new[:, RELATION]),
            target=patched(index.target, new[:, OBJECT]),
            edge=patched(renumbered, self.added),
        )
