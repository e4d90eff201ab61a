"""What every temporal model must do. The example in the docs is held to it too."""

import re
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
import torch

from core.data.dataset import assemble
from core.data.splits import TEST, TRAIN
from core.evaluation.ranks import Metrics
from core.graph.clock import Clock
from core.graph.facts import Query, as_queries
from core.models.registry import MODELS
from core.storage import ROOT
from core.tasks.ranking.teaching import final_exam, make_lesson, rank_answers
from tests.support import random_dataset

CPU = torch.device("cpu")
QUICK = {"epochs": 1, "dimension": 8, "min_updates": 0, "min_queries": 0, "beam": 20, "actions": 10, "candidates": 12}
VARIANTS = {
    "walker-deep": ("walker", {"layers": 2, "pooling": "printed", "hops": 4}),
    "walker-ablated": ("walker", {"displacement": False, "message_passing": False, "rule_reward": False}),
    "pathsum-plain": ("pathsum", {"groups": False, "chains": 0}),
}
NAMES = [*(name for name, entry in MODELS.items() if entry.dated), *VARIANTS, "example"]
every_model = pytest.mark.parametrize("name", NAMES)
both_protocols = pytest.mark.parametrize("protocol", ["completion", "forecast"])


@cache
def documented_example():
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/new-model.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    module = {"__name__": "core.models.example", "__package__": "core.models"}
    exec(code, module)
    return module["Familiar"], module["FamiliarSettings"]


def create(name, device=CPU, **changes):
    name, variant = VARIANTS.get(name, (name, {}))
    model, settings = documented_example() if name == "example" else (MODELS[name].model, MODELS[name].settings)
    return model.create(settings.resolve("default", variant, QUICK | {"window": 4} | changes), device, seed=1)


def fit(model, dataset, snapshots=None):
    for snapshot in range(snapshots or dataset.snapshots):
        lesson = make_lesson(dataset, snapshot, model.settings.window, seed=1)
        model.grow(lesson.view)
        assert list(model.fit(lesson))[-1].done == 1
    return model


@cache
def trained(name, protocol):
    dataset = random_dataset(protocol=protocol)
    return fit(create(name), dataset), dataset


def dense(model, view, queries):
    model.grow(view)
    with torch.no_grad():
        scores = model.score(view, queries)
    return np.array([scores.dense(query) for query in range(len(queries))])


def asked(dataset):
    return as_queries(dataset.examples(1, TEST))


def assert_same(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-6)


@every_model
@both_protocols
def test_probabilities_add_up_to_one_whatever_else_is_in_the_batch(name, protocol):
    model, dataset = trained(name, protocol)
    view, queries = dataset.view(1), asked(dataset)
    together = dense(model, view, queries)
    assert together.shape == (len(queries), view.entities)
    assert (together >= 0).all()
    np.testing.assert_allclose(together.sum(axis=1), 1)
    assert_same(np.concatenate([dense(model, view, queries[[row]]) for row in range(8)]), together[:8])


@every_model
@both_protocols
def test_paths_are_visible_facts_and_hold_no_more_than_the_probability(name, protocol):
    model, dataset = trained(name, protocol)
    view, found = dataset.view(1), 0
    model.grow(view)
    for query in map(Query._make, asked(dataset)[:10].tolist()):
        with torch.no_grad():
            paths = model.explain(view, query, list(range(view.entities)))
        shares = np.bincount([p.answer for p in paths], [p.probability for p in paths], view.entities) if paths else 0
        assert (shares <= dense(model, view, np.array([query]))[0] + 1e-6).all()
        for path in paths:
            found += 1
            assert all(view.row_of(edge.fact) is not None for edge in path.edges)
            assert all(edge.time < query.time + view.same_time for edge in path.edges)
            if path.kind == "chain":
                assert [edge.source for edge in path.edges] + [path.answer] == [query.subject] + [
                    e.target for e in path.edges
                ]
            if path.kind == "link":
                assert {(edge.source, edge.target) for edge in path.edges} == {(query.subject, path.answer)}
            if not name.startswith(("pathsum", "l-tgap")):  # their chains may be in either order
                assert all(later.time >= earlier.time for later, earlier in pairwise(path.edges))
    assert bool(found) == model.has_paths


