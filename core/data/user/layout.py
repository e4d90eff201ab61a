"""Where a sheet's table begins, and which column plays which role."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain

from ...errors import ChronopathError
from .cells import Column, quoted, tidy
from .options import ROLES, Options
from .sheets import Row, Sheet
from .times import looks_like_date

_TRIPLE = ROLES[:3]
# The likeliest first. Case, spaces and punctuation are ignored, and so is a last word "name" or "id".
_USUAL_NAMES = {
    "subject": "subject head headentity subj sub actor actor1 source src from who sender entity1 node1 user s h",
    "relation": "relation predicate relationship relationtype rel pred action verb eventtype eventtext event "
    "edgetype interaction activity what did didwhat type edge label r p",
    "object": "object tail tailentity obj target actor2 destination dst dest to whom towhom recipient receiver "
    "entity2 node2 item o",
    "time": "date eventdate datetime timestamp eventtime when time ts createdat occurredat startdate day week month "
    "year timestep step period t",
    "group": "group subjectgroup sourcegroup actorgroup headgroup",
    "object_group": "objectgroup targetgroup tailgroup",
}
_COUNTERS = ("", "id", "index", "row", "no", "eventid", "unnamed0", "indexlevel0")
_HOW = "Say which is which, as in --columns subject=Who,relation=2,object=Whom,time=When."


@dataclass(frozen=True)
class Layout:
    sheet: Sheet
    start: int  # how many rows lie above the first fact
    width: int
    header: Row | None
    positions: dict[str, int]
    notes: tuple[str, ...]

    def label(self, position: int) -> str:
        """What --columns would call a column."""
        unique = self.header and self.header[position] and self.header.count(self.header[position]) == 1
        return self.header[position] if self.header and unique else str(position + 1)

    @property
    def columns(self) -> dict[str, str]:
        return {role: self.label(self.positions[role]) for role in ROLES if role in self.positions}

    def read(self) -> dict[str, Column]:
        columns = self.sheet.read(self.start, self.width, list(self.positions.values()))
        return dict(zip(self.positions, columns, strict=True))


def choose_sheet(sheets: Mapping[str, Sheet], wanted: str | None) -> Sheet:
    """The one with a table. Between several tables the user chooses."""
    first = next(iter(sheets.values()))
    if wanted and "" not in sheets:
        if wanted not in sheets:
            raise ChronopathError(f"{first.name} has no sheet {wanted!r}. It has: {', '.join(sheets)}.")
        return sheets[wanted]
    tables = [name for name, sheet in sheets.items() if any(_filled(row) >= 3 for row in sheet.top)]
    headed = [name for name in tables if any(len(_by_name(row, {})) >= 3 for row in sheets[name].top)]
    if len(candidates := headed or tables) > 1:
        raise ChronopathError(f"{first.name} has tables on sheets {', '.join(candidates)}. Choose one with --sheet.")
    return sheets[candidates[0]] if candidates else first


def find_layout(sheet: Sheet, options: Options, habit: Mapping[str, str], queries: bool = False) -> Layout:
    """`habit` is how an earlier file of the same log was laid out. Queries may lack the subject or the object."""
    asked, in_file_order = _parse(options.columns)
    start, header = (0, list(map(tidy, sheet.keys))) if sheet.keys else _find_header(sheet, asked, habit, queries)
    body = [row for row in sheet.top[start:] if row]
    if not body:
        raise ChronopathError(f"{sheet.name} has no rows under its header. Export it again.")
    width = max(len(header or ()), _usual_width(body))
    header = header and header + [""] * (width - len(header))
    if in_file_order and not {fold(name) for name in asked.values()} <= set(map(fold, header or ())):
        asked = in_file_order
    given = {role: _position(sheet, header, width, name) for role, name in asked.items() if name.lower() != "none"}
    if len(set(given.values())) < len(given):
        raise ChronopathError("--columns gives one column two roles. Give each role a column of its own.")
    named = _by_name(header, habit) if header else {role: int(n) - 1 for role, n in habit.items() if n.isdecimal()}
    named = {role: at for role, at in named.items() if role not in asked and at not in given.values() and at < width}
    folded = list(map(fold, header or ()))
    if {"year", "month"} <= set(folded) and "time" in named and folded[named["time"]] in ("year", "month", "day"):
        raise ChronopathError(
            f"{sheet.name} spreads the date over several columns. Join them into one, or use --columns time=year."
        )
    positions = given | named
    if not (queries and {"subject", "object"} & positions.keys()):
        positions = _by_position(positions, header, body, width, timed="time" not in asked)
    needed = ("relation", "object" if "object" in positions else "subject") if queries else _TRIPLE
    if missing := [role for role in needed if role not in positions]:
        found = ", ".join(map(quoted, (header or body[0])[:12]))
        raise ChronopathError(f"{sheet.name} has no column for the {missing[0]}; it begins with {found}. {_HOW}")
    above = [(number, row) for number, row in enumerate(sheet.top[: max(start - bool(header), 0)], 1) if row]
    notes = [f"{sheet.name}, row {n} is above the table and was skipped: {quoted(' '.join(row))}." for n, row in above]
    if (
        not header
        and "time" not in positions
        and _is_unlike(body[0], body[1:])
        and len(body) > 20
        and len(set(chain(*body))) < len(body)
    ):
        notes.append(f"{sheet.name}, row {start + 1} was read as a fact. If it is a header, give --columns its names.")
    return Layout(sheet, start, width, header, positions, tuple(notes))


def _parse(columns: str | Mapping[str, str | int] | None) -> tuple[dict[str, str], dict[str, str]]:
    """Each role's column; and the other reading of a list such as time,subject,relation,object."""
    in_file_order = {}
    if isinstance(columns, str):
        items = [item.strip() for item in columns.split(",") if item.strip()]
        if all("=" in item for item in items):
            columns = dict(item.split("=", 1) for item in items)
        elif {item.lower() for item in items} >= set(_TRIPLE):
            in_file_order = {item.lower(): str(n) for n, item in enumerate(items, 1) if item.lower() in ROLES}
            columns = {role: role for role in in_file_order}
        else:
            columns = dict(zip(ROLES, items, strict=False)) | ({"time": "none"} if len(items) == 3 else {})
    asked = {}
    for word, name in (columns or {}).items():
        roles = [role for role in ROLES if fold(word) in _USUAL_NAMES[role].split()]
        if not roles:
            raise ChronopathError(f"--columns has no role {word!r}. The roles are: {', '.join(ROLES)}.")
        asked[roles[0]] = str(name).strip()
    return asked, in_file_order


