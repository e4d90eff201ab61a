"""The tests that a run on a graph without dates takes, and the record of what it says is missing."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from core.data.splits import TEST, TRAIN, VALID
from core.data.undated import static_dataset
from core.evaluation.pairs import Pairs
from core.evaluation.ranks import Exam
from core.graph.facts import as_edges
from core.models.answers import Scores
from core.report.comparison import comparisons, means_table, share_a_test
from core.rules.census import Census
from core.runs.run import Run
from core.tasks.ranking.gaps import gaps_in
from core.tasks.ranking.missing import Missing
from core.tasks.ranking.predictor import Predictor
from core.tasks.ranking.probabilities import probabilities
from core.tasks.ranking.ranks import load_ranks
from tests.pages.runs import QUICK_UNDATED
from tests.ranking.test_ranks import ENTITIES, tied_scorer
from tests.rules.test_counting import brute_force
from tests.support import results, train


@pytest.fixture(scope="module")
def benchmark(trained, tmp_path_factory):
    """The same facts as a benchmark, whose queries see the training facts alone."""
    dataset = replace(trained("people").dataset, origin={})
    return train(dataset, None, tmp_path_factory.mktemp("benchmark"), settings=QUICK_UNDATED)


def graph(triples):
    triples = np.unique(triples, axis=0)
    names = list(map(str, range(triples.max() + 1)))
    return static_dataset("graph", triples, names, names, np.zeros(len(triples), dtype=np.int8))


def test_a_runs_ranks_are_pykeens_with_every_split_filtered(benchmark):
    from pykeen.evaluation.ranks import Ranks

    dataset, (_, score) = benchmark.dataset, Predictor(benchmark).scorer(final=False)
    examples, truth = dataset.examples(0, TEST), as_edges(dataset.facts)
    scores = score(examples[:, [0, 1, 3]])
    dense = np.array([scores.dense(row) for row in range(len(examples))])
    for row, (subject, relation, answer, _) in zip(dense, examples, strict=True):
        others = truth[(truth[:, 0] == subject) & (truth[:, 1] == relation), 2]
        row[others[others != answer]] = np.nan
    table = torch.from_numpy(dense)
    expected = Ranks.from_scores(table.gather(1, torch.from_numpy(examples[:, [2]])), table).realistic.numpy()
    assert np.mean(load_ranks(benchmark, 0, 0).rank == expected) > 0.99  # rounding differs with the batch
    figures = results(benchmark)
    assert figures["mrr"] == pytest.approx(np.mean(1 / expected), abs=0.005)
    assert figures["mrr"] > figures["recurrency"]["mrr"] + 0.2 and figures["baseline_name"] == "commonest answers"


def test_a_hub_with_thousands_of_answers_is_ranked_exactly():
    random = np.random.default_rng(0)
    scores, true = random.integers(500, size=20_000) / 500, random.permutation(20_000)[:8000]
    facts = np.column_stack([0 * true, 0 * true, true, 0 * true])
    ranks = Exam(facts[:4000], facts).take(lambda _: Scores.from_dense(scores[None]), 1).rank
    rivals = np.sort(np.delete(scores, true))
    below = sum(np.searchsorted(rivals, scores[true[:4000]], side) for side in ("left", "right")) / 2
    assert ranks.tolist() == (1 + len(rivals) - below).tolist()


def test_given_answers_get_their_listed_or_their_shared_probability():
    edges = np.random.default_rng(0).integers((40, 30, ENTITIES, 1), size=(1500, 4))
    expected = [tied_scorer(edge[None, [0, 1, 3]]).dense(0)[edge[2]] for edge in edges]
    assert probabilities(tied_scorer, edges).tolist() == expected


def test_it_takes_the_path_finders_fact_test_and_stands_beside_them_on_their_tasks(benchmark, tmp_path):
    figures, dataset = results(benchmark), benchmark.dataset
    own = {task["task"]: task for task in figures["tasks"]}
    assert figures["fact_map"] == pytest.approx(np.mean([task["fact_map"] for task in own.values()]))
    assert own["plays"]["fact_map"] > 0.8 and own["plays"]["test_pairs"] == len(
        Pairs.of(dataset, own["plays"]["relation"]).true
    )
    finder = train(dataset, "breadth-first", tmp_path / "finder", settings={"tasks": "plays", "rounds": 1})
    assert results(finder)["chance"]["fact_map"] == pytest.approx(own["plays"]["chance"])
    beside, alone = comparisons([finder, Run(benchmark.folder)])
    assert share_a_test(finder, benchmark) and (len(beside.groups), len(alone.groups)) == (2, 1)
    assert means_table(beside)["fact_map"][1] == f"{own['plays']['fact_map']:.3f}"


def test_the_record_of_missing_facts_is_that_of_the_list_itself(benchmark, monkeypatch):
    monkeypatch.setattr("core.tasks.ranking.missing._FIRST", 20)
    missing, dataset = Missing(Predictor(benchmark)), benchmark.dataset
    split = dict(zip(map(tuple, dataset.facts.tolist()), dataset.split.tolist(), strict=True))
    parts = [split.get(each.fact) for each in missing.suggest(60)]
    tested = [part for part in parts if part != VALID][: missing.trial.first]
    assert TRAIN not in parts and (len(tested), tested.count(TEST)) == missing.trial[:2]


def test_nobody_needs_a_second_birthplace_and_whoever_is_like_those_with_one_needs_a_first():
    born = [(person, 0, 200 + person % 5) for person in range(1, 100)]
    speaks = [(person, 1, 210 + language) for person in range(100) for language in range(1 + person % 3)]
    dataset = graph([*born, *speaks, *((300 + film, 2, 220) for film in range(50))])
    lacking, ids = gaps_in(dataset.view(0), np.full(3, 0.1)).lacking, dataset.entities.ids
    birthplace, language = (2 * dataset.relations.ids[name] for name in "01")
    assert lacking[ids["0"], birthplace] > 0.9 and lacking[ids["1"], birthplace] < 0.01
    assert lacking[ids["300"], birthplace] == 0 and lacking[ids["3"], language] > 0.1


@settings(max_examples=20)
@given(st.integers(0, 99), st.integers(0, 3), st.lists(st.integers(0, 3), min_size=1, max_size=5))
def test_long_rules_are_counted_exactly_among_more_entities_than_one_word_has_bits(seed, head, body):
    random = np.random.default_rng(seed)
    subject = random.integers(150, size=260)
    dataset = graph(np.column_stack([subject, np.arange(260) % 2, (subject + random.integers(3, size=260)) % 150]))
    expected, rule = brute_force(dataset.view(0), 0, head, body), Census(dataset.view(0), 0).rule(head, tuple(body))
    assert (rule.support, rule.body_support, rule.estimated) == (sum(expected.values()), len(expected), False)
