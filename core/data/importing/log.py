"""A user's source as distinct facts over sorted names, so that neither format nor row order leaves a trace."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...errors import ChronopathError
from ...graph.clock import Clock
from ...graph.facts import OBJECT, RELATION, TIME, Ints
from ...graph.names import LINKS_TO
from ..reading import Reading
from ..splits import Split
from . import limits
from .cells import Column, listed, quoted, strings, tidy
from .intervals import read_intervals, read_moments
from .layout import Habit, Layout, find_layout
from .naming import as_names, both_ends, decoded, look_alikes
from .opening import OpenedSource, open_source
from .opening import Source as Source
from .opening import source_name as source_name
from .options import ROLES, Options
from .times import Times, read_times


@dataclass(frozen=True)
class Log:
    facts: Ints  # [n, 4], by time, then subject, relation and object
    entities: list[str]
    relations: list[str]
    clock: Clock | None
    split: Split | None  # [n], where the files were named train, valid and test
    group_labels: list[str]
    origin: Reading
    place: Callable[[int], str]  # the file and row that a fact came from, by its number in `facts`


def read_log(source: Source, options: Options, clock: Clock | None = None, earlier: Reading | None = None) -> Log:
    """`clock` and `earlier` (an origin) are those of the data set that the facts will join, if any."""
    earlier, opened, name = earlier or {}, open_source(source, options), source_name(source)
    try:
        layouts = _layouts(opened, options, Habit.of(earlier))
        columns = _read_columns(layouts)
    except UnicodeEncodeError as error:
        raise ChronopathError(f"The name {quoted(error.object)} holds half a character. Correct it.") from error
    layout, notes = layouts[opened.largest], [note for layout in layouts for note in layout.notes]
    places, rows = columns["subject"].places, len(columns["subject"].codes)
    (ends, entities), (kinds, relations) = map(_sorted_ids, _named(columns, opened, options, notes))
    limits.ENTITIES.check(len(entities), name)
    limits.RELATIONS.check(len(relations), name)
    facts = np.column_stack([ends[:rows], kinds, ends[rows:], np.zeros_like(kinds)])
    if opened.parts and any(sheet.name.endswith("graph.txt") for sheet in opened.sheets):
        _turn_inverses(facts, relations, notes)

    def read(column: Column, step: str | None) -> Times:
        title, habit = layout.habit.columns["time"], earlier.get("date_habit")
        return read_times(column, options.dates, step, title=title, clock=clock, habit=habit)

    times, row_of = None, np.arange(rows)
    if "end" in columns and (held := read_intervals(columns["time"], columns["end"], options.step, read)):
        times, row_of = held
        facts = facts[row_of]
    elif "time" in columns:
        layout = replace(layout, positions={role: at for role, at in layout.positions.items() if role != "end"})
        times = read_moments(columns["time"], options.step, read)
        notes += _jumps(columns["time"], times)
    facts[:, TIME] = times.values if times else 0

    sizes = np.diff([0, *places.ends])
    split = np.repeat(np.array(opened.parts, dtype=np.int8), sizes)[row_of] if opened.parts else None
    kept = distinct_rows(facts, len(entities), len(relations), split)
    row_of = row_of[kept]
    if len(repeats := np.flatnonzero(np.bincount(row_of, minlength=rows) == 0)):
        where = "" if split is None else " A fact in two parts of the split stays in the earlier part."
        first = places[int(repeats[0])]
        notes.append(f"Rows that repeat a fact, and count once: {len(repeats):,} (the first is {first}).{where}")
    labels = _group_labels(columns, ends, len(entities), notes)
    notes += [*look_alikes(entities), *look_alikes(relations)]
    origin = _origin(name, layout, times, notes) | {"rows": rows, "duplicates": len(repeats)}
    split, clock = None if split is None else split[kept], times.clock if times else None
    return Log(facts[kept], entities, relations, clock, split, labels, origin, lambda fact: places[int(row_of[fact])])


def _layouts(opened: OpenedSource, options: Options, habit: Habit) -> list[Layout]:
    largest = opened.sheets[opened.largest]
    model = find_layout(largest, options, habit, coded="relation" in opened.name_tables)
    layouts = [model if sheet is largest else find_layout(sheet, options, model.habit) for sheet in opened.sheets]
    if odd := [layout.table.sheet.name for layout in layouts if layout.positions.keys() != model.positions.keys()]:
        raise ChronopathError(f"{odd[0]} and {largest.name} have different columns. Make them alike.")
    return layouts


def _read_columns(layouts: Sequence[Layout]) -> dict[str, Column]:
    parts = [layout.read() for layout in layouts]
    limits.ROWS.check(sum(len(part["subject"].codes) for part in parts), layouts[0].table.sheet.name)
    return {role: Column.joined([part[role] for part in parts]) for role in parts[0]}


def _named(columns: Mapping[str, Column], opened: OpenedSource, options: Options, notes: list[str]) -> list[Column]:
    """The subjects above the objects, and the relations."""
    names = {role: as_names(columns[role], role, notes) for role in ROLES[:3] if role in columns}
    subjects = names["subject"]
    if "relation" not in names:
        names["relation"] = Column(np.zeros_like(subjects.codes), strings([LINKS_TO]), subjects.places)
        notes.append(f"No column was read as the relation, so every fact has the relation {LINKS_TO!r}.")
    given = {"entity": both_ends(subjects, names["object"]), "relation": names["relation"]}
    result = {kind: decoded(given[kind], opened.name_tables.get(kind), options.encoding) for kind in given}
    needless = [table.name for kind, table in opened.name_tables.items() if result[kind] is given[kind]]
    if unused := sorted(opened.unused + needless):
        notes.append(f"Files that were not used: {listed(unused)}.")
    return list(result.values())


def _sorted_ids(column: Column) -> tuple[Ints, list[str]]:
    texts = column.texts
    order = sorted(range(len(texts)), key=texts.__getitem__)
    return np.argsort(order)[column.codes], [texts[value] for value in order]


def _turn_inverses(facts: Ints, relations: list[str], notes: list[str]) -> None:
    """MINERVA's graph.txt lists each fact backwards too, under _r or r_inv. Models here walk both ways unaided."""
    ids = {name: number for number, name in enumerate(relations)}
    forward = np.array([ids.get(re.sub("_inv$|^_(?!.*_inv$)", "", name), ids[name]) for name in relations])
    if (turned := forward[facts[:, RELATION]] != facts[:, RELATION]).any():
        facts[turned, :TIME] = facts[turned, OBJECT::-1]
        facts[turned, RELATION] = forward[facts[turned, RELATION]]
        notes.append(f"Rows that give a fact backwards, and were turned round: {np.count_nonzero(turned):,}.")


def distinct_rows(facts: Ints, entities: int, relations: int, split: Split | None) -> Ints:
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


def _origin(name: str, layout: Layout, times: Times | None, notes: list[str]) -> Reading:
    habit = layout.habit
    unused = [label for at, label in enumerate(habit.labels) if at not in layout.positions.values()]
    if unused and not times:
        notes.append(
            "No column was read as the time, so this is a graph without dates. --columns time=NAME chooses one."
        )
    return {
        "source": name,
        "format": layout.table.sheet.form,
        "available_columns": list(habit.labels),
        "columns": dict(habit.columns),
        "unused_columns": unused,
        "dates": times.reading if times else None,
        "date_habit": times.habit if times else None,
        "notes": notes,
    }
