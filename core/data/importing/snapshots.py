"""Where a user's log is cut into snapshots."""

import numpy as np

from ...errors import ChronopathError
from ...graph.clock import Clock
from ...graph.facts import OBJECT, SUBJECT, TIME, Ints
from . import limits
from .options import PERIODS

_GROWTH = (0.5, 0.6, 0.7, 0.8, 0.9)  # section 4 of the lifelong paper
_SMALLEST_GROWN = 500, 10  # facts and times: enough for an 8:1:1 split to mean something
_SMALLEST_ASKED = 1, 3  # a time each for training, validation and test


def choose_cuts(facts: Ints, clock: Clock, how: str | int | None) -> tuple[list[int], list[str]]:
    """The times at which the second and later snapshots of time-sorted facts [n, 4] begin, and notes."""
    times, how = facts[:, TIME], str("growth" if how is None else how).strip()
    if how == "growth":
        return _merged(times, _by_growth(facts), *_SMALLEST_GROWN), []
    if how in PERIODS:
        cuts = _by_period(np.unique(times), clock, how)
    elif how.isdecimal() and int(how) < 1000:
        if not (count := int(how)):
            raise ChronopathError("--snapshots takes a count of at least 1.")
        cuts = times[np.arange(1, count) * len(times) // count].tolist()
    else:
        cuts = sorted(_start(text, clock) for text in how.split(",") if text.strip())
    kept = _merged(times, cuts, *_SMALLEST_ASKED)
    limits.SNAPSHOTS.check(len(kept) + 1, f"--snapshots {how}")
    merged = f"Snapshots with under 3 distinct times were merged, which left {len(kept) + 1} of {len(cuts) + 1}."
    return kept, [merged] if len(kept) < len(cuts) else []


def _by_growth(facts: Ints) -> list[int]:
    """A snapshot ends with the time at which its share of the entities has been seen."""
    arrival = np.full(facts[:, [SUBJECT, OBJECT]].max() + 1, facts[-1, TIME])
    for end in (SUBJECT, OBJECT):
        np.minimum.at(arrival, facts[:, end], facts[:, TIME])
    return [int(time) + 1 for time in np.quantile(arrival, _GROWTH, method="inverted_cdf")]


def _by_period(times: Ints, clock: Clock, period: str) -> list[int]:
    if clock.unit == period:
        return list(times[1:].tolist())
    if not clock.has_dates:
        raise ChronopathError(f"--snapshots {period} needs dates. Give a count, or the times at which snapshots begin.")
    days = np.array([clock.label(time) for time in times], dtype="datetime64[s]").astype("datetime64[D]")
    months = days.astype("datetime64[M]").astype(np.int64)
    weeks = (days.astype(np.int64) + 3) // 7  # from Monday
    number = {"week": weeks, "month": months, "quarter": months // 3, "year": months // 12}[period]
    return list(times[1:][np.diff(number) > 0].tolist())


def _start(text: str, clock: Clock) -> int:
    try:
        return clock.parse(text)
    except ChronopathError as error:
        choices = f"growth, a count, {', '.join(PERIODS)}"
        raise ChronopathError(f"--snapshots takes {choices}, or the times at which snapshots begin. {error}") from None


def _merged(times: Ints, cuts: list[int], least_facts: int, least_times: int) -> list[int]:
    """Only the cuts with enough before them, since the last cut that was kept, and enough after."""
    steps = np.unique(times)
    kept, before = [], np.zeros(2, dtype=np.int64)
    least, total = np.array([least_facts, least_times]), np.array([len(times), len(steps)])
    for cut in cuts:
        here = np.array([np.searchsorted(times, cut), np.searchsorted(steps, cut)])
        if (here - before >= least).all() and (total - here >= least).all():
            kept.append(cut)
            before = here
    return kept
