"""Telling columns by what they hold: the two ends share names, relations are few, and a time varies."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations, permutations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .cells import NESTED, Column
from .header import NUMBER, ODD_TIME, Table

ENDS = ("subject", "object")
TRIPLE = ("subject", "relation", "object")
_COUNTERS = ("", "id", "idx", "index", "row", "no", "eventid", "edgeid", "unnamed0", "indexlevel0")
_MOMENTS = ((1e8, 2.5e9), (1e11, 2.5e12), (1e14, 2.5e15), (1e17, 2.5e18))  # Unix times from 1973 to 2049
_PLENTY = 10  # shared names; fewer could be chance
_USUAL = 1.3  # how much better than the usual order another must fit


@dataclass(frozen=True, eq=False)
class Profile:
    """A whole column, since the top of a sorted file says little."""

    at: int
    column: Column
    dated: bool

    @cached_property
    def names(self) -> pa.Array:
        trimmed = pc.utf8_trim_whitespace(self.column.values)
        return pc.unique(trimmed.filter(pc.invert(pc.is_in(trimmed, pa.array(["", NESTED], trimmed.type)))))

    @property
    def count(self) -> int:
        return len(self.names)

    @property
    def few(self) -> bool:
        return self.count <= max(3, len(self.column.codes) / 2)

    @property
    def filled(self) -> bool:
        """As opposed to a column of remarks."""
        return bool(self.column.matching(r"^\s*$")[self.column.codes].mean() < 0.2)

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        """Those in the cells, in order, if the column is one of numbers; else none."""
        trimmed = pc.utf8_trim(self.column.values, " \t+")
        values = pc.if_else(pc.match_substring_regex(trimmed, NUMBER), trimmed, None).cast(pa.float64())
        if 2 * pc.count(values).as_py() <= self.count:
            return np.empty(0)
        cells: NDArray[np.float64] = values.to_numpy(zero_copy_only=False)[self.column.codes]
        return cells[np.isfinite(cells)]

    @property
    def numeric(self) -> bool:
        return len(self.numbers) > 0

    @cached_property
    def whole(self) -> bool:
        return self.numeric and bool((self.numbers == np.floor(self.numbers)).all())

    @cached_property
    def rising(self) -> bool:
        return self.numeric and self.count >= 4 and bool((np.diff(self.numbers) >= 0).all())

    @property
    def counts_rows(self) -> bool:
        return self.rising and bool((np.diff(self.numbers) == 1).all())

    @property
    def dense(self) -> bool:
        """Numbered from 0 or 1 without a gap, as ids are."""
        return self.whole and self.numbers.min() in (0, 1) and int(np.ptp(self.numbers)) < self.count

    @property
    def years(self) -> bool:
        return self.whole and self._within(1500, 2100)

    @cached_property
    def moments(self) -> bool:
        days = self.whole and self._within(1900_0101, 2100_0000) and np.mean(self.numbers % 10_000 < 1232) > 0.9
        return bool(days) or any(self._within(low, high) for low, high in _MOMENTS)

    def _within(self, low: float, high: float) -> bool:
        return self.numeric and bool(np.mean((low <= self.numbers) & (self.numbers < high)) > 0.9)


class Guess:
    """The roles that the user and the header leave open. With any `doubts`, these are only the likeliest."""

    def __init__(self, table: Table, known: Mapping[str, int], closed: Collection[str], coded: bool = False) -> None:
        """`closed` roles are the user's: `known`, or absent. `coded` facts come with a table of relation names."""
        self.table, self.roles, self.closed, self.coded = table, dict(known), closed, coded
        self.doubts: list[str] = []
        self._shared = cache(_shared)
        told = all(role in known or role in closed for role in (*TRIPLE, "time"))  # then other columns stay unread
        wanted = [at for at in range(table.width) if not told or at in known.values() or table.holds_dates(at)]
        columns = zip(wanted, table.read(wanted), strict=True)
        self.profiles = {at: Profile(at, column, table.holds_dates(at)) for at, column in columns}
        self.free = [each for at, each in self.profiles.items() if at not in known.values() and each.count]
        self._drop_counters()
        self._find_dates()
        if not self.roles.keys() >= set(ENDS):
            self._find_ends()
        if self.roles.keys() >= set(ENDS):
            self._find_steps()
            self._find_relation()
            self._check_relation()

    def _open(self, role: str) -> bool:
        return role not in self.roles and role not in self.closed

    def _give(self, role: str, column: Profile) -> None:
        self.roles[role] = column.at
        self.free = [each for each in self.free if each is not column]

    def _doubt(self, words: str, *columns: Profile) -> None:
        names = [repr(label) if self.table.header else label for label in (self.table.label(c.at) for c in columns)]
        self.doubts.append(words.format(*names))

    def _drop_counters(self) -> None:
        def counts(each: Profile) -> bool:
            if not self.table.header:
                return each.at == 0 and self.table.width > 3 and each.counts_rows and each.count > 20
            return self.table.titles[each.at] in _COUNTERS

        real = [each for each in self.free if not counts(each)]
        if len(real) >= sum(map(self._open, ENDS)):
            self.free = real

    def _find_dates(self) -> None:
        """Dates, or numbers that can only be dates."""
        dates = [each for each in self.free if each.dated]
        varied = [each for each in dates if each.count > 1]
        named = self.profiles.get(self.roles.get("time", -1))
        if named and named.count == 1 and varied and "time" not in self.closed:
            self._doubt("column {} holds one time only, and column {} holds many", named, varied[0])
            del self.roles["time"]
        if self._open("time") and (times := varied or dates or self._moments() or self._spelled()):
            self._give("time", times[0])
            if len(times) > 1 and not self._find_end(times[0], times[1]):
                self._doubt("columns {} and {} could each be the time", *times[:2])
        elif named and not self.table.header and dates:
            self._find_end(named, dates[0])
        self.free = [each for each in self.free if not each.dated]

    def _moments(self) -> list[Profile]:
        """Long ids can look like Unix times, but they come again in the other end's column, or before the time."""
        others = [each for each in self.profiles.values() if each.moments]
        alone = [each for each in others if all(self._overlap(each, it) < 0.05 for it in others if it is not each)]
        found = [each for each in alone if each in self.free and len(self.free) > sum(map(self._open, ENDS))]
        if self.table.header:  # such as `created`, but not `revenue`
            timely = [each for each in found if re.search("time|date|stamp|epoch|ed(at)?$", self.table.titles[each.at])]
            found = timely or [each for each in found if each.rising or not self.roles.keys() >= set(TRIPLE)]
        return [each for each in found if each.rising][:1] or found[-1:]

    def _spelled(self) -> list[Profile]:
        """Times that need --dates or a correction. To pass them over would make a static graph of a log."""
        if self.roles.keys() >= set(TRIPLE):
            return []
        late = [each for each in self.free[sum(map(self._open, ENDS)) :] if not each.numeric]
        spelled = [each for each in late if each.column.matching(ODD_TIME)[each.column.codes].mean() > 0.9]
        return [each for each in spelled if each.at > 2 or self._linked(self.profiles[0], self.profiles[1])][:1]

    def _find_end(self, start: Profile, end: Profile) -> bool:
        """With no header to say otherwise, two times side by side are an interval."""
        if found := not self.table.header and self._open("end") and end.at == start.at + 1:
            self._give("end", end)
        return found

    def _overlap(self, one: Profile, other: Profile) -> float:
        """The share of their names that both hold, discounted where these are few."""
        shared = self._shared(one, other)
        return shared / max(one.count + other.count - shared, 1) * min(shared / _PLENTY, 1)

    def _linked(self, one: Profile, other: Profile) -> bool:
        """Whether they share more than chance gives. Numbers of any kind share some."""
        shared = self._shared(one, other)
        return shared >= (max(3, 0.3 * max(one.count, other.count)) if one.numeric else 0.05 * max(one.count, 1))

    def _find_ends(self) -> None:
        given = {role: self.profiles[self.roles[role]] for role in TRIPLE if role in self.roles}
        missing = [role for role in TRIPLE if self._open(role)]
        names = [each for each in self.free if each.whole or not each.numeric or len(self.free) <= 2]
        if len(names) < len(missing):
            missing = [role for role in missing if role != "relation"]
        usual = given | dict(zip(missing, names, strict=False))
        if not usual.keys() >= set(ENDS):
            return
        conventional = usual["subject"], usual["object"]
        pairs = [(given["subject"], each) for each in names] if "subject" in given else list(combinations(names, 2))
        pairs = [(each, given["object"]) for each in names] if "object" in given else pairs
        pairs = [pair for pair in pairs if self._linked(*pair) and self._may_be_ends(*pair, names[0])]

        def fit(pair: tuple[Profile, Profile]) -> float:
            """Sorted numbers are more likely a time, and what lies between the ends should be a relation."""
            in_order = any(each.rising for each in pair if each is not names[0])
            most = max(each.count for each in pair)
            crowded = any(pair[0].at < each.at < pair[1].at and each.count > 2 * most for each in names)
            return self._overlap(*pair) * (_USUAL if pair == conventional else 1) * 0.5**in_order * 0.2**crowded

        pairs = [pair for pair in pairs if not pair[0].numeric] or pairs  # two teams' scores share values too
        pairs.sort(key=fit, reverse=True)
        if not pairs:
            ends = self._unlinked_ends(usual, [each for each in names if each not in usual.values()])
        else:
            ends = conventional if conventional in pairs and not set(pairs[0]) & set(conventional) else pairs[0]
            rivals = [pair for pair in pairs if pair != ends and fit(pair) * _USUAL > fit(ends)]
            if rivals and ends != conventional:
                self._doubt("columns {} and {} share names, but so do {} and {}", *ends, *rivals[0])
        for role, column in zip(ENDS, ends, strict=True):
            self._give(role, column)

    def _may_be_ends(self, one: Profile, other: Profile, first: Profile) -> bool:
        """Among bare numbers, the ends come first, unless a time does."""
        if self.table.header or not one.numeric or self.roles.keys() & set(ENDS):
            return True
        return other.at - one.at <= 2 and (one is first or first.rising)

    def _unlinked_ends(self, usual: dict[str, Profile], spare: list[Profile]) -> tuple[Profile, Profile]:
        """Ends of two kinds, such as people and films, share no names. Then only their order and numbers speak."""
        subject, relation, object_ = (usual.get(role) for role in TRIPLE)
        assert subject and object_
        words = [each for each in self.free if not each.numeric and each.count > 2]
        for pair in permutations(words, 2) if not self.roles.keys() & set(self.closed) & set(ENDS) else ():
            if set(pair) != {subject, object_} and self._overlap(*pair) > 0.25:
                self._doubt("columns {} and {} share names, and {} and {} do not", *pair, subject, object_)
                return pair[0], pair[1]
        if relation and {relation, object_} <= set(self.free) and relation.count > 5:
            ratio, weighted = relation.count / object_.count, object_.numeric and "time" in self.roles
            if ratio > (2 if relation.few else 1) or (object_.rising and not relation.few):
                closer = self._shared(subject, relation) > self._shared(subject, object_)
                if not (weighted or (closer and ratio > 5)):
                    self._doubt("column {} holds many values, and relations are few", relation)
                return subject, relation
        if rivals := [each for each in spare if self.table.header and (object_.numeric or not each.numeric)]:
            self._doubt("no two columns share names, so {} could be the object as well as {}", rivals[0], object_)
        elif not (relation or self.table.header or self.closed) and (
            self.table.width == 2 or object_.count <= 3 < subject.count
        ):
            self._doubt("columns {} and {} share no names, so they may not be the two ends", subject, object_)
        return subject, object_

    def _between(self) -> list[Profile]:
        low, high = sorted(self.roles[role] for role in ENDS)
        return [each for each in self.free if low < each.at < high and self._open("relation")]

    def _find_steps(self) -> None:
        """A time in plain numbers: years, or numbers in order, or those that follow a whole triple."""
        if not self._open("time"):
            return
        numbers = [each for each in self.free if each.numeric and each not in self._between()[:1]]
        numbers = [each for each in numbers if each.count > 1 or each.numbers[0] > 1]  # not a weight of 1 throughout
        if self.coded and self._open("relation") and not self._between():
            numbers = numbers[1:]
        times = [each for each in numbers if each.rising and not (self.table.header and each.counts_rows)]
        if not self.table.header:
            whole = [each for each in numbers if each.whole]
            worded = any(not each.numeric for each in self.free) or not self._open("relation") or self.coded
            last = whole[0 if worded or self._between() else 1 :][:1]
            times = [each for each in whole if each.years] or times or last
        if times:
            self._give("time", times[0])
            if times[1:] and times[1].years:
                self._find_end(*times[:2])

    def _find_relation(self) -> None:
        if not self._open("relation"):
            return
        between = self._between()
        twins = {each for pair in combinations(self.free, 2) if self._overlap(*pair) > 0.25 for each in pair}
        kinds = [each for each in self.free if each.few and each.filled and each not in twins]
        kinds = [each for each in kinds if each.count > 1 or not self.table.header]
        words = [each for each in self.free if not each.numeric and each in between + kinds]
        numbers = [each for each in self.free if each.whole and each.numbers.min() >= 0]
        if self.table.header:
            numbers = [each for each in numbers if each in between and each not in twins]
        elif not self.coded:
            numbers = [each for each in numbers if each in between or each.count > 1]
        if not (found := [each for each in between if each in words + numbers] or words or numbers):
            return
        self._give("relation", relation := found[0])
        if self.table.header:
            rivals = found[1:]
        else:  # a stray word before the time, such as "since" or "until", may change what the time means
            rivals = [each for each in words if each is not relation and each.at < self.roles.get("time", 0)]
        if rivals:
            self._doubt("columns {} and {} could each be the relation", relation, rivals[0])
        elif relation.numeric and not self.coded and (self.table.header or relation not in between):
            untimed = "time" not in self.roles and "time" not in self.closed
            if not relation.dense or (untimed and relation.count > _PLENTY):
                self._doubt("the numbers in column {} could be relations, weights or times", relation)
                if untimed and relation.count > self.profiles[self.roles["subject"]].count:
                    self.roles["time"] = self.roles.pop("relation")

    def _check_relation(self) -> None:
        """Even a header's `event` or `label` may be no relation."""
        if "relation" not in self.roles or "relation" in self.closed or self.coded:
            return
        subject, relation, object_ = (self.profiles[self.roles[role]] for role in TRIPLE)
        if self.table.titles[relation.at].startswith(("rel", "pred")):
            return
        between_ends = self._overlap(subject, object_)
        if relation.count > max(5 * _PLENTY, 0.8 * len(relation.column.codes)):
            self._doubt("column {} has a new value in nearly every row, and relations are few", relation)
            del self.roles["relation"]
        elif max(self._overlap(relation, end) for end in (subject, object_)) > max(0.4, 0.9 * between_ends):
            self._doubt("column {} holds the same names as the subject or the object", relation)
        elif (
            relation.numeric and relation.count > 2 * max(subject.count, object_.count, _PLENTY) and between_ends < 0.9
        ):
            self._doubt("column {} holds many values, and relations are few", relation)


def _shared(one: Profile, other: Profile) -> int:
    return int(pc.sum(pc.is_in(one.names, other.names)).as_py() or 0)
