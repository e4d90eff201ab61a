from collections import Counter

import numpy as np
import pytest

from core.data.catalogue import CATALOGUE
from core.data.splits import TEST, TRAIN, VALID
from core.graph.facts import Fact
from core.tasks.ranking.prediction import named_fact
from tests.support import command_json


def test_icews14_lifelong_is_the_papers_table_1(benchmark_data):
    benchmark_data("icews14-lifelong")
    snapshots = command_json("stats", "icews14-lifelong")["snapshots"]
    assert [each["entities"] for each in snapshots] == [3609, 4333, 5075, 5803, 6533, 7128]
    assert [each["facts"] for each in snapshots] == [19690, 9282, 11328, 14937, 17531, 17962]
    assert [each["timestamps"] for each in snapshots] == [83, 39, 45, 62, 67, 69]


@pytest.mark.parametrize(
    ("name", "sizes", "first", "last"),
    [
        ("icews14", [74845, 8514, 7371], "2014-01-01", "2014-12-31"),
        ("icews18", [373018, 45995, 49545], "2018-01-01", "2018-10-31"),
        ("icews05-15", [368868, 46302, 46159], "2005-01-01", "2015-12-31"),
        ("yago", [161540, 19523, 20026], 1830, 2018),
        ("college-msg", [26939, 3491, 3428], "2004-04-15", "2004-10-26"),
    ],
)
def test_standard_sets_keep_their_split_and_get_real_dates(benchmark_data, name, sizes, first, last):
    dataset = benchmark_data(name)
    assert np.bincount(dataset.split).tolist() == sizes
    assert (dataset.stats()["first"], dataset.stats()["last"]) == (first, last)
    assert not any("_" in entity for entity in dataset.entities)
    assert len(set(dataset.entities)) == len(dataset.entities)


@pytest.mark.parametrize(
    ("name", "entities", "facts"), [("icews05-15-lifelong", 1573, 79965), ("icews18-lifelong", 2311, 70053)]
)
def test_reconstructions(benchmark_data, name, entities, facts):
    stats = benchmark_data(name).stats()
    assert (stats["entities"], stats["facts"]) == (entities, facts)


def test_names_and_dates_agree_with_an_independent_copy(benchmark_data):
    dataset = benchmark_data("icews14")
    copy = CATALOGUE["icews14"].source.folder / "icews_2014_test.txt"
    if not copy.exists():
        pytest.skip("the named copy of ICEWS14 is not among the downloads")
    ours = {tuple(named_fact(dataset, Fact(*row))) for row in dataset.facts.tolist()}
    theirs = [tuple(line.split("\t")) for line in copy.read_text(encoding="utf-8").splitlines()]
    assert np.mean([fact in ours for fact in theirs]) > 0.995


def test_completion_splits_three_one_one_by_its_own_seed(demo):
    for snapshot in range(demo.snapshots):
        sizes = Counter(demo.split[demo.rows(snapshot)].tolist())
        assert sizes[VALID] == sizes[TEST] == sizes.total() // 5
    assert (demo.under(None, split_seed=1).split != demo.split).any()


def test_forecast_splits_by_time(demo):
    dataset = demo.under("forecast")
    for snapshot in range(dataset.snapshots):
        train, valid, test = (dataset.part(snapshot, part)[:, 3] for part in (TRAIN, VALID, TEST))
        assert train.max() < valid.min() <= valid.max() < test.min()


def test_entities_keep_arriving_in_the_demo(demo):
    assert (np.diff([demo.entity_count(snapshot) for snapshot in range(demo.snapshots)]) > 0).all()
