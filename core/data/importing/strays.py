"""Times far from the rest. One mistyped year would become the log's end, and make every later fact late."""

import numpy as np

from ...errors import ChronopathError
from ...graph.clock import Clock
from ...graph.facts import TIME, Ints
from .log import Log

_ENOUGH_TIMES = 20  # with fewer, no gap is unusual
_MONTH_DAYS, _HALF_YEAR_DAYS = 31, 183


def refuse_stray_end(log: Log) -> None:
    """A first file whose last few rows come long after all the others."""
    times = log.facts[:, TIME]
    bulk = np.unique(times[: -max(len(times) // 100, 3)])
    if log.clock and len(bulk) >= _ENOUGH_TIMES:
        _refuse_gap(log, int(bulk[-1]), _longest_gaps(bulk, log.clock)[1], "the time before it")


def refuse_strays(log: Log, known: Ints) -> None:
    """A later file, for a run that holds the distinct times `known`. A file may begin after a pause."""
    assert log.clock
    times, first, end = log.facts[:, TIME], int(known[0]), int(known[-1])
    within, between = _longest_gaps(known, log.clock)
    if first - times[0] > max(4 * between, end - first):
        _refuse(log, 0, f"{log.clock.duration(first - times[0])} before the run's first, {log.clock.label(first)}")
    if times[-1] > end:
        row = int(np.searchsorted(times, end, "right"))
        _refuse_gap(log, end, between, "the run's end", stop=row + 1)
        _refuse_gap(log, int(times[row]), within, "the time before it")


def _longest_gaps(times: Ints, clock: Clock) -> tuple[float, float]:
    """What is still plausible inside one file, and between two, given the distinct `times` so far."""
    gaps = np.diff(times) if len(times) > 1 else np.ones(1)
    usual = max(10 * float(np.median(gaps)), 3 * float(np.quantile(gaps, 0.99)))
    if clock.unit == "step":
        span = float(np.ptp(times))
        return max(usual, span / 10), max(usual, span)
    if clock.unit in ("year", "month"):
        return usual, usual
    return max(usual, _MONTH_DAYS * clock.per_day), max(usual, _HALF_YEAR_DAYS * clock.per_day)


def _refuse_gap(log: Log, after: int, longest: float, what: str, stop: int | None = None) -> None:
    """Among the facts later than `after`, up to row `stop`."""
    assert log.clock
    start = int(np.searchsorted(log.facts[:, TIME], after, "right"))
    times = np.append(after, log.facts[start:stop, TIME])
    for at in np.flatnonzero(np.diff(times) > longest)[:1].tolist():
        gap = log.clock.duration(times[at + 1] - times[at])
        _refuse(log, start + at, f"{gap} after {what}, {log.clock.label(times[at])}")


def _refuse(log: Log, fact: int, distance: str) -> None:
    assert log.clock
    raise ChronopathError(
        f"{log.place(fact)}: the time {log.clock.label(log.facts[fact, TIME])} is {distance}. Nothing was stored. "
        "If it is mistyped, correct it. If it is right, use --trust-times."
    )
