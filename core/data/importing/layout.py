"""Which column plays which role: as the user says, else as in the log's first file, else by header and values."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import pyarrow.compute as pc

from ...errors import ChronopathError
from ..reading import Reading
from .cells import Column, quoted, strings
from .guessing import ENDS, TRIPLE, Guess
from .header import USUAL_NAMES, Table, bare, by_name, find_table, is_unlike
from .options import ROLES, Options
from .sheets import Sheet

NONE = "none"
_HOW = "Say which is which, as in --columns subject=Who,relation=2,object=Whom,time=When."


class UnsettledError(ChronopathError):
    """The values allow more than one reading, of which `columns` is the likeliest."""

    def __init__(self, name: str, doubt: str, columns: dict[str, str]) -> None:
        self.columns, self.doubt = columns, f"{name} can be read in more than one way: {doubt}."
        listed = ",".join(f"{role}={column}" for role, column in columns.items())
        super().__init__(f"{self.doubt} The likeliest is --columns {listed} (give that if it is right, or change it).")


@dataclass(frozen=True)
class Habit:
    """How an earlier file of the same log was read."""

    columns: Mapping[str, str]
    labels: Sequence[str]  # of all its columns

    @classmethod
    def of(cls, origin: Reading) -> "Habit":
        return cls(origin.get("columns", {}), origin.get("available_columns", []))

    @property
    def names(self) -> dict[str, str]:
        return {role: name for role, name in self.columns.items() if not name.isdecimal() and name != NONE}

    @property
    def positions(self) -> dict[str, int]:
        return {role: self.labels.index(name) for role, name in self.columns.items() if name in self.labels}


@dataclass(frozen=True)
class Layout:
    table: Table
    positions: dict[str, int]

    @property
    def habit(self) -> Habit:
        labels = [self.table.label(at) for at in range(self.table.width)]
        roles = [role for role in USUAL_NAMES if role in self.positions or role == "relation"]
        return Habit({role: labels[self.positions[role]] if role in self.positions else NONE for role in roles}, labels)

    @property
    def notes(self) -> list[str]:
        table, (first, *rest) = self.table, self.table.body
        notes = [*table.sheet.notes, *table.notes]
        recurring = len(rest) >= 20 and len(set(chain(*rest))) < len(rest)
        if not table.header and "time" not in self.positions and recurring and is_unlike(first, rest):
            where = f"{table.sheet.name}, row {table.start + 1}"
            notes.append(f"{where} was read as a fact. If it is a header, give --columns its names.")
        return notes

    def read(self) -> dict[str, Column]:
        columns = dict(zip(self.positions, self.table.read(self.positions.values()), strict=True))
        if hours := columns.pop("time_of_day", None):
            days = columns["time"]
            texts = (pc.utf8_trim_whitespace(each.values).take(each.codes) for each in (days, hours))
            columns["time"] = Column.of(pc.binary_join_element_wise(*texts, strings([" "])[0]), days.places)
        return columns


def find_layout(sheet: Sheet, options: Options, habit: Habit, coded: bool = False) -> Layout:
    """`coded` facts come with a table of relation names."""
    table, known, closed = stated(sheet, options, habit)
    if inherited := _inherited(table, habit, known, closed):
        return Layout(table, inherited)
    if "2id." in sheet.name.lower() and table.width == 3 and not closed:
        return Layout(table, {"subject": 0, "object": 1, "relation": 2})  # OpenKE's order
    if habit.columns.get("relation") == NONE and "relation" not in known:
        closed.add("relation")
    guess = Guess(table, known, closed, coded)
    needed = TRIPLE if habit.columns.get("relation", NONE) != NONE and "relation" not in closed else ENDS
    if missing := [role for role in needed if role not in guess.roles]:
        raise lacks(table, missing[0])
    if guess.doubts:
        likeliest = {role: _plain_label(table, guess.roles[role]) for role in USUAL_NAMES if role in guess.roles}
        raise UnsettledError(sheet.name, guess.doubts[0], dict.fromkeys(ROLES[:4], NONE) | likeliest)
    return Layout(table, guess.roles)


def stated(sheet: Sheet, options: Options, habit: Habit, least: int = 0) -> tuple[Table, dict[str, int], set[str]]:
    """The table, the columns that the user or the header names, and the roles that the user has settled."""
    asked, in_file_order = _parse(options.columns)
    names = [name for name in asked.values() if not name.isdecimal() and name.lower() != NONE]
    table = find_table(sheet, names, habit.names, least)
    if in_file_order and not set(map(bare, names)) <= set(table.titles):
        asked = in_file_order
    given = {role: table.position(name) for role, name in asked.items() if name.lower() != NONE}
    if len(set(given.values())) < len(given):
        raise ChronopathError("--columns gives one column two roles. Give each role a column of its own.")
    passed_over = {bare(name) for name in habit.labels if name not in habit.columns.values() and not name.isdecimal()}
    named = {
        role: at
        for role, at in by_name(table.header or [], habit.names).items()
        if role not in asked and at not in given.values() and table.titles[at] not in passed_over
    }
    if "relation" in named and set(table.cells(named["relation"])) in ({"Directed"}, {"Undirected"}):  # Gephi's Type
        del named["relation"]
    title = table.titles[named["time"]] if "time" in named else ""
    if {"year", "month"} <= set(table.titles) and title in ("year", "month", "day"):
        raise ChronopathError(
            f"{sheet.name} spreads the date over several columns. Join them into one, or use --columns time=year."
        )
    time = (given | named).get("time")
    starts = "time" not in asked and re.search("start|begin|since|from", title)
    if "end" in named and not (starts or "end" in habit.columns):
        del named["end"]
    hours = named.pop("time_of_day", None)
    if time is not None and "time_of_day" not in asked:
        hours = time + 1 if hours is None else hours
        if hours not in (given | named).values() and table.adds_time_of_day(time, hours):
            named["time_of_day"] = hours
    if time is None and given.keys() & {"end", "time_of_day"}:
        raise lacks(table, "time")
    return table, given | named, set(asked)


def lacks(table: Table, role: str) -> ChronopathError:
    found = ", ".join(map(quoted, (table.header or table.body[0])[:12]))
    return ChronopathError(f"{table.sheet.name} has no column for the {role}; it begins with {found}. {_HOW}")


def _inherited(table: Table, habit: Habit, known: dict[str, int], closed: set[str]) -> dict[str, int] | None:
    """The earlier file's columns, by name or by place, if they fit. A later file may be too short to judge alone."""
    earlier = {role: at for role, at in habit.positions.items() if role not in closed}
    if not habit.columns:
        return None
    if known.keys() >= earlier.keys() & set(ROLES[:4]):
        return known
    fits = len(habit.labels) == table.width if habit.names else max(earlier.values()) < table.width
    positions = earlier | known
    dated = [at for role, at in positions.items() if role in TRIPLE and table.holds_dates(at)]
    return positions if fits and not dated and len(set(positions.values())) == len(positions) else None


