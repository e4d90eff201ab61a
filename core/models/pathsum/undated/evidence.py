"""A query's candidates, chosen by a learned formula, and their evidence as arrays that the network can weigh."""

import threading
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from ....graph.facts import Ints, Singles
from ....graph.kernel import arithmetic, inlined, inner, lean, single, unsigned, wide
from ....rules.rule import NO_STEP
from . import UndatedPathSumSettings
from .graph import ANY, Graph, Narrow, edges_of, keep_best, size_of, spaced
from .look_alikes import like_answers, like_subject
from .mining import LONGEST
from .sources import (
    KINDS,
    KNOWN,
    LARGEST,
    LINKED,
    NEAR,
    ROWS,
    SOURCE_FEATURES,
    SOURCES,
    TALLIES,
    UNMET,
    Rules,
    Workspace,
    follow_rules,
    mark_known,
    meet,
)

Array = TypeVar("Array")

# An entity's features follow its tallies: its strongest item, then what describes it alone.
STRONGEST, DEGREE, ANSWERS, IS_ANSWER, ASKS, IS_SUBJECT = range(TALLIES, FEATURES := TALLIES + 6)
ALONE = slice(DEGREE, FEATURES)
TRIALS = 16
_RELATIONS_READ = 24
_FAINT = 1e-4


class Evidence(NamedTuple, Generic[Array]):
    """For B queries with C candidates each. A `place` is a position in the flattened [B, C]."""

    relation: Array  # [B]
    subject: Array  # [B, 3]: its edges, its known answers, and the entities met
    candidate: Array  # [B, C], -1 for an empty place
    features: Array  # [B, C, FEATURES]
    trial: Array  # [B, 1 + TRIALS, FEATURES]: of an entity that is asked about, then of some drawn by their scores
    trial_score: Array  # [B, 1 + TRIALS], infinite where there is no such entity
    has_place: Array  # [relations had]; B · C and on are the subjects
    has_relation: Array
    has_weight: Array
    source_query: Array  # [sources]
    source_kind: Array
    source_steps: Array  # [sources, LONGEST]: a rule's body, or a trait's relation
    source_middle: Array  # [sources], a trait's entity
    source_features: Array  # [sources, SOURCE_FEATURES]
    item_source: Array  # [items]
    item_slot: Array  # [items], KINDS · place + kind
    item_there: Array  # [items], as in `Workspace.item_share`
    item_back: Array
    other_query: Array  # [others]: the entities that were met and are no candidate, if they are asked for
    other_entity: Array
    other_score: Array


Found = Evidence[np.ndarray]


class _Shortlist(NamedTuple):
    features: Singles  # [FEATURES, rows]
    score: Singles  # [rows]
    slot: Narrow  # [rows], 1 + the place among the candidates
    best: Narrow  # [C]
    best_score: Singles


class Gatherer(threading.local):
    """Each thread that calls it has its own workspace."""

    def __init__(self, graph: Graph, rules: Rules, settings: UndatedPathSumSettings) -> None:
        self.graph, self.rules, self.look_alikes = graph, rules, settings.look_alikes
        self.work = Workspace.empty(graph, rules.body.shape[1], settings.reads)
        rows, candidates = len(self.work.met), min(settings.candidates, len(graph.first_fan) - 1)
        self.shortlist = _Shortlist(
            features=np.zeros((FEATURES, rows), dtype=np.float32),
            score=np.zeros(rows, dtype=np.float32),
            slot=np.zeros(rows, dtype=np.int32),
            best=np.zeros(candidates, dtype=np.int32),
            best_score=np.zeros(candidates, dtype=np.float32),
        )

    def gather(self, queries: Ints, formula: Singles, probe: Ints | None = None) -> Found:
        """For queries [B, 3], each with its shortlist's coefficients [B, FEATURES].

        Training names a `probe` [B], whose features go to `trial` and nowhere else, and has no use for the others.
        """
        size, width, sources = len(queries), len(self.shortlist.best), len(self.work.source)
        rows = {
            "has": size * (width + 1) * _RELATIONS_READ,
            "source": size * sources,
            "item": size * sources * width + 1,
            "other": size * len(self.work.met) if probe is None else 0,
        }

        def column(name: str, dtype: type = np.int64, *shape: int) -> np.ndarray:
            return np.empty((rows[name], *shape), dtype=dtype)

        found: Found = Evidence(
            relation=queries[:, 1].copy(),
            subject=np.empty((size, 3), dtype=np.float32),
            candidate=np.full((size, width), -1),
            features=np.zeros((size, width, FEATURES), dtype=np.float32),
            trial=np.zeros((size, 1 + TRIALS, FEATURES), dtype=np.float32),
            trial_score=np.full((size, 1 + TRIALS), np.inf, dtype=np.float32),
            has_place=column("has"),
            has_relation=column("has"),
            has_weight=column("has", np.float32),
            source_query=column("source"),
            source_kind=column("source"),
            source_steps=column("source", np.int64, LONGEST),
            source_middle=column("source"),
            source_features=column("source", np.float32, SOURCE_FEATURES),
            item_source=column("item"),
            item_slot=column("item"),
            item_there=column("item", np.float32),
            item_back=column("item", np.float32),
            other_query=column("other"),
            other_entity=column("other"),
            other_score=column("other", np.float32),
        )
        asked = np.column_stack([queries[:, :2], np.full(size, -1) if probe is None else probe])
        used = _gather(self.graph, self.rules, self.work, self.shortlist, asked, formula, self.look_alikes, found)
        filled = dict(zip(rows, used, strict=True))
        return Evidence(*(array[: filled.get(name.split("_")[0])] for name, array in found._asdict().items()))


