"""Telling columns by what they hold: the two ends share names, relations are few, and a time varies."""

import re
from collections.abc import Collection, Mapping
from itertools import combinations

from .header import ODD_TIME, Table
from .profiles import PLENTY, Profile

ENDS = ("subject", "object")
TRIPLE = ("subject", "relation", "object")
_COUNTERS = ("", "id", "idx", "index", "row", "no", "eventid", "edgeid", "unnamed0", "indexlevel0")
_YEARLY = "year|season|^(from|to|)$"  # titles under which 1990 is a time
_NO_RELATION = r"^\{|\}$"  # networkx ends each row of an edge list with its attributes
_USUAL = 1.3  # how much better than the usual order another must fit


class Guess:
    """The roles that the user and the header leave open. With any `doubts`, these are only the likeliest."""

    def __init__(self, table: Table, known: Mapping[str, int], closed: Collection[str], coded: bool = False) -> None:
        """`closed` roles are the user's: `known`, or absent. `coded` facts come with a table of relation names."""
        self.table, self.roles, self.closed, self.coded = table, dict(known), closed, coded
        self.doubts: list[str] = []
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
        self.free = [each for each in self.free if not each.dated]
        for each in self.free if self._open("time_of_day") else ():  # spaces between cells also split a timestamp
            if each.at - 1 == self.roles.get("time") and self.table.adds_time_of_day(each.at - 1, each.at):
                self._give("time_of_day", each)

    def _moments(self) -> list[Profile]:
        """Long ids can look like Unix times, but they come again in the other end's column, or before the time."""
        others = [each for each in self.profiles.values() if each.moments]
        alone = [each for each in others if all(each.overlap(it) < 0.05 for it in others if it is not each)]
        found = [each for each in alone if each in self.free and len(self.free) > sum(map(self._open, ENDS))]
        if self.table.header:  # such as `created`, but not `revenue`
            timely = [each for each in found if re.search("time|date|stamp|epoch|ed(at)?$", self.table.titles[each.at])]
            found = timely or [each for each in found if each.rising or not self.roles.keys() >= set(TRIPLE)]
        return [each for each in found if each.rising][:1] or [it for it in found if it.at > 1] or found[-1:]

    def _spelled(self) -> list[Profile]:
        """Times that need --dates or a correction. To pass them over would make a static graph of a log."""
        if self.roles.keys() >= set(TRIPLE):
            return []
        late = [each for each in self.free[sum(map(self._open, ENDS)) :] if not each.numeric]
        spelled = [each for each in late if each.column.matching(ODD_TIME)[each.column.codes].mean() > 0.9]
        return [each for each in spelled if each.at > 2 or self.profiles[0].linked(self.profiles[1])][:1]

    def _find_end(self, start: Profile, end: Profile) -> bool:
        """Two times side by side are an interval, unless their titles say otherwise."""
        if found := self._open("end") and self.table.titles[start.at : end.at + 1] in (["", ""], ["from", "to"]):
            self._give("end", end)
        return found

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
        pairs = [pair for pair in pairs if Profile.linked(*pair) and self._may_be_ends(*pair, names[0])]

        def fit(pair: tuple[Profile, Profile]) -> float:
            """Sorted numbers are more likely a time, and what lies between the ends should be a relation."""
            in_order = any(each.rising for each in pair if each is not names[0])
            most = max(each.count for each in pair)
            crowded = any(pair[0].at < each.at < pair[1].at and each.count > 2 * most for each in names)
            return Profile.overlap(*pair) * (_USUAL if pair == conventional else 1) * 0.5**in_order * 0.2**crowded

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
        for pair in combinations(words, 2) if not self.roles.keys() & set(self.closed) & set(ENDS) else ():
            if set(pair) != {subject, object_} and Profile.overlap(*pair) > 0.25:
                self._doubt("columns {} and {} share names, and {} and {} do not", *pair, subject, object_)
                return pair[0], pair[1]
        if relation and {relation, object_} <= set(self.free) and relation.count > 5:
            ratio, weighted = relation.count / object_.count, object_.numeric and "time" in self.roles
            if ratio > (2 if relation.few else 1) or (object_.rising and not relation.few):
                closer = subject.shared(relation) > subject.shared(object_)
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
        years = [each for each in numbers if each.years and re.search(_YEARLY, self.table.titles[each.at])]
        worded = any(not each.numeric for each in self.free) or not self._open("relation") or self.coded
        whole = [each for each in numbers if each.whole and not self.table.header]
        if times := years or times or whole[0 if worded or self._between() else 1 :]:
            self._give("time", start := times[0])
            if (end := self.profiles.get(start.at + 1)) in self.free and end and (end.years or end.follows(start)):
                self._find_end(start, end)

    def _find_relation(self) -> None:
        if not self._open("relation"):
            return
        between = self._between()
        twins = {each for pair in combinations(self.free, 2) if Profile.overlap(*pair) > 0.25 for each in pair}
        kinds = [each for each in self.free if each.few and each.filled and each not in twins]
        kinds = [each for each in kinds if each.count > 1 or not self.table.header]
        kinds = [each for each in kinds if not each.column.matching(_NO_RELATION).all()]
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
            if not relation.dense or (untimed and relation.count > PLENTY):
                self._doubt("the numbers in column {} could be relations, weights or times", relation)
                if untimed and relation.count > self.profiles[self.roles["subject"]].count:
                    self.roles["time"] = self.roles.pop("relation")

    def _check_relation(self) -> None:
        """Even a header's `event` or `label` may be no relation."""
        if "relation" not in self.roles or "relation" in self.closed or self.coded:
            return
        subject, relation, object_ = (self.profiles[self.roles[role]] for role in TRIPLE)
        plain = self.table.titles[relation.at].startswith(("rel", "pred"))
        if plain and (relation.numeric or subject.linked(object_)):
            return
        between_ends, most = subject.overlap(object_), max(subject.count, object_.count, PLENTY)
        if max(relation.overlap(subject), relation.overlap(object_)) > max(0.4, 0.9 * between_ends):
            self._doubt("column {} holds the same names as the subject or the object", relation)
            if relation.overlap(subject) > between_ends and "object" not in self.closed:
                self.roles |= {"object": relation.at, "relation": object_.at}
        elif not plain and relation.count > max(5 * PLENTY, 0.8 * len(relation.column.codes)):
            self._doubt("column {} has a new value in nearly every row, and relations are few", relation)
            del self.roles["relation"]
        elif relation.numeric and relation.count > 2 * most and between_ends < 0.9:
            self._doubt("column {} holds many values, and relations are few", relation)
