"""Where a sheet's table begins, and what its header says."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from ...errors import ChronopathError
from .cells import Column, quoted, tidy
from .formats import COMMENT
from .sheets import Row, Sheet
from .times import NUMBER, looks_like_date

# The likeliest first. Case, spaces and punctuation are ignored, and so is a last word "name" or "id".
USUAL_NAMES = {
    "subject": "subject head headentity subj sub actor actor1 source src from who sender entity1 node1 fromnode "
    "sourcenode user startid startnode hometeam orgresource s h",
    "relation": "relation predicate relationship relationtype rel pred action verb eventtype eventtext event "
    "edgetype interaction activity conceptname what did didwhat type edge label r p",
    "object": "object tail tailentity obj target actor2 destination dst dest to whom towhom recipient receiver "
    "entity2 node2 tonode targetnode item endid endnode awayteam caseconceptname caseid o",
    "time": "date eventdate datetime timestamp timetimestamp eventtime when time ts unixts unixtime createdat "
    "occurredat startdate starttime startyear start begin since validfrom day week month year timestep step period t",
    "end": "enddate endtime endyear end until validto validuntil",
    "time_of_day": "timeofday time",
    "group": "group subjectgroup sourcegroup actorgroup headgroup",
    "object_group": "objectgroup targetgroup tailgroup",
}
ODD_TIME = r"^(19|20)\d\d\W|\W(19|20)\d\d($|\s)|^\d(\W?\d){9,}$"  # 15 janv. 2024, or 1,600,008,916
_PARTIAL_DATE = re.compile(r"[\d#Xx?]{1,4}-[\d#Xx?]{2}-[\d#Xx?]{2}")  # 1990-##-##
_TIME_OF_DAY = re.compile(r"(?i)\d\d?:\d\d[\d:.]*( ?[ap]\.?m\.?)?")


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    start: int  # how many rows lie above the first fact
    width: int
    header: Row | None
    _read: dict[int, Column] = field(default_factory=dict, repr=False)

    def label(self, position: int) -> str:
        """What --columns would call a column."""
        unique = self.header and self.header[position] and self.header.count(self.header[position]) == 1
        return self.header[position] if self.header and unique else str(position + 1)

    def position(self, name: str) -> int:
        if self.header and name in self.header:
            return self.header.index(name)
        if name.isdecimal() and 1 <= int(name) <= self.width:
            return int(name) - 1
        if bare(name) in self.titles and self.header:
            return self.titles.index(bare(name))
        choices = ", ".join(map(quoted, self.header)) if self.header else f"no header, and columns 1 to {self.width}"
        raise ChronopathError(f"{self.sheet.name} has no column {name!r}. It has {choices}.")

    @property
    def titles(self) -> list[str]:
        return [bare(title) for title in self.header or [""] * self.width]

    @property
    def body(self) -> list[Row]:
        """The first facts."""
        return [row for row in self.sheet.top[self.start :] if row]

    def cells(self, position: int) -> list[str]:
        """The filled ones among the first."""
        return [row[position] for row in self.body if row[position:] and row[position]]

    def holds_dates(self, position: int) -> bool:
        return 2 * sum(map(is_date, cells := self.cells(position))) > len(cells)

    def adds_time_of_day(self, days: int, hours: int) -> bool:
        """Whether one column holds bare dates, and the other the times of day that go with them."""
        days_only = self.holds_dates(days) and not any(":" in cell for cell in self.cells(days))
        timed = sum(bool(_TIME_OF_DAY.fullmatch(cell)) for cell in self.cells(hours))
        return days_only and 2 * timed > len(self.body)

    def read(self, positions: Collection[int]) -> list[Column]:
        """Whole columns. Each is read once."""
        if unread := [at for at in positions if at not in self._read]:
            self._read.update(zip(unread, self.sheet.read(self.start, self.width, unread), strict=True))
        return [self._read[at] for at in positions]

    @property
    def notes(self) -> list[str]:
        above = self.sheet.top[: max(self.start - bool(self.header), 0)]
        return [
            f"{self.sheet.name}, row {number} is above the table and was skipped: {quoted(' '.join(row))}."
            for number, row in enumerate(above, 1)
            if row
        ]


def choose_sheet(sheets: Mapping[str, Sheet], wanted: str | None) -> Sheet:
    """The one with a table. Between several tables the user chooses."""
    first = next(iter(sheets.values()))
    if wanted and "" not in sheets:
        if wanted not in sheets:
            raise ChronopathError(f"{first.name} has no sheet {wanted!r}. It has: {', '.join(sheets)}.")
        return sheets[wanted]
    tables = [name for name, sheet in sheets.items() if any(_filled(row) >= 3 for row in sheet.top)]
    headed = [name for name in tables if any(len(by_name(row, {})) >= 3 for row in sheets[name].top)]
    pairs = [name for name, sheet in sheets.items() if any(_filled(row) == 2 for row in sheet.top)]
    if len(candidates := headed or tables or pairs) > 1:
        raise ChronopathError(f"{first.name} has tables on sheets {', '.join(candidates)}. Choose one with --sheet.")
    return sheets[candidates[0]] if candidates else first


def find_table(sheet: Sheet, names: Collection[str], habit: Mapping[str, str], least: int = 0) -> Table:
    """`names` are expected in the header, as are those of `habit`. A row needs `least` cells, or else two or three."""
    start, header = (0, list(map(tidy, sheet.keys))) if sheet.keys else _find_header(sheet, names, habit, least)
    if not (body := [row for row in sheet.top[start:] if row]):
        raise ChronopathError(f"{sheet.name} has no rows under its header. Export it again.")
    width = max(len(header or ()), _usual_width(body) if header else _headless_width(body))
    return Table(sheet, start, width, header and header + [""] * (width - len(header)))


def _find_header(sheet: Sheet, names: Collection[str], habit: Mapping[str, str], least: int) -> tuple[int, Row | None]:
    """The number of rows above the first fact, and the header if there is one."""
    rows = sheet.top
    begin = next((number for number, row in enumerate(rows) if row and not COMMENT.match(row[0])), 0)
    filled = [_filled(row) for row in rows[begin:] if _filled(row) >= (least or 2)]
    if not filled:
        raise ChronopathError(
            f"{sheet.name} holds no table with a subject and an object in each row. "
            "Separate the cells with commas, semicolons or tabs."
        )
    if not least:
        least = 3 if 2 * sum(count >= 3 for count in filled) >= len(filled) else 2
    table = [number for number in range(begin, len(rows)) if _filled(rows[number]) >= least]
    width, wanted = _usual_width([rows[number] for number in table]), set(map(bare, names))
    if begin and (last := rows[begin - 1]):  # the last comment may be the header
        words = " ".join(last).lstrip("#% ")
        for row in (last, words.split(), re.split(r"\s*[,;|]\s*", words)):
            if len(row) == width and (len(by_name(row, habit)) >= 2 or (wanted and wanted <= set(map(bare, row)))):
                return begin, row
    for number in table[:10]:
        row = rows[number]
        roles, enough = by_name(row, habit), max(least, min(2, width))
        is_fact = "time" not in roles and any(map(is_date, row))
        if (wanted and wanted <= set(map(bare, row))) or (len(roles) >= enough and not is_fact):
            return number + 1, row
    while len(table) > 1 and len(rows[table[0]]) < width and not rows[table[0] + 1]:
        del table[0]  # a title with commas in it
    first, rest = rows[table[0]], [rows[number] for number in table[1:]]
    over_figures = any(
        cell not in ("", "?") and not _is_figure(cell) and _holds_figures(rest, at) for at, cell in enumerate(first)
    )
    is_fact = any(map(is_date, first)) or any(map(_is_figure, first[3:4])) or 2 * sum(map(_is_figure, first)) >= width
    if is_unlike(first, rest) and not is_fact and (over_figures or len(by_name(first, habit)) >= 2):
        return table[0] + 1, first
    return table[0], None


def by_name(header: Row, habit: Mapping[str, str]) -> dict[str, int]:
    """The columns that have a usual name for a role, or the name that `habit` gives it."""
    titles = list(map(bare, header))
    found = {role: titles.index(bare(name)) for role, name in habit.items() if bare(name) in titles and name.strip()}
    if {"h", "t"} <= set(titles):
        found.setdefault("object", titles.index("t"))
    if "object" not in titles and {"from", "sender"} & set(titles):  # an email's subject is its title
        titles = ["" if name == "subject" else name for name in titles]
    for role, usual in USUAL_NAMES.items():
        for name in (name + ending for name in usual.split() for ending in ("", "name", "id")):
            if name in titles and name not in ("eventid", "edgeid") and titles.index(name) not in found.values():
                found.setdefault(role, titles.index(name))
    return found


def bare(name: str) -> str:
    """A column's title without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", tidy(name).casefold())


def is_date(cell: str) -> bool:
    return looks_like_date(cell) or bool(_PARTIAL_DATE.fullmatch(cell))


def is_unlike(row: Row, others: Sequence[Row]) -> bool:
    """A fact's names tend to come again; a header's do not."""
    return not {cell for other in others for cell in other} & set(row) - {""}


def _is_figure(cell: str) -> bool:
    return bool(re.search(f"{NUMBER}|{ODD_TIME}", cell)) or is_date(cell)


def _holds_figures(rows: list[Row], position: int) -> bool:
    return 2 * sum(_is_figure(row[position]) for row in rows if position < len(row)) > len(rows)


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _usual_width(rows: list[Row]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0]


def _headless_width(rows: list[Row]) -> int:
    """The last column may be mostly blank, as an interval's end is."""
    width = _usual_width(rows)
    longer = [row for row in rows if len(row) == width + 1]
    return width + bool(longer and all(_is_figure(row[-1]) and _is_figure(row[-2]) for row in longer))
