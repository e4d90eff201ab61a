import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from core.errors import ChronopathError
from core.evaluation.ranks import Exam, Metrics
from core.graph.facts import as_edges
from core.models.answers import Scores
from core.tasks.ranking.breakdown import NOVELTY, Breakdown, by_kind, calibration, novelty
from core.tasks.ranking.metrics import Transfer, mrr_interval
from core.tasks.ranking.teaching import final_exam
from tests.support import random_dataset

ENTITIES = 12


def tied_scorer(queries):
    """Sparse scores, full of ties between listed and unlisted entities, that depend on the query alone."""
    randoms = [np.random.default_rng(query) for query in queries.tolist()]
    entity = [random.permutation(ENTITIES)[: random.integers(ENTITIES + 1)] for random in randoms]
    probability = [random.integers(5, size=len(listed)) / 4 for random, listed in zip(randoms, entity, strict=True)]
    rest = np.array([random.integers(3) / 4 for random in randoms])
    offsets = np.cumsum([0, *map(len, entity)])
    return Scores(offsets, np.concatenate(entity), np.concatenate(probability), rest, np.arange(ENTITIES) % 3 + 1.0)


@given(st.integers(0, 99), st.integers(1, 50))
def test_ranks_match_pykeen(seed, batch):
    from pykeen.evaluation.ranks import Ranks
    from pykeen.metrics.ranking import HitsAtK, InverseHarmonicMeanRank

    dataset = random_dataset(seed, entities=ENTITIES, times=4, cuts=())
    examples, truth = dataset.examples(0, 2), as_edges(dataset.facts)
    dense = np.array([tied_scorer(example[None, [0, 1, 3]]).dense(0) for example in examples])
    for row, (subject, relation, answer, time) in zip(dense, examples, strict=True):
        others = truth[(truth[:, [0, 1, 3]] == (subject, relation, time)).all(axis=1), 2]
        row[others[others != answer]] = np.nan
    scores = torch.from_numpy(dense)
    expected = Ranks.from_scores(scores.gather(1, torch.from_numpy(examples[:, [2]])), scores).realistic.numpy()

    ranks = final_exam(dataset, 0).take(tied_scorer, batch).rank
    assert ranks.tolist() == expected.tolist()
    assert Metrics.of(ranks).mrr == pytest.approx(InverseHarmonicMeanRank()(expected))
    assert Metrics.of(ranks).hits3 == pytest.approx(HitsAtK(3)(expected))


def constant(value):
    return lambda queries: Scores.from_dense(np.full((len(queries), 9), value))


def test_a_constant_scorer_gets_the_mean_rank_and_only_same_time_answers_are_filtered():
    truth = np.array([[0, 0, 1, 5], [0, 0, 2, 5], [0, 0, 3, 4]])
    assert Exam(as_edges(truth[:1]), truth).take(constant(0.1), 8).rank.tolist() == [4.5, 5.0]


def test_nan_is_an_error():
    truth = np.array([[0, 0, 1, 5]])
    with pytest.raises(ChronopathError, match="not numbers"):
        Exam(as_edges(truth), truth).take(constant(np.nan), 8)


def test_transfer_worked_by_hand():
    mrr = {(0, 0): 0.5, (0, 1): 0.2, (1, 0): 0.4, (1, 1): 0.6, (1, 2): 0.3, (2, 0): 0.3, (2, 1): 0.7, (2, 2): 0.8}
    transfer = Transfer({(i, j): Metrics(value, 0, 0, 0, 10 * (j + 1)) for (i, j), value in mrr.items()}, 3)
    assert transfer.fwt() == pytest.approx(0.25)
    assert transfer.bwt() == pytest.approx((-0.2 + 0.1) / 2)
    assert transfer.matrix()[0] == [0.5, 0.2, None]
    assert transfer.headline("forecast").mrr == pytest.approx((0.5 + 0.6 + 0.8) / 3)
    assert transfer.headline("completion").mrr == pytest.approx((0.5 + (4 + 12) / 30 + (3 + 14 + 24) / 60) / 3)
    assert [transfer.fwt(last) for last in range(3)] == [None, 0.2, 0.25]
    assert [transfer.bwt(last) for last in range(2)] == [None, pytest.approx(-0.1)]


def test_a_model_whose_snapshot_has_no_test_set_is_still_the_last():
    cells = {(0, 0): Metrics(0.5, 0, 0, 0, 10), (1, 0): Metrics(0.4, 0, 0, 0, 10), (1, 1): Metrics(0.7, 0, 0, 0, 20)}
    assert (Transfer(cells, 3).bwt(), Transfer(cells, 3).missing()) == (None, [(2, 0), (2, 1)])
    filled = Transfer(cells | {(2, 0): Metrics(0.1, 0, 0, 0, 10), (2, 1): Metrics(0.4, 0, 0, 0, 20)}, 3)
    assert filled.bwt() == pytest.approx((-0.4 - 0.3) / 2)
    assert filled.headline("completion").mrr == pytest.approx((0.5 + 0.6 + 0.3) / 3)
    assert filled.headline("forecast").mrr == pytest.approx(0.6)
    del cells[1, 0]
    assert Transfer(cells, 2).headline("completion") == cells[0, 0]


@pytest.mark.parametrize("protocol", ["completion", "forecast"])
def test_novelty_matches_brute_force(protocol):
    dataset = random_dataset(facts=150, entities=30, protocol=protocol, cuts=())
    view, examples = dataset.view(0), as_edges(dataset.facts)[dataset.split.repeat(2) != 0]
    for (subject, relation, answer, time), kind in zip(examples.tolist(), novelty(view, examples), strict=True):
        seen = {tuple(edge[:3]) for edge in view.edges.tolist() if edge[3] < time + view.same_time}
        cases = [
            (subject, relation, answer) in seen,
            any((edge[0], edge[2]) == (subject, answer) for edge in seen),
            {subject, answer} <= {edge[0] for edge in seen},
            True,
        ]
        assert NOVELTY[kind] == NOVELTY[cases.index(True)]


def test_the_bootstrap_interval_is_about_two_standard_errors():
    ranks = np.random.default_rng(0).integers(1, 20, 5000).astype(float)
    low, high = mrr_interval(ranks, np.arange(5000))
    assert (high - low) / 2 == pytest.approx(1.96 * np.std(1 / ranks) / np.sqrt(5000), rel=0.1)


def test_the_bootstrap_counts_a_facts_two_directions_once():
    ranks = np.random.default_rng(0).integers(1, 20, 2500).astype(float)
    (both,) = by_kind(ranks.repeat(2), ranks.repeat(2), np.zeros(5000, dtype=np.int64), ["all"])
    one, _ = by_kind(ranks.repeat(2), ranks.repeat(2), np.arange(5000) % 2, ["object", "subject"])
    for low, high in (both.interval, one.interval):
        assert (high - low) / 2 == pytest.approx(1.96 * np.std(1 / ranks) / np.sqrt(2500), rel=0.1)


def test_calibration_worked_by_hand():
    rows = calibration(np.array([0.12, 0.18, 1.0]), np.array([True, False, True]))
    assert [row._asdict() for row in rows] == [
        {"stated": pytest.approx(0.15), "observed": 0.5, "queries": 2},
        {"stated": 1.0, "observed": 1.0, "queries": 1},
    ]
    assert Breakdown(None, {}, rows).calibration_error == pytest.approx(0.35 * 2 / 3)