@every_model
def test_a_forecast_is_unchanged_by_deleting_its_future(name):
    model, dataset = trained(name, "forecast")
    view = dataset.view(1)
    for time in (0, 7, 16, 29):
        queries = np.array([[subject, subject % 6, time] for subject in range(view.entities)])
        past = replace(view, facts=view.facts[view.facts[:, 3] < time])
        assert_same(dense(model, past, queries), dense(model, view, queries))


@every_model
def test_facts_mirrored_on_the_same_day_give_a_forecast_nothing(name):
    random = np.random.default_rng(0)
    facts = np.unique(random.integers([50, 1, 50, 40], size=(1500, 4)), axis=0)
    facts = np.concatenate([facts, facts[:, [2, 1, 0, 3]] + [0, 1, 0, 0]])
    entities = [f"role {i % 5} (group {i // 5})" for i in range(50)]
    dataset = assemble("mirror", facts, entities, ["visits", "hosts"], Clock("step"), protocol="forecast", window=4)
    ranks = rank_answers(fit(create(name, epochs=2), dataset), dataset.view(0), final_exam(dataset, 0)).rank
    assert Metrics.of(ranks).mrr < np.mean(1 / np.arange(1, 51)) + 0.03


@every_model
def test_held_out_facts_change_no_score(name):
    model, dataset = trained(name, "completion")
    facts, held_out = dataset.facts.copy(), dataset.split != TRAIN
    facts[held_out, 2] = facts[held_out, 2] // 2
    other = replace(dataset, facts=facts)
    assert (
        dense(fit(create(name), other), other.view(1), asked(dataset)) == dense(model, dataset.view(1), asked(dataset))
    ).all()


@every_model
def test_a_stored_state_scores_the_same(name):
    model, dataset = trained(name, "completion")
    (copy := create(name)).load_state(model.state())
    assert (dense(copy, dataset.view(1), asked(dataset)) == dense(model, dataset.view(1), asked(dataset))).all()


@every_model
@both_protocols
def test_a_frozen_model_grows_to_new_entities_and_relations(name, protocol):
    base = random_dataset()
    facts = np.concatenate([base.facts, [[20, 3, 1, 20], [21, 3, 20, 21], [2, 3, 21, 22]]])
    names = [*base.entities, "new (group 0)", "newer"], [*base.relations, "new"]
    dataset = assemble("grown", facts, *names, base.clock, protocol=protocol, window=4, cuts=[15])
    model = fit(create(name), dataset, snapshots=1)
    scores = dense(model, dataset.view(1), np.array([[20, 6, 25], [21, 7, 15], [0, 7, 10**6]]))
    assert scores.shape == (3, 22)
    np.testing.assert_allclose(scores.sum(axis=1), 1)


@every_model
def test_no_tensor_is_made_on_the_default_device(name):
    """A tensor made without the model's device would land on `meta` here, and on the CPU beside a GPU."""
    expected, dataset = trained(name, "completion")
    view, queries = dataset.view(1), asked(dataset)
    with torch.device("meta"):
        model = fit(create(name), dataset)
        scores = dense(model, view, queries)
        with torch.no_grad():
            model.explain(view, Query(*queries[0].tolist()), [0, 1])
            model.search_steps(view, Query(*queries[0].tolist()))
    assert (scores == dense(expected, view, queries)).all()


@every_model
@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_a_gpu_trains_and_agrees_with_the_cpu(name):
    dataset = random_dataset()
    model = fit(create(name, torch.device("cuda"), beam=1000, hops=2), dataset)
    (copy := create(name, beam=1000, hops=2)).load_state(model.state())
    view, queries = dataset.view(1), asked(dataset)
    np.testing.assert_allclose(dense(model, view, queries), dense(copy, view, queries), atol=1e-3)
