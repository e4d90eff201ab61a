"""A file of queries, read like a file of facts in which an end may be left open."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ...errors import ChronopathError
from ..dataset import Dataset
from .cells import Column, tidy
from .guessing import ENDS
from .header import Table, is_date
from .layout import Habit, Layout, lacks, stated
from .opening import Source, open_source
from .options import ROLES, Options
from .times import NUMBER, Times, read_times

_OPEN = ("", "?")
_ORDERS = ("srot", "srt", "sot", "st", "tsro", "tso", "sort")  # of columns with no names, by their roles' initials


@dataclass(frozen=True)
class QueryRow:
    row: int
    subject: str | None
    relation: str
    object: str | None
    time: str | int | None  # its label
    problem: str = ""  # why the row cannot be asked


def read_queries(dataset: Dataset, source: Source, options: Options | None = None) -> list[QueryRow]:
    """With no time column, each asks about the step after the last fact."""
    options, habit = options or Options(), Habit.of(dataset.origin)
    sheet, *others = open_source(source, options).sheets
    if others:
        raise ChronopathError("Give the queries in one file.")
    one_relation = len(dataset.relations) == 1
    table, known, closed = stated(sheet, options, habit, least=1 if one_relation else 2)
    if not dataset.clock:
        if "time" in known:
            raise ChronopathError(f"{sheet.name} has a time column, and the run has no dates. Use --columns time=none.")
        closed.add("time")
    table = replace(table, width=max(table.width, *map(len, table.body))) if not table.header else table
    columns = Layout(table, _positions(dataset, table, known, closed, habit)).read()
    if not columns.keys() & set(ENDS) or not (one_relation or "relation" in columns):
        raise lacks(table, "relation" if columns.keys() & set(ENDS) else "subject")
    rows = next(iter(columns.values())).places.rows.tolist()
    times = _times(dataset, columns["time"], options) if "time" in columns else [dataset.next_time] * len(rows)

    def names(role: str) -> list[str | None]:
        if role not in columns:
            return [None] * len(rows)
        texts = [None if (name := tidy(text)) in _OPEN else name for text in columns[role].texts]
        return [texts[code] for code in columns[role].codes]

    relations = [name or (dataset.relations[0] if one_relation else "") for name in names("relation")]
    return [
        QueryRow(*asked, None, time) if isinstance(time, str) else QueryRow(*asked, dataset.label(time))
        for asked, time in zip(zip(rows, names("subject"), relations, names("object"), strict=True), times, strict=True)
    ]


def _positions(dataset: Dataset, table: Table, known: dict[str, int], closed: set[str], habit: Habit) -> dict[str, int]:
    """What no header names is told by the run's own names and times."""

    dates = dataset.clock and dataset.clock.has_dates

    def fits(role: str, cell: str) -> bool:
        if role == "time":
            return is_date(cell) or (bool(re.match(NUMBER, cell)) and (len(cell) > 4 or not dates))
        return cell in dataset.relations.ids if role == "relation" else cell in dataset.entities.ids or cell == "?"

    def fit(positions: dict[str, int]) -> float:
        columns = [[fits(role, cell) for cell in table.cells(at)] for role, at in positions.items()]
        return sum(sum(cells) / len(cells) + 0.01 if cells else 1 for cells in columns)  # a blank one is asked for

    free = [at for at in range(table.width) if at not in known.values()]
    if known.keys() & set(ENDS):
        found = dict(known)
        for role in ("relation", "time", *ENDS):
            fitting = [at for at in free if at not in found.values() and table.cells(at) and fit({role: at}) > 0.5]
            if fitting and role not in found and role not in closed:
                found[role] = fitting[0]
        return found
    roles = {role[0]: role for role in ROLES[:4] if role not in known and role not in closed}
    orders = [
        dict(zip((roles[letter] for letter in order if letter in roles), free, strict=False)) for order in _ORDERS
    ]
    earlier = {role: at for role, at in habit.positions.items() if role in roles.values() and at in free}
    return known | max([earlier, *orders], key=fit)


def _times(dataset: Dataset, column: Column, options: Options) -> list[int | str]:
    """Each cell's time, or why it has none."""

    def read(cells: Column, habit: str | None) -> Times:
        return read_times(cells, options.dates, clock=dataset.clock, habit=habit)

    def alone(cell: Column) -> int | str:
        try:
            return int(read(cell, habit).values[0])
        except ChronopathError as error:
            why = str(error).removeprefix(f"{cell.places[0]}: ")
            return why[0].upper() + why[1:]

    habit = dataset.origin.get("date_habit")
    with suppress(ChronopathError):
        return list(read(column, habit).values.tolist())
    cells = [column.take(np.array([first])) for first in np.unique(column.codes, return_index=True)[1]]
    for cell in cells:  # one date can settle whether the others have the day or the month first
        with suppress(ChronopathError):
            habit = read(cell, None).habit or habit
    times = [alone(cell) for cell in cells]
    return [times[code] for code in column.codes]
