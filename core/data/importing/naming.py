"""Cells as the names of entities and relations."""

import json
import unicodedata
from collections import Counter

from ...graph.names import fold
from ..published import distinct
from . import limits
from .cells import NESTED, Column, quoted, tidy
from .files import File, unless_damaged
from .formats import sheets_of
from .header import choose_sheet
from .sheets import Sheet

_NO_NAMES = {
    r"^$": "is missing. Fill it in, or delete the row.",
    f"^{NESTED}$": "is a list or a record. Give one value a row.",
    r"^#(N/A|NAME\?|GETTING_DATA|(DIV/0|NULL|NUM|REF|VALUE|SPILL|CALC|FIELD|BLOCKED|CONNECT|BUSY|UNKNOWN|PYTHON)!)$": (
        "is {}, a spreadsheet's error. Mend the formula, or delete the row."
    ),
    r"^-?\d[.,]\d+[eE]\+(1[1-9]|[23]\d)$": (
        "{} is a long number that has been rounded, so different ids may look alike. Export the column as text."
    ),
}


def as_names(column: Column, role: str, notes: list[str]) -> Column:
    texts = column.texts
    if (longest := max(map(len, texts))) > limits.NAME_LENGTH.most:
        limits.NAME_LENGTH.check(longest, column.first([len(text) > limits.NAME_LENGTH.most for text in texts])[0])
    if any(broken := ["\n" in text.strip() for text in texts]):
        place, text = column.first(broken)
        notes.append(f"{place}: the {role} {text} runs over several lines, and was read as one name.")
    column = column.map(tidy)
    for pattern, complaint in _NO_NAMES.items():
        if (odd := column.matching(pattern)).any():
            column.refuse(odd, f"the {role} {complaint}")
    return column


def both_ends(subjects: Column, objects: Column) -> Column:
    """One below the other. A column of ids that has been through floats says 9.0 where the other says 9."""
    ends = Column.joined([subjects, objects])
    if any(each.matching(r"^\d+\.0$").all() for each in (subjects, objects)) and ends.matching(r"^\d+(\.0)?$").all():
        return ends.map(lambda text: text.removesuffix(".0"))
    return ends


def decoded(column: Column, table: File | None, encoding: str | None) -> Column:
    """Ids as the names that a table gives them. The same column if it holds names already."""
    if table is None or not all(text.isdecimal() for text in column.texts):
        return column
    names, ids = _name_table(table, encoding)
    numbers, texts = [int(text) for text in ids.texts], names.texts
    if set(column.texts) <= set(texts) and not set(map(int, column.texts)) <= set(numbers):
        return column  # the facts hold names that happen to be digits
    pairs = sorted((numbers[number], texts[name]) for number, name in zip(ids.codes, names.codes, strict=True))
    name_of = dict(zip((n for n, _ in pairs), distinct([name or str(n) for n, name in pairs]), strict=True))
    if any(unknown := [int(text) not in name_of for text in column.texts]):
        column.refuse(unknown, f"the id {{}} is not in {table.name}. Use the name tables that came with the facts.")
    return as_names(column.map(lambda text: name_of[int(text)]), "name", [])


def _name_table(file: File, encoding: str | None) -> tuple[Column, Column]:
    """Names and ids, from `name<TAB>id`, `id<TAB>name` or a JSON object."""
    if file.suffix == ".json":
        with unless_damaged(file, ValueError, AttributeError, RecursionError):
            rows = [[key, str(value)] for key, value in json.loads(file.content).items()]
        table = Sheet(file.name, "JSON", lambda: iter(rows))
    else:
        table = choose_sheet(sheets_of(file, encoding), None)
    start = next((number for number, row in enumerate(table.top) if any(map(str.isdecimal, row[:2])) and row[1:]), 0)
    columns = [each.map(tidy) for each in table.read(start, max([2, *map(len, table.top)]) + 10, [0, 1])]
    names, ids = columns if "2id." in file.name.lower() else columns[::-1]
    if not all(text.isdecimal() for text in ids.texts):
        names, ids = ids, names
    if any(odd := [not text.isdecimal() for text in ids.texts]):
        ids.refuse(odd, "{} is not an id. Each row of a name table is a name, a tab and a whole number.")
    return names, ids


def look_alikes(names: list[str]) -> list[str]:
    folded = [fold(unicodedata.normalize("NFKC", name)).rstrip(".") for name in names]
    if not (shared := [name for name, count in Counter(folded).items() if count > 1]):
        return []
    one, other, *_ = (quoted(name) for name, loose in zip(names, folded, strict=True) if loose == shared[0])
    return [f"Names that differ in case, spaces or dots stay apart: {len(shared):,}, such as {one} and {other}."]