@lean
def _gather(
    graph: Graph,
    rules: Rules,
    work: Workspace,
    shortlist: _Shortlist,
    asked: Ints,
    formula: Singles,
    look_alikes: bool,
    out: Found,
) -> tuple[int, int, int, int]:
    """Fill `out` for `asked` [B, 3] (subject, relation, probe). Returns how many of each kind of row it holds."""
    had = sources = items = others = wide(0)
    size, width = out.candidate.shape
    for query in range(size):
        subject, relation, probe = asked[query, 0], asked[query, 1], asked[query, 2]
        known = mark_known(graph, work, subject, relation, wide(KNOWN))
        follow_rules(graph, rules, work, subject, relation, known)
        if look_alikes:
            like_subject(graph, work, subject, relation, known)
            like_answers(graph, work, subject, relation, known)
        rows = _meet_the_rest(graph, work, subject, relation)
        _choose(graph, work, shortlist, subject, relation, formula[query], rows)
        out.subject[query, 0], out.subject[query, 1] = edges_of(graph, subject, wide(ANY))[1], known
        out.subject[query, 2] = rows
        had = _relations_had(graph, subject, size * width + query, out, had)
        for slot in range(min(rows, width)):
            row = shortlist.best[slot]
            out.candidate[query, slot], shortlist.slot[row] = work.met[row], slot + 1
            _copy(shortlist, wide(row), out.features[query, slot])
            had = _relations_had(graph, wide(work.met[row]), query * width + slot, out, had)
        sources, items = _items(rules.body[relation], work, shortlist, wide(query), out, sources, items)
        if probe < 0:
            for row in range(rows):
                if not shortlist.slot[row]:
                    out.other_query[others], out.other_entity[others] = query, work.met[row]
                    out.other_score[others] = shortlist.score[row] - shortlist.best_score[width - 1]
                    others += 1
        elif work.row[probe] > UNMET:
            _draw_trials(shortlist, rows, wide(work.row[probe] - 1), out.trial[query], out.trial_score[query])
        mark_known(graph, work, subject, relation, wide(UNMET))
    return had, sources, items, others


@inner
def _meet_the_rest(graph: Graph, work: Workspace, subject: int, relation: int) -> int:
    """Add the relation's commonest answers and, if it can be one, the subject. Returns the number of entities met."""
    for entity in graph.common[relation]:
        if entity >= 0 and entity != subject and work.row[entity] != KNOWN:
            meet(work, wide(entity))
    if graph.reflexive[relation] and work.row[subject] != KNOWN:
        meet(work, subject)
    first, size = edges_of(graph, subject, wide(ANY))
    for edge in range(first, first + size):
        if work.row[graph.target[edge]] > UNMET:
            work.tally[work.row[graph.target[edge]] - 1, LINKED] = 1
    return wide(work.used[ROWS])


@inlined
def _rough_log(value: float) -> float:
    """A quarter of log₂, read off the bits. It is straight between powers of two, and many times faster."""
    return single(np.float32(value).view(np.int32)) * single(2.0**-25) - single(127 / 4)


