"""Any rule's record as a person reads it: counted on all facts, and only where its window has closed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..graph.facts import TIME, Floats, Ints
from ..graph.view import View
from .chains import Scratch, tally
from .counter import EXACT, SMALL_GRAPH, Occasion, RuleCounter, Wanted
from .listing import RuleList
from .mining import MIN_SUPPORT, candidates, from_subjects
from .pairs import Sources, poll, sample_sources, sources_of
from .rule import NO_STEP, Body, Rule
from .undated import tally_pairs

_EFFORTS = (6_000, 100_000, EXACT)  # each is tried if the one before met too few occasions
_UNDATED_EFFORTS = (200_000, EXACT)
_ENOUGH = 50


class _Poll(NamedTuple):
    """One body's, in the terms of `RuleList`."""

    crowding: Floats  # [snapshots + 1]
    voters: int
    pairs: int
    shares: Floats  # [3, directed relations]: before, after, and the square of their difference


class Census:
    """Counts on a view of all facts so far. `window` is T, and 0 in a static graph, whose windows are all closed."""

    def __init__(self, view: View, window: int, snapshot_starts: Sequence[int] = (0,)) -> None:
        self.view, self.window = view, window
        self._first, self._last_closed = int(view.facts[0, TIME]), int(view.facts[-1, TIME]) - window
        # Each snapshot's closed windows, and then all the open ones.
        self.periods = [min(start, self._last_closed + 1) for start in (*snapshot_starts, self._last_closed + 1)]
        self.counter = RuleCounter(view, window, self.periods)
        self._sources: dict[int, Sources] = {}  # by relation

    @property
    def has_rise(self) -> bool:
        """Whether any time has T of the data on each side. An unseen past would pass for a rise."""
        return self._first < self._first + self.window <= self._last_closed

    def rule(self, head: int, body: Body) -> Rule:
        scratch = self.counter.scratch()
        coverage = self._tally(scratch, np.array(body, dtype=np.int64))
        counts = scratch.confirmed[head, :-1].sum(), scratch.examined[:-1].sum(), scratch.examined[-1]
        support, closed, recent = (round(count / coverage) for count in counts)
        return Rule(head, body, support, closed, coverage < 1, recent, lambda: self.table([(body, [head])])[0].votes)

    def occasions(self, head: int, body: Body, limit: int) -> list[Occasion]:
        """Some that the head confirmed, then some that it did not. An open window cannot be said to have failed."""
        closed = self.counter.occasions(head, body, limit, self._last_closed)
        return closed or [each for each in self.counter.occasions(head, body, limit) if each.confirmation]

    def mine(self) -> RuleList:
        """The rules that have held twice, however lately. One hop read from its other end is the same rule."""
        found = candidates(self.view, self.window)
        wanted = (found if self.window else from_subjects(found)).items()
        rules = self.table(((body, heads) for body, heads in wanted if heads or body[0] % 2 == 0), MIN_SUPPORT)
        mirrored = (rules.length == 1) & (rules.head % 2 == 1)
        rules.head[mirrored] ^= 1
        rules.body[mirrored, 0] ^= 1
        return rules

    def table(self, wanted: Wanted, least: int = 0) -> RuleList:
        """Each body with those of its heads that have confirmed it `least` times."""
        counts, scratch = self.counter.table(wanted, least, self._tally), self.counter.scratch()
        is_new = np.diff(counts.body, axis=0, prepend=NO_STEP).any(axis=1)  # a body's rules lie together
        owner, firsts = is_new.cumsum() - 1, counts.select(np.flatnonzero(is_new))
        bodies = zip(firsts.body, firsts.coverage.tolist(), firsts.examined.sum(axis=1).tolist(), strict=True)
        votes = [self._poll(scratch, body[body != NO_STEP], *counted) for body, *counted in bodies]
        shares = np.reshape([each.shares for each in votes], (-1, 3, len(scratch.heads)))
        before, after, squared_rise = shares[owner, :, counts.head].T
        return RuleList(
            head=counts.head,
            body=counts.body,
            confirmed=counts.confirmed[:, :-1],
            examined=counts.examined[:, :-1],
            coverage=counts.coverage,
            recent=np.column_stack([counts.examined[:, -1], counts.confirmed[:, -1]]),
            crowding=np.reshape([each.crowding for each in votes], (-1, len(self.periods)))[owner],
            voters=np.array([each.voters for each in votes], dtype=np.int64)[owner],
            pairs=np.array([each.pairs for each in votes], dtype=np.int64)[owner],
            before=before,
            after=after,
            squared_rise=squared_rise,
        )

    def _tally(self, scratch: Scratch, body: Ints) -> float:
        """Fill scratch.examined and scratch.confirmed. Returns the share of starts examined."""
        judged = slice(-1 if self._first <= self._last_closed else None)
        count, efforts = (tally, _EFFORTS) if self.window else (tally_pairs, _UNDATED_EFFORTS)
        for effort in efforts if len(self.view.facts) > 2 * SMALL_GRAPH else [EXACT]:
            coverage = count(self.counter.chains, scratch, body, effort)
            if coverage == 1 or scratch.examined[judged].sum() >= _ENOUGH:
                break
        return coverage

    def _poll(self, scratch: Scratch, body: Ints, coverage: float, occasions: int) -> _Poll:
        if not self.window:  # a pair is one occasion, with no before or after
            shares = np.full((3, len(scratch.heads)), np.nan)
            return _Poll(np.ones(len(self.periods)), occasions, round(occasions / coverage), shares)
        if body[0] not in self._sources:
            self._sources[body[0]] = sources_of(self.counter.chains, body[0], self._last_closed)
        sources = self._sources[body[0]]
        asked = sources if coverage == 1 else sample_sources(sources, 3 * coverage, body)
        since = self._first + self.window * self.has_rise
        voters, votes, (polled, others) = poll(self.counter.chains, scratch, body, asked, since)
        # Rounded, so that a rule and its mirror image agree whatever the order of the additions.
        shares = (votes / voters).round(12) if voters and self.has_rise else np.full_like(votes, np.nan)
        crowding = 1 + others / np.maximum(polled, 1)
        return _Poll(crowding, voters, round(voters * len(sources.size) / max(len(asked.size), 1)), shares)
