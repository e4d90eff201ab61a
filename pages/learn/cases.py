"""Worked cases for the guided lesson, found in the demo world."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.data.dataset import Dataset
from core.data.demo import LONGEST_DELAY, WINDOW, PlantedRule
from core.data.splits import TEST, TRAIN
from core.graph.facts import OBJECT, SUBJECT, TIME, Edge, Query, as_edges, as_queries
from core.graph.index import span
from core.graph.view import View
from core.report.rulebook import planted_signature
from core.report.tables import facts_table
from core.report.words import chain_words
from core.rules.census import Census
from core.runs.run import Run
from core.tasks.ranking.prediction import Prediction
from core.tasks.ranking.ranks import load_ranks

from ..explain.starters import Starter

_SEARCHED = 1000
_SLIGHT = 0.03


class Case(NamedTuple):
    """A test fact that a planted rule brought about, and the visible facts that gave it away."""

    query: Query
    answer: int
    clues: tuple[Edge, ...]


def census(dataset: Dataset, window: int) -> Census:
    """As Rules counts for a finished run."""
    return Census(dataset.whole_view(dataset.snapshots - 1), window, dataset.starts)


def planted_words(planted: PlantedRule, window: int) -> str:
    """What was planted, and why the count may differ from it."""
    words = f"It was planted with probability {planted.probability}"
    if planted.later_probability is not None:
        words += f", and {planted.later_probability} from half way; the count spans both"
    if window < LONGEST_DELAY:
        return f"{words}. But the conclusion takes up to {LONGEST_DELAY} days, so this window misses some."
    if window > WINDOW and len(planted.body) > 1:
        return f"{words}. But that is for facts at most {WINDOW} days apart, and this window lets in looser chains."
    return f"{words}."


def cases(dataset: Dataset, planted: PlantedRule) -> list[Case]:
    """The latest first."""
    split = dict(zip(map(tuple, dataset.facts.tolist()), dataset.split.tolist(), strict=True))
    found = [
        Case(Query(fact.source, fact.relation, fact.time), fact.target, each.chain)
        for each in census(dataset, dataset.window).counter.occasions(*planted_signature(dataset, planted), _SEARCHED)
        if (fact := each.confirmation) and split[fact.fact] == TEST
        if all(split[edge.fact] == TRAIN for edge in each.chain)
    ]
    return sorted(found, key=lambda case: -case.query.time)


def right_answers(dataset: Dataset, query: Query) -> set[int]:
    """A town may sign two treaties in a day, and then both are right."""
    edges = as_edges(dataset.facts[dataset.facts[:, TIME] == query.time])
    return set(edges[(as_queries(edges) == query).all(axis=1), OBJECT].tolist())


def guess_words(dataset: Dataset, case: Case, shown: Sequence[Edge], guess: int) -> str:
    """The verdict on a guess at a one-hop case, made from the facts `shown`."""
    if guess not in (right := right_answers(dataset, case.query)):
        return f"Not {dataset.entities[guess]}. Which of these facts would usually come before a treaty?"
    clues = [edge for edge in shown if (edge.relation, edge.target) == (case.clues[0].relation, guess)]
    clue = f" The clue was that {chain_words(dataset, clues[:1])}." * bool(clues)
    several = f" This query has {len(right)} right answers, and each is ranked without the others." * (len(right) > 1)
    return f"Right, and first place earns 1.{clue}{several}"


def within_reach(view: View, query: Query, window: int, hops: int) -> set[int]:
    """The entities at which some walk from the query's subject can stop."""
    places = {(query.subject, query.time)}
    for _ in range(hops):
        places |= {(edge.target, edge.time) for place in places for edge in moves(view, *place, window)}
    return {entity for entity, _ in places}


def moves(view: View, entity: int, time: int, window: int) -> list[Edge]:
    """Eq. 1: the edges of an entity that are no later than `time` and at most `window` older, the latest first."""
    first, stop = span(view.by_source, entity, 0, time - window, time)
    return [view.edge(number) for number in view.by_source.edge[first:stop][::-1]]


class Newcomers(NamedTuple):
    """Test queries about entities in the snapshot that brought them, put to the model before it and the one after."""

    best: list[Starter]  # of different entities; those that the model before answered best
    queries: int
    mrr_before: float
    mrr_after: float


def newcomers(run: Run, limit: int = 6) -> Newcomers:
    dataset, found = run.dataset, []
    for snapshot in range(1, run.learned()):
        before, after = (load_ranks(run, trained, snapshot) for trained in (snapshot - 1, snapshot))
        trained_on = set(dataset.examples(snapshot, TRAIN)[:, SUBJECT].tolist())
        for row, (source, relation, target, time) in enumerate(dataset.examples(snapshot, TEST).tolist()):
            if source >= dataset.entity_count(snapshot - 1) and source in trained_on:
                found.append((before.rank[row], after.rank[row], Starter(Query(source, relation, time), target)))
    best: dict[int, Starter] = {}
    for *_, starter in sorted(found):
        best.setdefault(starter.query.subject, starter)
    mrr_before, mrr_after = np.mean([(1 / before, 1 / after) for before, after, _ in found], axis=0).tolist()
    return Newcomers(list(best.values())[:limit], len(found), mrr_before, mrr_after)


def without_slight_paths(prediction: Prediction, right: int) -> Prediction:
    """They teach nothing, and a long one would shrink the whole picture."""
    answers = (
        replace(answer, paths=answer.paths[:1] + tuple(path for path in answer.paths[1:] if path.probability > _SLIGHT))
        for answer in prediction.answers
        if answer.entity == right or answer.probability > _SLIGHT
    )
    return replace(prediction, answers=tuple(answers))


def sight_table(dataset: Dataset, case: Case) -> pd.DataFrame:
    """The subject's facts around the query's time, and whether the data set's protocol lets the query see each."""
    facts, query = dataset.facts, case.query
    near = (facts[:, TIME] >= query.time - dataset.window) & (facts[:, TIME] <= query.time + 2)
    rows = np.flatnonzero(near & (facts[:, [SUBJECT, OBJECT]] == query.subject).any(axis=1))
    asked = Edge(query.subject, query.relation, case.answer, query.time).fact

    def verdict(row: int) -> tuple[bool, str]:
        if tuple(facts[row]) == asked:
            return False, "it is what is asked"
        if facts[row, TIME] > query.time:
            return False, "it is later"
        if dataset.protocol == "completion" and dataset.split[row] != TRAIN:
            return False, "it was held out at random"
        if facts[row, TIME] == query.time:
            return dataset.protocol == "completion", "it is of the same day"
        return True, "it is earlier"

    verdicts = pd.DataFrame([verdict(row) for row in rows.tolist()], columns=["visible", "because"])
    return facts_table(dataset, facts[rows].tolist()).join(verdicts)
