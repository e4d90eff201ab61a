"""What a user can say about a file. Nothing is needed unless the file is ambiguous."""

from collections.abc import Mapping
from dataclasses import dataclass

ROLES = ("subject", "relation", "object", "time", "group", "object_group")
DATE_READINGS = ("day-first", "month-first", "number", "spreadsheet", "unix")
STEPS = ("year", "month", "day", "hour", "minute", "second")
PERIODS = ("week", "month", "quarter", "year")


@dataclass(frozen=True)
class Options:
    columns: str | Mapping[str, str | int] | None = None  # each role's column: a name, a number from 1, or "none"
    dates: str | None = None  # one of DATE_READINGS, or a strptime pattern
    step: str | None = None  # one of STEPS
    snapshots: str | int | None = None  # "growth", a count, one of PERIODS, or starting times with commas between
    sheet: str | None = None
    encoding: str | None = None
    trust_times: bool = False  # a time far from the others is no mistake
