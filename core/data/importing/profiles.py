"""What a column holds: names, numbers or times, how many, and which it shares with another."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .cells import NESTED, Column
from .times import NUMBER

PLENTY = 10  # shared names; fewer could be chance
_MOMENTS = ((1e8, 2.5e9), (1e11, 2.5e12), (1e14, 2.5e15), (1e17, 2.5e18))  # Unix times from 1973 to 2049


@dataclass(frozen=True, eq=False)
class Profile:
    """A whole column, since the top of a sorted file says little."""

    at: int
    column: Column
    dated: bool
    _shared: dict[int, int] = field(default_factory=dict)

    def shared(self, other: "Profile") -> int:
        """How many names both hold."""
        if other.at not in self._shared:
            self._shared[other.at] = other._shared[self.at] = pc.is_in(self.names, other.names).true_count
        return self._shared[other.at]

    def overlap(self, other: "Profile") -> float:
        """The share of their names that both hold, discounted where these are few."""
        shared = self.shared(other)
        return shared / max(self.count + other.count - shared, 1) * min(shared / PLENTY, 1)

    def linked(self, other: "Profile") -> bool:
        """Whether they share more than chance gives. Numbers of any kind share some."""
        enough = max(3, 0.3 * max(self.count, other.count)) if self.numeric else 0.05 * max(self.count, 1)
        return self.shared(other) >= enough

    def follows(self, other: "Profile") -> bool:
        """Whether it is never less than the other in any row, as an end is to a start."""
        return (
            self.count > 1 and len(self.numbers) == len(other.numbers) and bool((self.numbers >= other.numbers).all())
        )

    @cached_property
    def names(self) -> pa.Array:
        trimmed = pc.utf8_trim_whitespace(self.column.values)
        return pc.unique(trimmed.filter(pc.invert(pc.is_in(trimmed, pa.array(["", NESTED], trimmed.type)))))

    @property
    def count(self) -> int:
        return len(self.names)

    @property
    def few(self) -> bool:
        return self.count <= max(3, len(self.column.codes) / 2)

    @property
    def filled(self) -> bool:
        """As opposed to a column of remarks."""
        return bool(self.column.matching(r"^\s*$")[self.column.codes].mean() < 0.2)

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        """Those in the cells, in order, if the column is one of numbers; else none."""
        trimmed = pc.utf8_trim(self.column.values, " \t+")
        values = pc.if_else(pc.match_substring_regex(trimmed, NUMBER), trimmed, None).cast(pa.float64())
        if 2 * pc.count(values).as_py() <= self.count:
            return np.empty(0)
        cells: NDArray[np.float64] = values.to_numpy(zero_copy_only=False)[self.column.codes]
        return cells[np.isfinite(cells)]

    @property
    def numeric(self) -> bool:
        return len(self.numbers) > 0

    @cached_property
    def whole(self) -> bool:
        return self.numeric and bool((self.numbers == np.floor(self.numbers)).all())

    @cached_property
    def rising(self) -> bool:
        return self.numeric and self.count >= 4 and bool((np.diff(self.numbers) >= 0).all())

    @property
    def counts_rows(self) -> bool:
        return self.rising and bool((np.diff(self.numbers) == 1).all())

    @property
    def dense(self) -> bool:
        """Numbered from 0 or 1 without a gap, as ids are."""
        return self.whole and self.numbers.min() in (0, 1) and int(np.ptp(self.numbers)) < self.count

    @property
    def years(self) -> bool:
        return self.whole and self._within(1500, 2100)

    @cached_property
    def moments(self) -> bool:
        days = self.whole and self._within(1900_0101, 2100_0000) and np.mean(self.numbers % 10_000 < 1232) > 0.9
        return bool(days) or any(self._within(low, high) for low, high in _MOMENTS)

    def _within(self, low: float, high: float) -> bool:
        return self.numeric and bool(np.mean((low <= self.numbers) & (self.numbers < high)) > 0.9)
