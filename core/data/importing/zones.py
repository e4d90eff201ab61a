"""Whose wall clock a log keeps, and other people's times on it."""

from collections import defaultdict
from datetime import datetime, timedelta
from zoneinfo import available_timezones

import numpy as np

from ...graph.clock import DAY, Clock, zone_offset
from ...graph.facts import Floats, Ints

_EPOCH = datetime(1970, 1, 1)
_CHECKED = 40  # moments that a zone must fit
_QUARTER_HOUR = 900  # offsets change only on these


def zone_of(written: Ints, offsets: Floats, rows: Ints) -> str | None:
    """For distinct times as `written` [n], with their offsets [n] or NaN, and the number of `rows` [n] of each.

    Local midnights are dates, so a log that is mostly those keeps its local clock. Other moments are in UTC.
    """
    if not (zoned := ~np.isnan(offsets)).any():
        return None
    if 2 * rows[written % DAY == 0].sum() <= rows.sum():
        return "UTC"
    if not offsets[zoned].any():
        return "Etc/UTC"  # a zone like any other, so that London's summer will count as the log's own
    order = np.flatnonzero(zoned)[np.argsort(written[zoned])]
    order = order[np.unique(np.linspace(0, len(order) - 1, _CHECKED).astype(int))]
    seen = [(_moment(written[row] - offsets[row]), offsets[row]) for row in order]
    alike = defaultdict(list)
    for zone in sorted(available_timezones() - {"localtime"}):
        if all(zone_offset(zone, moment) == offset for moment, offset in seen):
            alike[tuple(zone_offset(zone, seen[-1][0] + timedelta(days)) for days in range(0, 365, 5))].append(zone)
    # Many zones may fit. Take one with the commonest summer time among them.
    return max(alike.values(), key=len)[0] if alike else None


def wall_times(clock: Clock, written: Ints, offsets: Floats) -> Ints:
    """Seconds [n] on the clock. A time without an offset is on it already."""
    zoned, shifts = ~np.isnan(offsets), np.zeros_like(written)
    if clock.zone == "UTC":
        shifts[zoned] = -offsets[zoned]
    elif clock.zone:
        pairs = np.column_stack([written // _QUARTER_HOUR * _QUARTER_HOUR, offsets])[zoned]
        pairs, which = np.unique(pairs, axis=0, return_inverse=True)
        shifts[zoned] = np.array([clock.shift(_moment(time), offset) for time, offset in pairs.tolist()])[which]
    return written + shifts


def _moment(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=float(seconds))
