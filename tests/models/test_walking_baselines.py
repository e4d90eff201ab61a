"""L-MBE and L-TGAP against plain loops, and every learner of walks against a planted rule."""

from collections import defaultdict
from itertools import product

import numpy as np
import pytest
import torch

from core.data.dataset import assemble
from core.data.splits import TEST, TRAIN
from core.graph.clock import Clock
from core.graph.facts import Query, as_queries
from core.models.baselines.mbe import infer_links
from core.models.baselines.tgap import most_attended
from core.models.walker.actions import FIRST_RELATION
from core.rules.rule import NO_STEP
from tests.models.test_contract import create, dense, fit
from tests.support import random_dataset


def planted():
    """Whoever trusts someone hires, the next day, the one whom that one has just praised. Each time the cast is new."""
    facts = []
    for time in range(120):
        a, b, c, d, e, f = range(6 * time, 6 * time + 6)
        facts += [[b, 0, c, time], [a, 1, b, time + 1], [a, 2, c, time + 2]]
        facts += [[a, 3, d, time + 1], [b, 3, e, time], [d, 0, f, time]]
    facts, names = np.array(facts), (list(map(str, range(720))), ["praises", "trusts", "hires", "greets"])
    split = np.where((facts[:, 1] == 2) & (facts[:, 3] >= 104), TEST, TRAIN).astype(np.int8)
    return assemble("planted", facts, *names, Clock("step"), protocol="completion", window=4, cuts=[100], split=split)


@pytest.mark.parametrize("name", ["walker", "l-mbe", "l-tgap"])
def test_a_planted_rule_is_learned_and_carried_to_new_entities(name):
    dataset = planted()
    model = fit(create(name, dimension=16, hops=2, epochs=4, batch=128, learning_rate=0.02), dataset, 1)
    view, examples = dataset.view(1), dataset.examples(1, TEST)
    examples = examples[examples[:, 1] % 2 == 0]
    assert np.mean(dense(model, view, as_queries(examples)).argmax(axis=1) == examples[:, 2]) >= 0.9
    subject, relation, answer, time = examples[0].tolist()
    with torch.no_grad():
        paths = model.explain(view, Query(subject, relation, time), [answer])
    top = max(paths, key=lambda path: path.probability)
    assert [dataset.relations[edge.fact.relation] for edge in top.edges] == ["trusts", "praises"]


def test_links_are_what_the_rules_infer_by_brute_force():
    edges = np.unique(np.random.default_rng(0).integers([12, 4, 12], size=(40, 3)), axis=0)
    rules, confidence = np.array([[4, 0, 1], [5, 2, NO_STEP], [4, 3, NO_STEP]]), np.array([0.9, 0.6, 0.4])
    expected = {}
    for (head, first, second), sure in zip(rules.tolist(), confidence, strict=True):
        for (x, r1, middle), (start, r2, y) in product(edges.tolist(), repeat=2):
            if r1 == first and (second == NO_STEP or (start, r2) == (middle, second)):
                expected.setdefault((x, head, middle if second == NO_STEP else y), sure)
    links, premises, sure = infer_links(edges, rules, confidence)
    assert dict(zip(map(tuple, links.tolist()), sure, strict=True)) == {
        link: sure for link, sure in expected.items() if link[0] != link[2]
    }
    assert (edges[premises[0], 0] == links[:, 0]).all() and (edges[premises[1], 2] == links[:, 2]).all()


def ruled():
    """Entity 0 reaches 2 through 1, and a sure rule makes that a link of relation 4."""
    facts, split = np.array([[0, 0, 1, 1], [1, 1, 2, 1], [3, 2, 0, 2]]), np.zeros(3, dtype=np.int8)
    view = assemble("w", facts, "abcd", "pqr", Clock("step"), protocol="completion", window=3, split=split).view(0)
    (model := create("l-mbe")).grow(view)
    model.rules, model.confidence, model.rule_support = torch.tensor([[4, 0, 2]]), torch.ones(1), torch.tensor([1e4])
    return model, view


@torch.no_grad()
def test_a_link_carries_messages_but_is_never_a_step_and_falls_with_its_facts():
    model, view = ruled()
    linked, paths = model.embed(view, model.context(view, 0)), model.explain(view, Query(0, 4, 2), [2])
    assert [[edge.target for edge in path.edges] for path in paths] == [[1, 2]]
    for fact in (0, 1):
        without = view.edited([view.edge(2 * fact).fact])
        hidden = model.embed(view, model.context(view, 0), torch.tensor([fact]))
        deleted = model.embed(without, model.context(without, 0))
        torch.testing.assert_close(hidden.entity[hidden.row], deleted.entity[deleted.row])
    model.confidence *= 0.1
    assert not torch.allclose(model.embed(view, model.context(view, 0)).entity[0], linked.entity[0])


def test_a_query_heeds_the_relations_of_its_rules():
    attention = ruled()[0].attention()[FIRST_RELATION:, FIRST_RELATION:]
    assert attention[4].tolist() == pytest.approx([1.2] * 4 + [0.2] * 2)
    assert attention[0].tolist() == pytest.approx([1.2] * 6)


def test_attention_is_added_up_by_entity_before_the_weightiest_are_chosen():
    entity, held, onward = most_attended(torch.tensor([[7, 3, 5, 3]]), torch.tensor([[0.35, 0.25, 0.15, 0.25]]), 2)
    assert (entity.tolist(), onward.tolist()) == ([[3, 7]], [[1, 0, -1, 0]])
    assert held[0].tolist() == pytest.approx([0.5, 0.35])


@torch.no_grad()
def test_attention_is_conserved_and_its_paths_add_up_to_it():
    view = random_dataset().view(1)
    (model := create("l-tgap", actions=3, nodes=2)).grow(view)
    for query in map(Query._make, as_queries(view.edges[-4:]).tolist()):
        entity, mass = (each[0].numpy() for each in model.ends(view, np.array([query])))
        assert mass.sum() == pytest.approx(1)
        others, shares = [each for each in range(view.entities) if each != query.subject], defaultdict(float)
        for path in model.explain(view, query, others):
            shares[path.answer] += path.probability
        assert [shares[each] for each in others] == pytest.approx(np.bincount(entity, mass, 20)[others], abs=1e-5)
