"""A trained run, asked through the Predictor and the command line."""

import numpy as np
import pytest

from core.data.splits import TEST
from core.errors import ChronopathError
from core.graph.facts import Query
from core.report.history import history
from core.report.pictures.page import explanation_page
from core.tasks.ranking.predictor import Predictor
from core.tasks.ranking.ranks import load_ranks
from core.tasks.rules import census, listed_rules
from tests.support import breakdown, command_json, results, train

QUICK = {"walker": {"epochs": 1, "min_updates": 0, "beam": 20}, "pathsum": {"epochs": 1, "min_queries": 0}}


@pytest.fixture(scope="module", params=[("walker", "completion"), ("pathsum", "forecast")], ids="-".join)
def predictor(request, demo, tmp_path_factory):
    model, protocol = request.param
    return Predictor(train(demo, model, tmp_path_factory.mktemp("run"), protocol=protocol, settings=QUICK[model]))


def examples(predictor):
    return [(Query(s, r, t), o) for s, r, o, t in predictor.dataset.examples(5, TEST).tolist()]


def test_what_is_shown_is_what_was_ranked(predictor):
    stored = load_ranks(predictor.run, 5, 5)
    for row, (query, answer) in enumerate(examples(predictor)[:40]):
        answers = predictor.predict(query, 1, explain=[answer]).answers
        assert answers[0].probability == pytest.approx(stored.top_probability[row], rel=1e-4)
        if predictor.recorded_answers(query) == {answer}:
            assert answers[-1].rank == stored.rank[row]


def test_first_answers_are_right_about_as_often_as_stated(predictor):
    assert breakdown(predictor.run)["calibration_error"] <= 0.05


def test_background_and_paths_add_up(predictor):
    for query, _ in examples(predictor)[:10]:
        answers = predictor.predict(query, top=1000).answers
        assert sum(answer.probability for answer in answers) == pytest.approx(1)
        for answer in answers:
            paths = sum(path.probability for path in answer.paths)
            assert answer.background + paths == pytest.approx(answer.probability, rel=1e-6)


def test_a_rule_is_shown_only_on_a_path_that_satisfies_it(predictor):
    table = listed_rules(predictor.run)
    listed, shown = {(rule.head, rule.body): rule for rule in map(table.__getitem__, range(len(table)))}, 0
    for query, _ in examples(predictor)[:20]:
        for path in (path for answer in predictor.predict(query).answers for path in answer.paths):
            edges = path.edges[:1] if path.kind == "link" else path.edges
            gaps = -np.diff([query.time, *(edge.time for edge in edges)])
            assert (path.rule is not None) == (path.kind != "group" and gaps.min() >= 0 and gaps.max() <= 7)
            if path.rule and (key := (path.rule.head, path.rule.body)) in listed:
                shown += 1
                assert path.rule == listed[key]
    assert shown


def test_a_date_past_the_data_says_how_far(predictor):
    query = predictor.query("trades with", "2030-07-09", subject=predictor.dataset.entities[0])
    assert "This is 10 days after the last fact, 2030-06-29." in predictor.predict(query).notes


def test_an_entity_with_no_history_is_said_to_have_none(predictor):
    entities = predictor.dataset.entities
    newest = predictor.query("trades with", "2030-05-31", subject=entities[-1])
    assert any("no evidence" in note for note in predictor.predict(newest).notes)
    with pytest.raises(ChronopathError, match="no evidence"):
        predictor.predict(predictor.query("trades with", "2030-01-05", subject=entities[-1]))


def test_a_forecast_of_the_past_is_called_retrospective(predictor):
    notes = predictor.predict(predictor.query("thanks", "2030-01-20", subject=predictor.dataset.entities[0])).notes
    assert any("retrospective" in note for note in notes) == (predictor.dataset.protocol == "forecast")


def test_results_split_into_parts_that_add_up(predictor):
    figures, parts = results(predictor.run), breakdown(predictor.run)
    assert [[cell is not None for cell in row] for row in figures["matrix"]] == np.tri(6, k=1, dtype=bool).tolist()
    for kind in ("novelty", "relation", "direction"):
        assert sum(row["queries"] for row in parts[kind]) == figures["queries"]
        assert all(row["interval"][0] - 1e-9 <= row["mrr"] <= row["interval"][1] + 1e-9 for row in parts[kind])


def test_the_command_line_predicts_and_takes_a_fact_away(predictor):
    trade = 2 * predictor.dataset.relations.ids["trades with"] + 1
    query = next(q for q, _ in examples(predictor) if q.relation == trade and predictor.predict(q, 1).answers[0].paths)
    buyer, day = predictor.dataset.entities[query.subject], predictor.dataset.label(query.time)
    asking = ["predict", predictor.run.folder, "--object", buyer, "--relation", "trades with", "--time", day]
    best = command_json(*asking)["answers"][0]
    gone = best["paths"][0]["facts"][0]
    assert buyer in (gone[0], gone[2])

    after = command_json(*asking, "--top", 1, "--explain", best["entity"], "--without", *gone)["answers"][-1]
    assert after["entity"] == best["entity"]
    assert after["probability"] != best["probability"]
    assert all(gone not in path["facts"] for path in after["paths"])


def test_one_seed_gives_one_result_in_two_processes(predictor, tmp_path):
    config = predictor.run.config
    changes = [f"--set={key}={value}" for key, value in QUICK[config.model].items()]
    options = ["--model", config.model, "--protocol", config.protocol, "--device", "cpu", "--out", tmp_path / "again"]
    assert command_json("train", "demo", *options, *changes)["matrix"] == results(predictor.run)["matrix"]
    last = "snapshots/6/model.safetensors"
    assert (tmp_path / "again" / last).read_bytes() == (predictor.run.folder / last).read_bytes()


def test_a_what_if_reaches_the_history_the_search_and_the_exported_page(predictor):
    predictions = (predictor.predict(query, 1) for query, _ in examples(predictor))
    plain, edge = next((p, path.edges[0]) for p in predictions for path in p.answers[0].paths if path.kind != "group")
    changed = predictor.predict(plain.query, 1, without=[edge.fact])
    for prediction, present in ((plain, True), (changed, False)):
        assert (edge in history(predictor.seen_by(prediction), edge.source, plain.query.time, 10**6).edges) == present
        for first_hop in predictor.search_steps(prediction)[:1]:
            assert (edge in [action.edge for action in first_hop[0].actions]) == present
        assert ("is switched off" in explanation_page(predictor.run, prediction)) != present


def test_an_earlier_models_rules_are_counted_on_the_facts_up_to_its_snapshot(predictor):
    query = Query(*predictor.dataset.examples(0, TEST)[0, [0, 1, 3]].tolist())
    answers = predictor.predict(query, snapshot=0).answers
    rules, counted = [path.rule for answer in answers for path in answer.paths if path.rule], census(predictor.run, 0)
    assert rules and rules == [counted.rule(rule.head, rule.body) for rule in rules]