def _find_header(
    sheet: Sheet, asked: Mapping[str, str], habit: Mapping[str, str], queries: bool
) -> tuple[int, Row | None]:
    """The number of rows above the first fact, and the header if there is one."""
    rows, least = sheet.top, 2 if queries else 3
    width = _usual_width([row for row in rows if _filled(row) >= least] or [[]])
    table = [n for n, row in enumerate(rows) if _filled(row) >= least]
    if not table:
        raise ChronopathError(
            f"{sheet.name} holds no table with a subject, a relation and an object in each row. "
            "Separate the cells with commas, semicolons or tabs."
        )
    names = {fold(name) for name in asked.values() if not name.isdecimal()} - {"none"}
    for number in table[:10]:
        row = rows[number]
        roles = _by_name(row, habit)
        is_fact = "time" not in roles and any(map(looks_like_date, row))
        if (names and names <= set(map(fold, row))) or (len(roles) >= least and not is_fact):
            return number + 1, row
    while len(table) > 1 and len(rows[table[0]]) < width and not rows[table[0] + 1]:
        del table[0]  # a title with commas in it
    first, rest = rows[table[0]], [rows[number] for number in table[1:]]
    lacks_time = any(
        cell and not cell.isdecimal() and not looks_like_date(cell) and _holds_times(rest, place, numbers=place >= 3)
        for place, cell in enumerate(first)
    )
    has_time = any(map(looks_like_date, first)) or (len(first) > 3 and first[3].isdecimal())
    if _is_unlike(first, rest) and not has_time and (lacks_time or len(_by_name(first, habit)) >= 2):
        return table[0] + 1, first
    return table[0], None


def _by_name(header: Row, habit: Mapping[str, str]) -> dict[str, int]:
    folded, found = list(map(fold, header)), dict[str, int]()
    if {"h", "t"} <= set(folded):
        found["object"] = folded.index("t")
    for role, usual in _USUAL_NAMES.items():
        names = [fold(habit[role])] if role in habit and not habit[role].isdecimal() else []
        for name in names + [name + ending for name in usual.split() for ending in ("", "name", "id")]:
            if name in folded and name != "eventid" and folded.index(name) not in found.values():
                found.setdefault(role, folded.index(name))
    return found


def _by_position(known: dict[str, int], header: Row | None, body: list[Row], width: int, timed: bool) -> dict[str, int]:
    """Give the free columns, from the left, to the roles that have none."""
    free = [at for at in range(width) if at not in known.values()]
    free = [at for at in free if (header and header[at]) or any(row[at : at + 1] not in ([], [""]) for row in body)]
    missing, found = [role for role in _TRIPLE if role not in known], dict(known)
    if timed and "time" not in known:
        if dated := [at for at in free if _holds_times(body, at, numbers=False)]:
            free.remove(found.setdefault("time", dated[0]))
        elif missing or not header:
            missing.append("time")
    if header and len(real := [at for at in free if fold(header[at]) not in _COUNTERS]) >= len(set(missing) - {"time"}):
        free = real
    return found | dict(zip(missing, free, strict=False))


def _position(sheet: Sheet, header: Row | None, width: int, name: str) -> int:
    if header and name in header:
        return header.index(name)
    if name.isdecimal() and 1 <= int(name) <= width:
        return int(name) - 1
    if fold(name) in (folded := list(map(fold, header or ()))):
        return folded.index(fold(name))
    choices = ", ".join(map(quoted, header)) if header else f"no header, and columns 1 to {width}"
    raise ChronopathError(f"{sheet.name} has no column {name!r}. It has {choices}.")


def fold(name: str) -> str:
    return re.sub(r"[\W_]", "", tidy(name).casefold())


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _usual_width(rows: list[Row]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0]


def _holds_times(rows: list[Row], position: int, numbers: bool) -> bool:
    cells = [row[position] for row in rows if position < len(row)]
    return 2 * sum(looks_like_date(cell) or (numbers and cell.isdecimal()) for cell in cells) > len(rows)


def _is_unlike(row: Row, others: list[Row]) -> bool:
    """A fact's names tend to come again; a header's do not."""
    return not {cell for other in others for cell in other} & set(row) - {""}