@arithmetic
def _choose(
    graph: Graph, work: Workspace, shortlist: _Shortlist, subject: int, relation: int, formula: Singles, rows: int
) -> None:
    """Score every entity met, and put the best rows in `shortlist.best`."""
    features, score = shortlist.features, shortlist.score
    for row in range(unsigned(rows)):
        entity, strongest = wide(work.met[row]), single(0)
        for column in range(TALLIES):
            features[column, row] = work.tally[row, column]
        for kind in range(KINDS):
            strongest = max(strongest, work.tally[row, LARGEST + kind])
        answers = edges_of(graph, entity, relation ^ 1)[1]
        features[STRONGEST, row], features[DEGREE, row] = strongest, edges_of(graph, entity, wide(ANY))[1]
        features[ANSWERS, row], features[IS_ANSWER, row] = answers, answers > 0
        features[ASKS, row], features[IS_SUBJECT, row] = edges_of(graph, entity, relation)[1], entity == subject
        score[row], shortlist.slot[row] = 0, 0
    for column in range(FEATURES):
        values, coefficient = features[column], formula[column]
        scale = single(1 / _FAINT if column < DEGREE else 1 if column in (DEGREE, ANSWERS, ASKS) else 15)
        for row in range(unsigned(rows)):
            values[row] = _rough_log(single(1) + scale * values[row])
            score[row] += coefficient * values[row]
    for slot in range(len(shortlist.best)):
        shortlist.best_score[slot] = -np.inf
    for row in range(rows):
        keep_best(shortlist.best, shortlist.best_score, row, score[row])


@inlined
def _copy(shortlist: _Shortlist, row: int, out: Singles) -> None:
    for column in range(FEATURES):
        out[column] = shortlist.features[column, row]


@inner
def _draw_trials(shortlist: _Shortlist, rows: int, probe: int, features: Singles, scores: Singles) -> None:
    """Evenly spaced draws from the shortlist's own distribution, which stand for all its rows in training."""
    _copy(shortlist, probe, features[0])
    scores[0], total, odds = shortlist.score[probe], 0.0, shortlist.score
    for row in range(rows):
        odds[row] = np.exp(odds[row] - shortlist.best_score[0])
        total += odds[row]
    row, passed = 0, 0.0
    for trial in range(TRIALS):
        while row < rows - 1 and passed + odds[row] < total * (trial + 0.5) / TRIALS:
            row, passed = row + 1, passed + odds[row]
        _copy(shortlist, row, features[1 + trial])
        scores[1 + trial] = np.log(odds[row]) + shortlist.best_score[0]


@inner
def _relations_had(graph: Graph, entity: int, place: int, out: Found, count: int) -> int:
    first = wide(graph.first_fan[entity])
    fans = spaced(first, graph.first_fan[entity + 1] - first, wide(_RELATIONS_READ))
    scale = single(1 / np.sqrt(len(fans)))
    for fan in fans:
        out.has_place[count], out.has_relation[count] = place, graph.relation[fan]
        out.has_weight[count] = scale * (1 + _rough_log(single(size_of(graph, fan))))
        count += 1
    return count


@inner
def _items(
    bodies: Ints, work: Workspace, shortlist: _Shortlist, query: int, out: Found, sources: int, items: int
) -> tuple[int, int]:
    """Keep the items that lead to candidates, and their sources."""
    start, place = 0, query * out.candidate.shape[1] - 1
    for source in range(work.used[SOURCES]):
        kind, what, before = work.source[source, 0], work.source[source, 1], items
        for item in range(unsigned(start), unsigned(work.source[source, 3])):
            slot = shortlist.slot[unsigned(work.item_row[item])]
            if slot:
                out.item_source[items], out.item_slot[items] = sources, KINDS * (place + slot) + kind
                out.item_there[items], out.item_back[items] = work.item_share[item, 0], work.item_share[item, 1]
                items += 1
        start = work.source[source, 3]
        if items > before:
            out.source_query[sources], out.source_kind[sources] = query, kind
            out.source_middle[sources] = work.source[source, 2]
            for hop in range(LONGEST):
                out.source_steps[sources, hop] = bodies[what, hop] if kind <= NEAR else NO_STEP if hop else what
            for column in range(SOURCE_FEATURES):
                out.source_features[sources, column] = work.source_features[source, column]
            sources += 1
    return sources, items
