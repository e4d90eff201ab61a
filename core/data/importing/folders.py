"""What each of several files is for, going by its name: facts, a part of a split, a table of names, or nothing."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from ...errors import ChronopathError
from ..splits import TEST, TRAIN, VALID

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON = (".jsonl", ".ndjson", ".json")
GRAPHS = (".nt", ".ttl", ".graphml")
# Between two copies of one file, the earlier kind is read.
TABLES = (".txt", ".tsv", ".csv", ".del", ".dict", ".edges", ".edgelist", ".parquet", *WORKBOOKS, *JSON, *GRAPHS)

_PARTS = dict.fromkeys(("train", "training"), TRAIN) | dict.fromkeys(("test", "testing"), TEST)
_PARTS |= dict.fromkeys(("valid", "validation", "val", "dev"), VALID)
_BACKGROUND = ("facts", "graph")  # what Neural-LP and MINERVA call the rest of the training facts
_NAME_TABLES = {
    "entity": re.compile(r"(entity|ent)2id\..*|id2(entity|ent)\..*|entities\.dict|entity_ids\..*"),
    "relation": re.compile(r"(relation|rel)2id\..*|id2(relation|rel)\..*|relations\.dict|relation_ids\..*"),
}
_NO_FACTS = re.compile(r"(readme|licen[cs]e|stat|nodes?|vertices|entities|relations|\w+2(id|text)|id2\w+)\..*|~\$.*")


@dataclass(frozen=True)
class Plan:
    facts: list[str]
    parts: list[int] | None  # each one's part of the split, if they make one
    name_tables: dict[str, str]  # for "entity" and "relation"

    @property
    def used(self) -> list[str]:
        return [*self.facts, *self.name_tables.values()]


def plan_for(names: Iterable[str]) -> Plan:
    """The parts of a split if there is one, else every table."""
    usable = [name for name in names if _path(name).suffix in ("", *TABLES) and not _path(name).name.startswith(".")]
    usable.sort(key=lambda name: ("2id" in name.lower(), ("", *TABLES).index(_path(name).suffix), name))
    tables = {kind: name for name in usable[::-1] for kind, form in _NAME_TABLES.items() if form.fullmatch(_base(name))}
    if parts := _split(usable):
        return Plan(list(parts), list(parts.values()) if len(set(parts.values())) > 1 else None, tables)
    others = (_NO_FACTS, *_NAME_TABLES.values())
    facts = [name for name in usable if _path(name).suffix and not any(form.fullmatch(_base(name)) for form in others)]
    return Plan(sorted(facts), None, tables)


def _split(names: list[str]) -> dict[str, int]:
    """A plain test.txt is the test set, whatever lies beside it. With none, test_2024.csv and grove_test.txt are."""
    parts: dict[str, int] = {}
    for part in (TRAIN, VALID, TEST):
        named = [name for name in names if {_PARTS[word] for word in _words(name) if word in _PARTS} == {part}]
        named = [name for name in named if not {"neg", "negative", "negatives"} & set(_words(name))]
        plain = [name for name in named if len(_words(name)) == 1]
        named = [name for name in plain or named if _kind(name) == _kind((plain or named)[0])]
        if plain and len(named) > 1:
            raise ChronopathError(f"There is more than one file for a part of the split: {', '.join(named)}. Keep one.")
        parts |= dict.fromkeys(named, part)
    training = [name for name in parts if parts[name] == TRAIN]
    if not training or (len(training) == len(parts) and len(_words(training[0])) > 1):
        return {}  # train_delays.csv and bus_delays.csv are no split
    background = [name for name in names if _words(name)[-1] in _BACKGROUND and _kind(name) == _kind(training[0])]
    return dict.fromkeys(background, TRAIN) | parts


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(name.lower().removesuffix(".gz"))


def _base(name: str) -> str:
    return _path(name).name


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", _path(name).stem.removesuffix("2id")) or [""]


def _kind(name: str) -> tuple[str, bool]:
    return _path(name).suffix, "2id" in _base(name)
