"""Probabilities that mean what they say, and answers that owe nothing to earlier questions."""

from dataclasses import replace

import numpy as np
import pytest

from core.data.dataset import assemble
from core.data.splits import TEST, TRAIN, VALID
from core.graph.clock import Clock
from core.graph.facts import Fact, Query
from core.models.answers import Scores
from core.models.calibration import Calibration
from core.models.registry import MODELS
from core.tasks.ranking.predictor import Predictor
from core.tasks.ranking.ranks import load_ranks
from core.tasks.ranking.teaching import load_model
from core.tasks.ranking.terms import condition_of
from tests.support import random_dataset, train

QUICK = {"epochs": 1, "dimension": 8, "min_updates": 0, "min_queries": 0, "beam": 20}


def quickly(dataset, model, out, **settings):
    fitting = {key: value for key, value in QUICK.items() if key in MODELS[model].settings.model_fields}
    return train(dataset, model, out, settings=fitting | settings)


def tally(run, snapshot):
    return load_model(run, snapshot, "cpu").calibration.tally


@pytest.mark.parametrize("truth", [lambda p: 0.5 * p, np.sqrt, lambda p: p], ids=["boastful", "shy", "honest"])
def test_calibration_finds_a_planted_hit_rate_and_keeps_order_and_sum(truth):
    random = np.random.default_rng(0)
    top = random.uniform(0.1, 0.95, 20_000)
    calibration = Calibration().learned(top, random.random(len(top)) < truth(top))
    for first in (0.2, 0.5, 0.9):
        rest = np.linspace(2, 1, 99)
        own = np.append(first, (1 - first) * rest / rest.sum())
        stated, scale = calibration.stated(own)
        assert stated[0] == pytest.approx(truth(first), abs=0.04)
        assert stated.sum() == pytest.approx(1) and (np.diff(stated) < 0).all() and (scale * own <= stated).all()


def test_the_first_answer_of_sparse_scores_is_stated_as_in_their_dense_form():
    random = np.random.default_rng(0)
    query, entity = random.integers(40, size=90), random.integers(12, size=90)
    scores = Scores.from_weights(query, entity, np.ones(90), random.random(45) * 3, random.random(12))
    calibration = Calibration().learned(top := random.random(900), random.random(900) < 0.3 + 0.3 * top)
    dense = [scores.dense(query) for query in range(45)]
    expected = [calibration.stated(each)[0].max() for each in dense]
    np.testing.assert_allclose(calibration.stated_top(scores, np.max(dense, axis=1)), expected)


def test_a_few_lucky_queries_do_not_make_a_model_sure():
    calibration = Calibration().learned(np.full(4, 0.3), np.ones(4, dtype=bool))
    assert calibration.stated(np.array([0.3, *[0.1] * 7]))[0][0] < 0.5


def test_calibration_owes_nothing_to_test_facts_and_outlasts_a_snapshot_without_validation(tmp_path):
    dataset = random_dataset()
    later = np.arange(len(dataset.facts)) >= dataset.ends[0]
    dataset = replace(dataset, split=np.where(later & (dataset.split == VALID), TRAIN, dataset.split).astype(np.int8))
    facts = dataset.facts.copy()
    facts[dataset.split == TEST, 2] //= 2
    run = quickly(dataset, "l-tlogic", tmp_path / "run")
    other = quickly(replace(dataset, facts=facts), "l-tlogic", tmp_path / "other")
    assert tally(run, 0)[0].sum() == len(dataset.examples(0, VALID))
    assert (tally(run, 0) == tally(other, 0)).all() and (tally(run, 0) == tally(run, 1)).all()


def test_the_half_life_outlasts_a_snapshot_without_validation(tmp_path):
    dataset = random_dataset()
    dataset = replace(dataset, split=np.where(dataset.split == VALID, TRAIN, dataset.split).astype(np.int8))
    assert load_model(quickly(dataset, "recurrency", tmp_path / "run"), 1, "cpu").half_life == 10


