"""Rows that hold from a start to an end, and dates that are only partly known."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from ...graph.facts import Ints
from . import limits
from .cells import Column
from .times import Times

Reader = Callable[[Column, str | None], Times]  # is given the times and the step
_UNKNOWN = (
    r"(?i)^\s*(\d{0,3}[#X?]+(-..-..)?|9999.*|0000-00-00|-?|now|present|ongoing|current|open|none|null|n/?a|nan)\s*$"
)
_LONG = 60  # steps; longer intervals are counted in a coarser unit


def read_moments(column: Column, step: str | None, read: Reader) -> Times:
    """If any date lacks its day or its month, as 1990-##-## does, all are cut to what every one has."""
    for unit, lacking, kept in (("year", r"-([#Xx?]{2}|00)-..$", r"\1"), ("month", r"-([#Xx?]{2}|00)$", r"\1\2")):
        if column.matching(rf"^\d{{1,4}}(-..)?{lacking}").any():
            return read(
                column.replaced(pc.replace_substring_regex(column.values, r"^(\d+)(-..)-..$", kept)), step or unit
            )
    return read(column, step)


def read_intervals(start: Column, end: Column, step: str | None, read: Reader) -> tuple[Times, Ints] | None:
    """Every step at which a row holds, and that row. None if the rows are events, timed to the hour or finer.

    An unknown end is the data's last time. With an unknown start, a row holds at its end alone.
    """
    both = Column.joined([start, end])
    known = ~both.matching(_UNKNOWN)[both.codes]
    if (undated := ~known.reshape(2, -1).any(axis=0)).any():
        start.take(np.flatnonzero(undated)).refuse_all("neither the start nor the end is known. Fill one in.")
    written = both.take(np.flatnonzero(known))
    if written.matching(r"^\d{4}$").any():  # years among dates
        written = written.replaced(pc.replace_substring_regex(written.values, r"^(\d{4})$", r"\1-##-##"))
    for unit in (step,) if step else (None, "month", "year"):
        times = read_moments(written, unit, read)
        if not step and times.clock.unit in ("hour", "minute", "second"):
            return None
        bounds = np.full(len(known), times.values.max())
        bounds[known] = times.values
        first, last = bounds.reshape(2, -1)
        first = np.where(known[: len(first)], first, last)
        if (backwards := last < first).any():
            end.take(np.flatnonzero(backwards)).refuse_all(
                "the end {} is before the start. Correct it, or use --columns end=none."
            )
        if np.mean(last - first) < _LONG or not times.clock.has_dates:
            break
    lengths = last - first + 1
    limits.ROWS.check(int(lengths.sum()), f"With a fact for each {times.clock.unit}, {start.places.files[0]}")
    rows = np.repeat(np.arange(len(first)), lengths)
    values = np.arange(len(rows)) - (np.cumsum(lengths) - lengths - first)[rows]
    reading = f"{times.reading}; a row is a fact in every {times.clock.unit} from its start to its end"
    return replace(times, values=values, reading=reading), rows
