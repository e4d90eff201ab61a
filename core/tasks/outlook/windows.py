"""How far ahead the outlook looks, and the past windows on which it is checked."""

import re
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ...data.dataset import Dataset
from ...data.splits import TEST
from ...errors import ChronopathError
from ...graph.clock import DAY, SECONDS, Clock
from ...graph.facts import TIME, Ints
from ...graph.index import MAX_TIME

_DURATION = re.compile(r"(\d{1,15}(?:\.\d{1,15})?) *([a-z]*)")
_SPELLINGS = {
    "second": "s sec",
    "minute": "min",
    "hour": "h hr",
    "day": "d",
    "week": "w wk",
    "month": "mo",
    "year": "y yr",
    "step": "",
}
_UNITS = {name: unit for unit, short in _SPELLINGS.items() for name in (unit, f"{unit}s", *short.split())}
_IN_SECONDS = SECONDS | {"week": 7 * DAY, "month": 30 * DAY, "year": 365 * DAY}
_IN_MONTHS = {"month": 1, "year": 12}

_TO_LEARN, _TO_CHECK, _MOST_WINDOWS = 3, 2, 12  # in windows
_LEAST_FACTS = 50  # to learn from


@dataclass(frozen=True)
class Window:
    """The times after `origin`, up to and with `until`."""

    origin: int
    until: int


@dataclass(frozen=True)
class TooShort:
    """A backtest needs `needed_span` from the first fact to the last, and `needed_facts` before its first window."""

    span: int
    needed_span: int
    facts: int  # before the first window; all of them if the span is too short to have one
    needed_facts: int
    longest_horizon: int | None  # a shorter one that this log could backtest


def clock_of(dataset: Dataset) -> Clock:
    if dataset.clock is None:
        raise ChronopathError(
            f"{dataset.name} has no times, so it has no outlook. The command `missing` lists facts that it may lack."
        )
    return dataset.clock


def step_of(dataset: Dataset) -> int:
    """The usual gap between times. Moments come in bursts, whose gaps say little."""
    return 1 if clock_of(dataset).per_day > 1 else dataset.step


def default_horizon(dataset: Dataset) -> int:
    """A week for daily or finer facts, else one step."""
    clock = clock_of(dataset)
    return max(7 * clock.per_day if clock.unit in SECONDS else 1, step_of(dataset))


def parse_horizon(text: str | int, dataset: Dataset) -> int:
    """A duration such as "7d", "12h" or "1y", or a bare number, in the clock's unit. Among days, a month has 30."""
    clock = clock_of(dataset)
    example = "7d or 4w" if clock.unit in SECONDS else "1 or 3" if clock.unit == "step" else "1y or 2y"
    match = _DURATION.fullmatch(str(text).strip().lower())
    if not match or (match[2] and match[2] not in _UNITS):
        raise ChronopathError(f"Cannot read the horizon {text!r}. Write a length of time, such as {example}.")
    length, unit = Fraction(match[1]), _UNITS.get(match[2], "step")
    sizes = _IN_SECONDS if clock.unit in SECONDS else _IN_MONTHS
    comparable = unit in sizes and clock.unit in sizes
    if comparable:
        length *= Fraction(sizes[unit], sizes[clock.unit])
    if not (comparable or unit == "step") or length.denominator > 1 or length < 1:
        raise ChronopathError(
            f"{dataset.name} counts time in {clock.unit}s, so the horizon must be one or more whole {clock.unit}s, "
            f"such as {example}. {text!r} is not."
        )
    if length > MAX_TIME:
        raise ChronopathError(f"The horizon {text!r} is too long. Write a shorter one, such as {example}.")
    return int(length)


def can_learn(times: Ints, horizon: int) -> bool:
    """Whether facts at these sorted times hold a window that has closed, and as long a past before it."""
    return len(times) >= _LEAST_FACTS and int(times[-1] - times[0]) >= 2 * horizon


def backtest_origins(dataset: Dataset, times: Ints, horizon: int) -> range | TooShort:
    """Windows lie end to end: through a published test period, or else the last quarter of the sorted `times`."""
    first, last = int(times[0]), int(times[-1])
    if not dataset.origin and dataset.protocol == "forecast" and dataset.snapshots == 1:
        start = int(dataset.facts[dataset.split == TEST, TIME].min(initial=last + 1)) - 1
        if (
            start + horizon <= last
            and start - first >= _TO_LEARN * horizon
            and can_learn(times[times <= start], horizon)
        ):
            return range(start, last - horizon + 1, horizon)

    enough = int(times[_LEAST_FACTS - 1]) if len(times) >= _LEAST_FACTS else last
    room = min((last - first) // horizon - _TO_LEARN, (last - enough) // horizon, _MOST_WINDOWS)
    if room >= _TO_CHECK:
        return range(last - min(room, max((last - first) // horizon // 4, _TO_CHECK)) * horizon, last, horizon)

    needed_span, step = (_TO_LEARN + _TO_CHECK) * horizon, step_of(dataset)
    facts = (
        int(np.searchsorted(times, last - _TO_CHECK * horizon, "right")) if last - first >= needed_span else len(times)
    )
    longest = min((last - first) // (_TO_LEARN + _TO_CHECK), (last - enough) // _TO_CHECK)
    units = [size // SECONDS.get(clock_of(dataset).unit, DAY) for size in SECONDS.values()]
    round_to = max((unit for unit in (*units, step) if step <= unit <= longest), default=0)
    return TooShort(
        last - first, needed_span, facts, _LEAST_FACTS, longest // round_to * round_to if round_to else None
    )
