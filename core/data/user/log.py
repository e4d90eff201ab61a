"""A user's source as distinct facts over sorted names, so that neither format nor row order leaves a trace."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...errors import ChronopathError
from ...graph.clock import Clock
from ...graph.facts import Ints
from ...graph.names import fold
from ..published import distinct
from ..splits import Split
from . import limits
from .cells import Column, quoted, tidy
from .files import File, files_at, names_in, part_of, unpacked
from .layout import Layout, choose_sheet, find_layout
from .options import ROLES, Options
from .sheets import FrameSheet, Sheet, sheets_of
from .times import Times, read_times

Source = str | PathLike[str] | pd.DataFrame | File | list[File]


@dataclass(frozen=True)
class Log:
    facts: Ints  # [n, 4], by time, then subject, relation and object
    entities: list[str]
    relations: list[str]
    clock: Clock | None
    split: Split | None  # [n], where the files were named train, valid and test
    group_labels: list[str]
    origin: dict[str, Any]  # what was understood; see `Dataset.origin`
    place: Callable[[int], str]  # the file and row that a fact came from, by its number in `facts`


def source_name(source: Source) -> str:
    if isinstance(source, pd.DataFrame):
        return "table"
    if isinstance(source, list):
        return source_name(source[0]) if len(source) == 1 else "files"
    return source.name if isinstance(source, File) else Path(source).resolve().name


def open_sheets(source: Source, options: Options) -> list[Sheet]:
    if isinstance(source, pd.DataFrame):
        return [FrameSheet("The table", "DataFrame", source)]
    files = [source] if isinstance(source, File) else source
    files = unpacked(files if isinstance(files, list) else files_at(Path(files).expanduser()))
    if not files:
        raise ChronopathError(
            f"{source_name(source)} holds no table. It needs train, valid and test files, "
            "or CSV, TSV, Excel, Parquet or JSON Lines files."
        )
    return [choose_sheet(sheets_of(file, options.encoding), options.sheet) for file in files]


def read_log(
    source: Source, options: Options, clock: Clock | None = None, earlier: Mapping[str, Any] | None = None
) -> Log:
    """`clock` and `earlier` (an origin) are those of the data set that the facts will join, if any."""
    earlier, sheets = earlier or {}, open_sheets(source, options)
    tables = {kind: sheet for sheet in sheets if len(sheets) > 1 and (kind := names_in(sheet.name))}
    sheets = [sheet for sheet in sheets if sheet not in tables.values()] or sheets
    layouts = [find_layout(sheet, _for_sheet(options, sheet), earlier.get("columns", {})) for sheet in sheets]
    if odd := [layout for layout in layouts if layout.positions.keys() != layouts[0].positions.keys()]:
        raise ChronopathError(f"{odd[0].sheet.name} and {sheets[0].name} have different columns. Make them alike.")
    columns = _read_columns(layouts)
    notes = [note for layout in layouts for note in layout.notes]
    subjects, verbs, objects = (_names(columns[role], role, notes) for role in ROLES[:3])
    ends, entities = _sorted_ids(_decoded(Column.joined([subjects, objects]), tables.get("entity")))
    kinds, relations = _sorted_ids(_decoded(verbs, tables.get("relation")))
    limits.ENTITIES.check(len(entities), source_name(source))
    limits.RELATIONS.check(len(relations), source_name(source))
    times = None
    if "time" in columns:
        title, habit = layouts[0].columns["time"], earlier.get("date_habit")
        times = read_times(columns["time"], options.dates, options.step, title=title, clock=clock, habit=habit)
        notes += _jumps(columns["time"], times)

    rows = len(kinds)
    facts = np.column_stack([ends[:rows], kinds, ends[rows:], times.values if times else np.zeros_like(kinds)])
    split = _kept_split(sheets, subjects)
    kept = _distinct(facts, len(entities), len(relations), split)
    if duplicates := rows - len(kept):
        first = subjects.places[int(np.setdiff1d(np.arange(rows), kept, assume_unique=True)[0])]
        where = "" if split is None else " A fact in two parts of the split stays in the earlier part."
        notes.append(f"Rows that repeat a fact, and count once: {duplicates:,} (the first is {first}).{where}")
    labels = _group_labels(columns, ends, len(entities), notes)
    notes += [*_look_alikes(entities), *_look_alikes(relations)]
    origin = _origin(source, layouts[0], times, notes) | {"rows": rows, "duplicates": duplicates}
    split = None if split is None else split[kept]
    clock = times.clock if times else None
    return Log(facts[kept], entities, relations, clock, split, labels, origin, lambda n: subjects.places[int(kept[n])])


def _for_sheet(options: Options, sheet: Sheet) -> Options:
    """OpenKE's train2id.txt has the relation last."""
    relation_last = "2id." in sheet.name.lower() and max(map(len, sheet.top), default=0) == 3
    return replace(options, columns="1,3,2") if relation_last and not options.columns else options


def _read_columns(layouts: Sequence[Layout]) -> dict[str, Column]:
    try:
        parts = [layout.read() for layout in layouts]
    except UnicodeEncodeError as error:
        raise ChronopathError(f"The name {quoted(error.object)} holds half a character. Correct it.") from error
    limits.ROWS.check(sum(len(part["subject"].codes) for part in parts), layouts[0].sheet.name)
    return {role: Column.joined([part[role] for part in parts]) for role in parts[0]}


