from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from core.data.dataset import assemble
from core.data.demo import PLANTED
from core.data.splits import TEST
from core.graph.clock import Clock
from core.graph.facts import Query, as_queries
from core.models.pathsum import PathSumSettings
from core.models.pathsum.evidence import ACTIVITY, RELATION_ACTIVITY, REPEATS, TO_ITS_GROUP, Gatherer
from core.models.pathsum.model import PathSum
from core.models.pathsum.past import LIFETIMES, SCALES, past_of
from core.models.pathsum.rule_chains import ChainRules
from core.rules.rule import NO_STEP
from core.tasks.ranking.teaching import make_lesson
from tests.support import random_dataset


def evidence(view, queries, hidden=-1):
    bodies = np.array([[[0, 3, NO_STEP], [1, 1, 4], [head, head ^ 1, NO_STEP], [2, 5, 0]] for head in range(6)])
    gatherer = Gatherer(past_of(view, 1, True), ChainRules(bodies, np.full((6, 4), 0.5), 4), 12, 6)
    return gatherer.gather(queries, np.full(len(queries), hidden))


@given(st.integers(0, 9), st.integers(0, 400))
def test_hiding_a_training_fact_is_the_same_as_deleting_it(seed, edge):
    view = random_dataset(seed, entities=12).view(1)
    query = as_queries(view.edges[[edge]])
    hidden, deleted = evidence(view, query, edge), evidence(view.edited([view.edge(edge).fact]), query)
    hidden, deleted = (each._replace(chain_edges=0) for each in (hidden, deleted))  # edges are renumbered
    for name, ours, theirs in zip(hidden._fields, hidden, deleted, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4, err_msg=name)


@given(st.integers(0, 9), st.integers(0, 19), st.integers(0, 5), st.integers(0, 40))
def test_decayed_counts_match_brute_force(seed, subject, relation, time):
    view = random_dataset(seed, protocol="forecast").view(1)
    found, past = evidence(view, np.array([[subject, relation, time]])), view.edges[view.edges[:, 3] < time]
    source, by, target, group = past[:, 0], past[:, 1], past[:, 2], view.groups.group

    def check(counted, chosen):
        expected = np.exp((past[chosen, 3, None] - time) / LIFETIMES).sum(axis=0)
        np.testing.assert_allclose(counted[:SCALES], expected, atol=1e-4)

    for slot, entity in enumerate(found.candidate[0][found.candidate[0] >= 0]):
        check(found.context[0, slot, ACTIVITY:], source == entity)
        check(found.context[0, slot, RELATION_ACTIVITY:], (target == entity) & (by == relation))
        if entity != subject:
            to_its_group = (source == subject) & (group[target] == group[entity]) & (target != entity)
            check(found.surroundings[0, slot, TO_ITS_GROUP:], to_its_group)
    for slot, seen, features in zip(found.link_place, found.link_relation, found.link_features, strict=True):
        check(features[REPEATS:], (source == subject) & (by == seen) & (target == found.candidate[0, slot]))


def test_a_query_finds_the_same_after_any_other():
    view = random_dataset().view(1)
    queries = as_queries(view.edges[::9])
    assert (evidence(view, queries).candidate == evidence(view, queries[::-1]).candidate[::-1]).all()


@pytest.fixture(scope="module")
def taught(demo):
    dataset = replace(demo, ends=demo.ends[-1:]).under("forecast")
    model = PathSum.create(PathSumSettings(window=demo.window, min_queries=30_000), torch.device("cpu"), seed=0)
    lesson = make_lesson(dataset, 0, demo.window, seed=0)
    model.grow(lesson.view)
    list(model.fit(lesson))
    return model, dataset


@torch.no_grad()
@pytest.mark.parametrize("planted", PLANTED, ids=lambda rule: rule.head)
def test_the_planted_rule_is_the_top_reason_and_removing_it_matters(taught, planted):
    model, dataset = taught
    view, examples = dataset.view(0), dataset.examples(0, TEST)
    body = [2 * dataset.relations.ids[name] + backwards for name, backwards in planted.body]
    explained = []
    for subject, relation, answer, time in examples[examples[:, 1] == 2 * dataset.relations.ids[planted.head]].tolist():
        query = Query(subject, relation, time)
        top = max(model.explain(view, query, [answer]), key=lambda path: path.probability, default=None)
        if top is None or [edge.relation for edge in top.edges[: len(body)]] != body:
            explained.append(False)
            continue
        without = view.edited([edge.fact for edge in top.edges])
        before, after = (model.score(each, np.array([query])).dense(0)[answer] for each in (view, without))
        explained.append(after < before / 2)
    assert np.mean(explained) > 0.75


def test_a_long_standing_partner_is_a_candidate_however_busy_the_subject_has_been_since():
    old = [[0, 1, 1, time] for time in range(40)]
    since = [[0, 0, 2 + number % 200, 40 + number // 10] for number in range(600)]
    names = [f"e{number}" for number in range(202)], ["calls", "visits"]
    dataset = assemble("hub", np.array(old + since), *names, Clock("step"), protocol="forecast", window=4)
    model = PathSum.create(PathSumSettings(window=4), torch.device("cpu"), seed=0)
    model.grow(view := dataset.view(0))
    with torch.no_grad():
        (path,) = model.explain(view, Query(0, 2 * dataset.relations.ids["calls"], 100), [1])
    assert len(path.edges) == 40