def test_the_record_counts_the_first_answers_that_a_user_would_have_been_told(tmp_path):
    predictor = Predictor(quickly(dataset := random_dataset(entities=8), "recurrency", tmp_path / "run"))
    told = []
    for snapshot in range(2):
        for subject, relation, _, time in dataset.examples(snapshot, TEST).tolist():
            prediction = predictor.predict(Query(subject, relation, time), 1, snapshot=snapshot)
            told.append(prediction.answers[0])
    record, stored = prediction.record, [load_ranks(predictor.run, i, i).top_probability for i in range(2)]
    np.testing.assert_allclose([answer.probability for answer in told], np.concatenate(stored), rtol=1e-5)
    alike = [answer.recorded for answer in told if record.low <= answer.probability < record.high]
    assert record.low <= told[-1].probability < record.high
    assert (record.queries, record.right) == (len(alike), sum(alike))
    document = prediction.to_json(dataset)
    assert f"({sum(alike)} of {len(alike)})" in document["record"]["words"] and document["condition"].startswith("If")


@pytest.mark.parametrize(
    ("unit", "words"),
    [
        ("day", "on 1970-01-06"),
        ("month", "in 1970-06"),
        ("year", "in 5"),
        ("hour", "in the hour from 1970-01-01T05:00"),
        ("second", "at 1970-01-01T00:00:05"),
        ("step", "at step 5"),
    ],
)
def test_the_condition_suits_the_clock(unit, words):
    facts = np.array([[0, 0, 1, 5]])
    dataset = assemble("two", facts, ["Canada", "Peru"], ["Visit"], Clock(unit), protocol="forecast", window=1)
    assert condition_of(dataset, Query(0, 0, 5)) == f"If Canada does this (“Visit”) {words}, to whom?"
    assert condition_of(dataset, Query(0, 1, 5)) == f"If someone does this (“Visit”) to Canada {words}, who?"


@pytest.mark.parametrize("model", ["walker", "l-titer", "l-tlogic"])
def test_a_walk_that_ends_where_it_began_counts_only_for_a_reflexive_relation(model, tmp_path):
    facts = random_dataset(relations=2, facts=300).facts
    reflexive = [[entity, 2, entity, time] for entity in range(5) for time in range(30)]
    facts = np.concatenate([facts[facts[:, 0] != facts[:, 2]], reflexive])
    names = [str(number) for number in range(20)], ["meets", "calls", "logs in"]
    dataset = assemble("loops", facts, *names, Clock("step"), protocol="forecast", window=4)
    predictor = Predictor(quickly(dataset, model, tmp_path / "run"))
    for subject in range(20):
        for time in (0, 20, 1000):
            query = predictor.query("meets", time, subject)
            answers = predictor.predict(query, 20).answers
            (itself,) = (answer for answer in answers if answer.entity == query.subject)
            assert not itself.paths
            assert itself.rank == answers[-1].rank or model == "l-tlogic"  # whose background is popularity
    for subject in range(5):
        query = predictor.query("logs in", 29, subject)
        assert predictor.predict(query, 1).answers[0].entity == query.subject


@pytest.mark.parametrize(
    ("model", "settings"),
    [*((name, {}) for name, entry in MODELS.items() if entry.dated), ("walker", {"displacement": False})],
)
def test_no_answer_depends_on_earlier_questions(model, settings, tmp_path):
    base = random_dataset()
    arrivals = [[20, time % 3, time % 7, time] for time in range(15, 30)]
    names = [*base.entities, "new"], base.relations
    facts = np.concatenate([base.facts, arrivals])
    dataset = assemble("grown", facts, *names, base.clock, protocol="completion", window=4, cuts=[15])
    run = quickly(dataset, model, tmp_path / "run", **settings)
    what_if = {"added": [Fact(20, 0, 9, 20)], "without": [Fact(*dataset.part(1, TRAIN)[-1].tolist())]}
    questions = [(Query(20, 0, 25), what_if), (Query(20, 0, 40), {}), (Query(20, 0, 25), {}), (Query(3, 1, 14), {})]
    questions.append((Query(3, 1, 14), {"added": [Fact(3, 0, 9, 22)]}))
    alone = [Predictor(run).predict(query, snapshot=0, **changes) for query, changes in questions]
    for order in (1, -1):
        predictor = Predictor(run)
        in_turn = [predictor.predict(query, snapshot=0, **changes) for query, changes in questions[::order]]
        assert in_turn == alone[::order]