def _names(column: Column, role: str, notes: list[str]) -> Column:
    texts = column.texts
    if (longest := max(map(len, texts))) > limits.NAME_LENGTH.most:
        limits.NAME_LENGTH.check(longest, column.first([len(text) > limits.NAME_LENGTH.most for text in texts])[0])
    if any(broken := ["\n" in text.strip() for text in texts]):
        place, text = column.first(broken)
        notes.append(f"{place}: the {role} {text} runs over several lines, and was read as one name.")
    column = column.map(tidy)
    if "" in (texts := column.texts):
        column.refuse([not text for text in texts], f"the {role} is missing. Fill it in, or delete the row.")
    return column


def _decoded(column: Column, table: Sheet | None) -> Column:
    """Ids as the names that a `name<TAB>id` or `id<TAB>name` table gives them."""
    if table is None or not all(text.isdecimal() for text in column.texts):
        return column
    start = next((number for number, row in enumerate(table.top) if any(map(str.isdecimal, row[:2])) and row[1:]), 0)
    names, ids = (each.map(tidy) for each in table.read(start, max([2, *map(len, table.top)]) + 10, [0, 1]))
    if not all(text.isdecimal() for text in ids.texts):
        names, ids = ids, names
    if any(odd := [not text.isdecimal() for text in ids.texts]):
        ids.refuse(odd, "{} is not an id. Each row of a name table is a name, a tab and a whole number.")
    numbers, texts = [int(text) for text in ids.texts], names.texts
    if set(column.texts) <= set(texts) and not set(map(int, column.texts)) <= set(numbers):
        return column  # the facts hold names that happen to be digits
    pairs = sorted((numbers[number], texts[name]) for number, name in zip(ids.codes, names.codes, strict=True))
    name_of = dict(zip((n for n, _ in pairs), distinct([name or str(n) for n, name in pairs]), strict=True))
    if any(unknown := [int(text) not in name_of for text in column.texts]):
        column.refuse(unknown, f"the id {{}} is not in {table.name}. Use the name tables that came with the facts.")
    return _names(column.map(lambda text: name_of[int(text)]), "name", [])


def _sorted_ids(column: Column) -> tuple[Ints, list[str]]:
    texts = column.texts
    order = sorted(range(len(texts)), key=texts.__getitem__)
    return np.argsort(order)[column.codes], [texts[value] for value in order]


def _kept_split(sheets: Sequence[Sheet], column: Column) -> Split | None:
    parts = [part for sheet in sheets if (part := part_of(sheet.name)) is not None]
    if len(parts) != len(sheets) or len(parts) == 1:
        return None
    if len(set(parts)) < len(parts):
        names = ", ".join(sheet.name for sheet in sheets)
        raise ChronopathError(f"There is more than one file for a part of the split: {names}. Keep one of each.")
    return np.repeat(np.array(parts, dtype=np.int8), np.diff([0, *column.places.ends]))


def _distinct(facts: Ints, entities: int, relations: int, split: Split | None) -> Ints:
    """The row of each distinct fact, in sorted order."""
    subject, relation, object_, time = facts.T
    triple = (subject * relations + relation) * entities + object_
    order = np.lexsort((triple, time) if split is None else (split, triple, time))
    return order.compress(np.append(True, (np.diff(triple[order]) != 0) | (np.diff(time[order]) != 0)))


def _group_labels(columns: Mapping[str, Column], ends: Ints, entities: int, notes: list[str]) -> list[str]:
    """Each entity's commonest label. The group column describes the subject."""
    sides = dict(zip(("group", "object_group"), np.split(ends, 2), strict=True))
    if not (roles := [role for role in sides if role in columns]):
        return []
    codes, texts = _sorted_ids(Column.joined([columns[role] for role in roles]).map(tidy))
    limits.NAME_LENGTH.check(max(map(len, texts)), "The group column")
    pairs, counts = np.unique(np.concatenate([sides[role] for role in roles]) * len(texts) + codes, return_counts=True)
    labels, torn = [""] * entities, set()
    for pair in pairs[np.argsort(-counts, kind="stable")].tolist():
        entity, label = divmod(pair, len(texts))
        if labels[entity] and texts[label]:
            torn.add(entity)
        labels[entity] = labels[entity] or texts[label]
    if torn:
        notes.append(f"Entities with more than one group, which keep their commonest: {len(torn):,}.")
    return labels


def _jumps(column: Column, times: Times) -> list[str]:
    """A mistyped year would become the end of the log, and every later file would count as late."""
    steps = np.unique(times.values)
    gaps = np.diff(steps)
    if len(gaps) < 5 or gaps.max() < 10 * (gaps.sum() - gaps.max()):
        return []
    before = int(gaps.argmax())
    stray = steps[before + (2 * before >= len(gaps))]
    place = column.places[int((times.values == stray).argmax())]
    return [f"{place}: the time {times.clock.label(stray)} is far from the others. Check that it is not mistyped."]


def _look_alikes(names: list[str]) -> list[str]:
    folded = [fold(unicodedata.normalize("NFKC", name)).rstrip(".") for name in names]
    if not (shared := [name for name, count in Counter(folded).items() if count > 1]):
        return []
    one, other, *_ = (quoted(name) for name, loose in zip(names, folded, strict=True) if loose == shared[0])
    return [f"Names that differ in case, spaces or dots stay apart: {len(shared):,}, such as {one} and {other}."]


def _origin(source: Source, layout: Layout, times: Times | None, notes: list[str]) -> dict[str, Any]:
    unused = [layout.label(at) for at in range(layout.width) if at not in layout.positions.values()]
    if unused and not times:
        notes.append("No column was read as the time, so this is a static graph. --columns time=NAME chooses one.")
    return {
        "source": source_name(source),
        "format": layout.sheet.form,
        "available_columns": [layout.label(at) for at in range(layout.width)],
        "columns": layout.columns,
        "unused_columns": unused,
        "dates": times and times.reading,
        "date_habit": times and times.habit,
        "notes": notes,
    }
