"""`pathsum` without dates, against brute force, planted rules and chance."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
import torch

from core.data.splits import TEST, TRAIN, VALID
from core.data.undated import static_dataset
from core.graph.facts import Query, as_edges, as_queries
from core.models.pathsum.undated import UndatedPathSumSettings
from core.models.pathsum.undated.folds import likeness
from core.models.pathsum.undated.graph import ANY, targets, whole_graph
from core.models.pathsum.undated.mining import mine_bodies
from core.models.pathsum.undated.model import UndatedPathSum
from core.models.pathsum.undated.sources import Workspace, step
from core.tasks.ranking.teaching import final_exam, make_lesson, rank_answers

QUICK = {"min_queries": 2000, "candidates": 16, "dimension": 16, "rules": 12}
PEOPLE, TOWNS, LANDS, CLUBS = 240, 30, 6, 24
BORN, LIES_IN, CITIZEN, MEMBER, PLAYS = range(5)


def graph(triples, split=None):
    triples = np.asarray(triples)
    names = list(map(str, range(triples.max() + 1)))
    return static_dataset("graph", triples, names, names, split)


def random_triples(seed, entities=40, relations=3, size=300):
    return np.unique(np.random.default_rng(seed).integers((entities, relations, entities), size=(size, 3)), axis=0)


@cache
def world():
    """People are citizens of the land of their town, and play what their club plays, which no fact says."""
    random, person = np.random.default_rng(0), np.arange(PEOPLE)
    town, club = random.integers(TOWNS, size=PEOPLE), random.integers(CLUBS, size=PEOPLE)
    columns = [
        (person, BORN, 300 + town),
        (300 + np.arange(TOWNS), LIES_IN, 400 + np.arange(TOWNS) % LANDS),
        (person, CITIZEN, 400 + town % LANDS),
        (person, MEMBER, 500 + club),
        (person, PLAYS, 600 + club // 2),
    ]
    triples = np.concatenate([np.column_stack(np.broadcast_arrays(*each)) for each in columns])
    split = random.choice(3, len(triples), p=(0.7, 0.1, 0.2)) * np.isin(triples[:, 1], (CITIZEN, PLAYS))
    return triples, split.astype(np.int8)


@torch.enable_grad()
def fit(dataset, seed=0, device="cpu", watch=None, **changes):
    model = UndatedPathSum.create(UndatedPathSumSettings(**QUICK | changes), torch.device(device), seed)
    lesson = make_lesson(dataset, 0, 0, seed)
    model.grow(lesson.view)
    if watch:
        prepare = model._prepare
        model._prepare = lambda batch: watch(batch) or prepare(batch)
    assert list(model.fit(lesson))[-1].done == 1
    return model


@cache
def trained():
    dataset = graph(*world())
    return fit(dataset), dataset


def reciprocal_ranks(model, dataset):
    return 1 / rank_answers(model, dataset.view(0), final_exam(dataset, 0)).rank


@torch.no_grad()
def dense(model, view, queries):
    scores = model.score(view, queries)
    return np.array([scores.dense(row) for row in range(len(queries))])


@pytest.mark.parametrize("seed", range(3))
def test_a_step_is_a_random_walks(seed):
    view = graph(random_triples(seed, relations=20)).whole_view(0)  # more than one word of the directory
    index, random = whole_graph(view), np.random.default_rng(seed)
    adjacent = np.zeros((2 * view.relations, view.entities, view.entities))
    adjacent[view.edges[:, 1], view.edges[:, 0], view.edges[:, 2]] = 1
    work = Workspace.empty(index, 1, 1024)
    for subject, relation, _, _ in view.edges[::20].tolist():
        assert targets(index, subject, relation).tolist() == np.flatnonzero(adjacent[relation, subject]).tolist()
        work.front[0, 0], chance = subject, np.eye(view.entities)[subject]
        for hop, along in enumerate([relation, ANY, int(random.integers(len(adjacent)))]):
            step(index, work, hop, along)
            edges = adjacent.sum(axis=0) if along == ANY else adjacent[along]
            chance = chance @ (edges / edges.sum(axis=1, keepdims=True).clip(1))
            chance[subject], width = 0, work.width[hop + 1]
            found = np.bincount(work.front[hop + 1, :width], work.carried[hop + 1, :width, 0], view.entities)
            np.testing.assert_allclose(found, chance, atol=1e-6)


@pytest.mark.parametrize("hops", range(1, 6))
def test_a_planted_body_is_mined_from_both_ends(hops):
    line = [(hop, hop + 1, hop + 1) if hop % 2 else (hop + 1, hop + 1, hop) for hop in range(hops)]
    leaves = [(0, 7, 8), (0, 7, 9)], [(hops, 7, 8), (hops, 7, 9)]  # either end may be the busier
    triples = [(10 * n + s, r, 10 * n + o) for n in range(6) for s, r, o in [(0, 0, hops), *line, *leaves[n % 2]]]
    view = graph(triples).whole_view(0)
    body = [2 * (hop + 1) + (hop % 2 == 0) for hop in range(hops)]
    there, back = mine_bodies(whole_graph(view), view.facts[view.facts[:, 1] == 0], 2)
    assert there.tolist() == [body + [-1] * (5 - hops), [-1] * 5]
    assert back[0, :hops].tolist() == [each ^ 1 for each in body[::-1]]


@torch.no_grad()
def test_planted_patterns_are_learned_and_a_citizen_is_explained_by_a_birthplace():
    model, dataset = trained()
    assert reciprocal_ranks(model, dataset)[::2].mean() > 0.95
    citizen, town = dataset.relations.ids[str(CITIZEN)], {BORN, LIES_IN}
    for subject, _, answer, _ in [fact for fact in dataset.part(0, TEST).tolist() if fact[1] == citizen][:5]:
        paths = model.explain(dataset.view(0), Query(subject, 2 * citizen, 0), [answer])
        best = max(paths, key=lambda path: path.probability)
        assert int(dataset.relations[best.edges[0].relation // 2]) in town


@torch.no_grad()
def test_every_cited_fact_and_count_is_true_and_shares_add_up():
    model, dataset = trained()
    view, kinds = dataset.view(0), set()
    holds = {tuple(edge[:3]) for edge in view.edges.tolist()}
    for subject, relation, _ in as_queries(view.edges[::53]).tolist():
        query = Query(subject, relation, 0)
        weighed = model._weigh(model._gatherer(view), np.array([query]))
        probability, candidates = weighed.scores.dense(0), weighed.evidence.candidate[0]
        known = {o for s, r, o in holds if (s, r) == (subject, relation)}
        assert probability.sum() == pytest.approx(1) and set(np.flatnonzero(probability == 0)) == known
        paths = model.explain(view, query, candidates[:4].tolist())
        for slot, answer in enumerate(candidates[:4]):
            shares = sum(path.probability for path in paths if path.answer == answer)
            background = float(weighed.weights.background[0, slot]) / weighed.z[0]
            assert answer < 0 or shares + background == pytest.approx(probability[answer])
        for path in paths:
            kinds.add(path.kind)
            edges = [tuple(edge[:3]) for edge in path.edges[:]]
            assert set(edges) <= holds
            if path.kind in ("link", "chain"):
                assert (edges[0][0], edges[-1][2]) == (subject, path.answer)
                assert all(one[2] == two[0] for one, two in pairwise(edges))
                continue
            owner, *trait = edges[0]
            bearers = {s for s, *rest in holds if rest == trait}
            if path.kind == "like_subject":
                could = {s for s, r, _ in holds if r == relation} & bearers - {subject}
                assert owner == subject and set(edges[2::2]) == {(s, relation, path.answer) for s in could} & holds
            else:
                could = known
                assert owner == path.answer and set(edges[2::2]) == {(subject, relation, o) for o in known & bearers}
            assert path.among == len(could) and len(edges) > 1
    assert kinds >= {"chain", "like_subject", "like_answers"}


def test_no_query_affects_another_and_a_checkpoint_is_whole():
    model, dataset = trained()
    view, queries = dataset.view(0), as_queries(dataset.examples(0, TEST)[:12])
    copy = UndatedPathSum.create(model.settings, torch.device("cpu"), seed=9)
    copy.load_state(model.state())
    alone = np.concatenate([dense(copy, view, query[None]) for query in queries])
    np.testing.assert_allclose(dense(model, view, queries), alone, atol=1e-5)


def test_a_random_graph_scores_chance_and_no_training_query_sees_its_own_fact():
    dataset, asked = graph(random_triples(0, entities=100, size=1500)), []

    def watch(batch):
        queries, offsets, answers = batch.questions
        for (subject, relation, _), own in zip(queries.tolist(), np.split(answers, offsets[1:-1]), strict=True):
            assert not np.isin(own, targets(batch.gatherer.graph, subject, relation)).any()
            assert all(subject not in targets(batch.gatherer.graph, answer, relation ^ 1) for answer in own)
            asked.append(len(own))
        assert len(batch.gatherer.graph.target) + len(answers) == 2 * len(dataset.part(0, TRAIN))

    score = reciprocal_ranks(fit(dataset, watch=watch), dataset).mean()
    assert asked and score == pytest.approx(np.mean(1 / np.arange(1, 96)), abs=0.02)


def test_changing_the_test_facts_changes_no_weight():
    model, dataset = trained()
    facts = dataset.facts.copy()
    facts[dataset.split == TEST, 2] = np.random.default_rng(0).integers(PEOPLE, size=len(dataset.part(0, TEST)))
    other = fit(replace(dataset, facts=facts)).state()
    assert all(np.array_equal(other[name], value) for name, value in model.state().items())


def test_renaming_and_shuffling_move_the_score_no_more_than_a_seed_does():
    (model, dataset), (triples, split), random = trained(), world(), np.random.default_rng(1)
    rows, names = random.permutation(len(triples)), random.permutation(triples.max() + 1)
    renamed = graph(np.column_stack([names[triples[:, 0]], triples[:, 1], names[triples[:, 2]]])[rows], split[rows])
    first, second, moved = (
        reciprocal_ranks(*each).mean()
        for each in ((model, dataset), (fit(dataset, 1), dataset), (fit(renamed), renamed))
    )
    assert abs(moved - (first + second) / 2) <= abs(first - second) + 0.02


def test_training_follows_the_validation_set_only_where_that_clearly_differs():
    dataset = graph(random_triples(0, entities=60, size=3000))
    facts, held_out = dataset.part(0, TRAIN), dataset.part(0, VALID)
    assert (likeness(facts, held_out) == 1).all() and (likeness(facts, held_out[:0]) == 1).all()

    joined = np.zeros((60, 60), dtype=np.int64)
    np.add.at(joined, tuple(as_edges(facts)[:, [0, 2]].T), 1)
    weight = likeness(facts, held_out[joined[held_out[:, 0], held_out[:, 2]] == 0])
    apart = facts[:, 0] != facts[:, 2]
    assert ((weight == 0) == (joined[facts[:, 0], facts[:, 2]] > 1))[apart].all()

    weight = likeness(facts, held_out[held_out[:, 1] == 0])
    assert weight[facts[:, 1] == 0].min() > 5 * weight[facts[:, 1] > 0].max() > 0


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_a_gpu_trains_and_agrees_with_the_cpu():
    dataset = graph(*world())
    model, view, queries = fit(dataset, device="cuda"), dataset.view(0), as_queries(dataset.examples(0, TEST))
    (copy := UndatedPathSum.create(model.settings, torch.device("cpu"), seed=0)).load_state(model.state())
    np.testing.assert_allclose(dense(model, view, queries), dense(copy, view, queries), atol=1e-3)
