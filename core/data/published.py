"""The published temporal data sets, read from their files and given real names and dates."""

import re
from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..graph.clock import Clock
from ..graph.facts import OBJECT, SUBJECT, TIME, Ints
from ..graph.names import LINKS_TO
from .dataset import Dataset, assemble
from .sources import sources
from .splits import Split


def spaced(raw: str) -> str:
    return " ".join(raw.replace("_", " ").split())


def _icews_name(raw: str) -> str:
    return spaced(raw[1:-1].replace('""', '"') if raw[0] == raw[-1] == '"' else raw)


def _yago_name(raw: str) -> str:
    return re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), raw[1:-1]).replace("_", " ")


def _yago_relation(raw: str) -> str:
    return re.sub("[A-Z]", lambda capital: " " + capital[0].lower(), raw[1:-1])


def distinct(names: Sequence[str]) -> list[str]:
    """Number the names that tidying has made equal."""
    seen: dict[str, int] = {}
    result = []
    for name in names:
        seen[name] = seen.get(name, 0) + 1
        result.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return result


def split_of(parts: Sequence[Sized]) -> Split:
    """Of the training, validation and test rows, one below the other."""
    return np.repeat(np.arange(3, dtype=np.int8), [len(part) for part in parts])


def tabbed_rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text(encoding="utf-8").split("\n") if "\t" in line]


def read_names(path: Path, tidy: Callable[[str], str]) -> list[str]:
    """A `name<TAB>id` table as readable names in order of id."""
    return distinct([tidy(row[0]) for row in sorted(tabbed_rows(path), key=lambda row: int(row[1]))])


@dataclass(frozen=True)
class Published:
    source: str
    clock: Clock
    origin: str  # the date of time value 0
    ticks: int = 1  # time values to one unit of the clock
    valid_file: str = "valid.txt"
    tidy_entity: Callable[[str], str] = _icews_name
    tidy_relation: Callable[[str], str] = _icews_name

    def standard(self, name: str, window: int) -> Dataset:
        """One snapshot with the published split."""
        facts, split, entities, relations = self._read()
        return assemble(name, facts, entities, relations, self.clock, protocol="forecast", window=window, split=split)

    def lifelong(self, name: str, window: int, days: Sequence[int], thinned: bool = False) -> Dataset:
        """Snapshots of the lengths in the lifelong paper's Table 1."""
        facts, _, entities, relations = self._read()
        cuts = (facts[:, TIME].min() + np.cumsum(days[:-1])).tolist()
        if thinned:
            facts = facts[::5]
            ends = facts[:, [SUBJECT, OBJECT]]
            facts = facts[(np.bincount(ends.ravel())[ends] >= 10).all(axis=1)]
        return assemble(name, facts, entities, relations, self.clock, protocol="completion", window=window, cuts=cuts)

    def _read(self) -> tuple[Ints, Split, list[str], list[str]]:
        folder = sources()[self.source].fetch()
        files = ("train.txt", self.valid_file, "test.txt")
        parts = [np.loadtxt(folder / file, dtype=np.int64, usecols=range(4)) for file in files]
        facts = np.concatenate(parts)
        facts[:, TIME] = facts[:, TIME] // self.ticks + self.clock.parse(self.origin)
        entities = read_names(folder / "entity2id.txt", self.tidy_entity)
        return facts, split_of(parts), entities, read_names(folder / "relation2id.txt", self.tidy_relation)


def college_msg(name: str) -> Dataset:
    """One fact for each UTC day on which a student wrote to another."""
    rows = np.loadtxt(sources()["college-msg"].fetch() / "CollegeMsg.txt", dtype=np.int64, skiprows=1)
    senders, receivers, seconds = rows.T
    facts = np.column_stack([senders, np.zeros_like(senders), receivers, seconds // 86_400])
    facts, clock = np.unique(facts, axis=0), Clock("day")
    split = np.digitize(facts[:, TIME], [clock.parse("2004-06-29"), clock.parse("2004-08-09")]).astype(np.int8)
    students = [str(number) for number in range(rows[:, :2].max() + 1)]
    return assemble(name, facts, students, [LINKS_TO], clock, protocol="forecast", window=19, split=split)


ICEWS14 = Published("icews14", Clock("day"), "2013-12-31")
ICEWS05_15 = Published("icews05-15", Clock("day"), "2005-01-01", valid_file="valid")
ICEWS18 = Published("icews18", Clock("day"), "2018-01-01", ticks=24)
YAGO = Published("yago", Clock("year"), "1830", tidy_entity=_yago_name, tidy_relation=_yago_relation)
