"""Names of entities and relations, and the groups that names imply."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process

from ..errors import ChronopathError
from .facts import Ints

LINKS_TO = "links to"  # the one relation of an edge list, which names none
_ROLE_AND_GROUP = re.compile(r"([^(]+?)[ _]\((.+)\)")


def fold(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split())


class Names(tuple[str, ...]):
    """Distinct names; a name's position is its id."""

    @cached_property
    def ids(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self)}

    @cached_property
    def _folded(self) -> list[str]:
        return [fold(name) for name in self]

    def search(self, text: str, limit: int = 20) -> list[int]:
        """Names that hold `text`, at the start of a word and shortest first, then the nearest misspellings."""
        wanted = fold(text)
        holding = [number for number, name in enumerate(self._folded) if wanted in name]
        word = re.compile(rf"(?<!\w){re.escape(wanted)}")
        holding.sort(key=lambda number: (not word.search(self._folded[number]), len(self[number])))
        if len(holding) >= limit:
            return holding[:limit]
        near = process.extract(wanted, self._folded, scorer=fuzz.ratio, limit=limit, score_cutoff=60)
        within = process.extract(wanted, self._folded, scorer=fuzz.partial_ratio, limit=limit, score_cutoff=80)
        matches = near + [match for match in within if len(match[0]) > len(wanted)]
        found = [number for _, _, number in sorted(matches, key=lambda match: (-match[1], len(match[0])))]
        return list(dict.fromkeys(holding + found))[:limit]

    def find(self, name: object, kind: str) -> int:
        """The id of `name`, forgiving case and spacing where that leaves one match. 9 and 9.0 both mean "9"."""
        name = str(name) or (self[0] if len(self) == 1 else "")  # an edge list's one relation goes without saying
        if not name:
            raise ChronopathError(f"Name the {kind}, such as {self[0]!r}.")
        for spelling in (name, name.removesuffix(".0")):
            if spelling in self.ids:
                return self.ids[spelling]
        wanted = fold(name)
        matches = [number for number, folded in enumerate(self._folded) if folded == wanted]
        if len(matches) == 1:
            return matches[0]
        nearest = ", ".join(repr(self[number]) for number in matches or self.search(name, 3))
        raise ChronopathError(f"There is no {kind} {name!r}." + (f" Did you mean {nearest}?" if nearest else ""))


class Groups(NamedTuple):
    """Two ids for each entity. "Police (Nigeria)" has the role "Police" in the group of "Nigeria"."""

    group: Ints
    role: Ints  # 0 for a name with no role


def group_and_role(name: str) -> tuple[str, str]:
    match = _ROLE_AND_GROUP.fullmatch(name)
    return (match[2], match[1]) if match else (name, "")


def groups_of(names: Sequence[str], labels: Sequence[str] = ()) -> Groups:
    """Groups from the user's `labels` where given, else from names. Later names change no earlier id."""
    parts = [group_and_role(name) for name in names]
    groups = [label or group for label, (group, _) in zip(labels or [""] * len(parts), parts, strict=True)]
    return Groups(_number(groups), _number(["", *(role for _, role in parts)])[1:])


def _number(labels: Iterable[str]) -> Ints:
    ids: dict[str, int] = {}
    return np.array([ids.setdefault(label, len(ids)) for label in labels], dtype=np.int64)
