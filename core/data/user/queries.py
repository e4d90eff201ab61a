"""A file of queries, read like a file of facts with one end left open."""

from dataclasses import dataclass

from ...errors import ChronopathError
from ..dataset import Dataset
from .cells import tidy
from .layout import find_layout
from .log import Source, open_sheets
from .options import Options
from .times import read_times

_OPEN = ("", "?")


@dataclass(frozen=True)
class Question:
    row: int
    subject: str | None
    relation: str
    object: str | None
    time: str | int | None  # its label
    problem: str = ""  # why the row cannot be asked


def read_questions(dataset: Dataset, source: Source, options: Options | None = None) -> list[Question]:
    """With no time column, each asks about the step after the last fact."""
    options = options or Options()
    sheet, *others = open_sheets(source, options)
    if others:
        raise ChronopathError("Give the queries in one file.")
    habit = {role: name for role, name in dataset.origin.get("columns", {}).items() if not name.isdecimal()}
    columns = find_layout(sheet, options, habit, queries=True).read()
    rows = columns["relation"].places.rows.tolist()
    times = [dataset.next_time] * len(rows)
    if "time" in columns:
        habitual = dataset.origin.get("date_habit")
        times = read_times(columns["time"], options.dates, clock=dataset.clock, habit=habitual).values.tolist()

    def names(role: str) -> list[str | None]:
        if role not in columns:
            return [None] * len(rows)
        texts = [None if (name := tidy(text)) in _OPEN else name for text in columns[role].texts]
        return [texts[code] for code in columns[role].codes]

    cells = zip(rows, names("subject"), names("relation"), names("object"), times, strict=True)
    return [
        Question(row, subject, relation or "", object_, dataset.label(time))
        for row, subject, relation, object_, time in cells
    ]