def _plain_label(table: Table, position: int) -> str:
    """One that needs no quoting."""
    return label if re.fullmatch(r"[\w:.-]+", label := table.label(position)) else str(position + 1)


def _parse(columns: str | Mapping[str, str | int | None] | None) -> tuple[dict[str, str], dict[str, str]]:
    """Each role's column; and the other reading of a list such as time,subject,relation,object."""
    in_file_order = {}
    if isinstance(columns, str):
        items = [item.strip() for item in columns.split(",") if item.strip()]
        if all("=" in item for item in items):
            columns = dict(item.split("=", 1) for item in items)
        elif (words := {item.lower() for item in items}) >= set(ENDS) and (words <= set(ROLES) or "relation" in words):
            in_file_order = {"relation": NONE} | {
                item.lower(): str(number) for number, item in enumerate(items, 1) if item.lower() in USUAL_NAMES
            }
            columns = {role: NONE if place == NONE else role for role, place in in_file_order.items()}
        else:
            columns = dict(zip(ROLES, items, strict=False)) | ({"time": NONE} if len(items) == 3 else {})
    asked = {}
    for word, name in (columns or {}).items():
        roles = [role for role, usual in USUAL_NAMES.items() if bare(word) in usual.split()]
        if not roles:
            raise ChronopathError(f"--columns has no role {word!r}. The roles are: {', '.join(USUAL_NAMES)}.")
        asked[roles[0]] = str(name).strip()
    return asked, in_file_order
