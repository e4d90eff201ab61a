import os
import shutil

import numpy as np
import pytest
import torch

from core.data.splits import TEST, TRAIN
from core.errors import ChronopathError
from core.evaluation.ranks import Metrics
from core.jobs.orders import Order, prepare_update
from core.jobs.worker import undo, work
from core.models.walker.encoder import Context
from core.report.forecasts import forecast_table
from core.runs.run import Run
from core.tasks.ranking import loop as lifelong
from core.tasks.ranking.predictor import Predictor
from tests.own_data.logs import HEADER, log, named, read, text, upload
from tests.reliability.runs import DATED_MODELS, contents, fill_the_disk, quick
from tests.support import as_model, breakdown, command, command_json, missing_cells, results, train

OLD, NEW = log(), log(range(40, 60), entities=30, seed=1)
STRANGERS = [["Mars", "greets", "e1", f"2024-02-{day}"] for day in (12, 14, 16, 29)]
every_model = pytest.mark.parametrize("model", DATED_MODELS)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return train(read(OLD, snapshots=2), "recurrency", tmp_path_factory.mktemp("trained"))


@pytest.fixture
def run(trained, tmp_path):
    return Run(shutil.copytree(trained.folder, tmp_path / "run"))


def update(run, rows):
    addition = prepare_update(run, upload(rows))
    work(run, order=Order(addition))
    return addition.report


@pytest.mark.parametrize("protocol", ["forecast", "completion"])
@every_model
def test_an_update_equals_training_with_that_snapshot_from_the_start(model, protocol, tmp_path):
    options = {"settings": quick(model), "protocol": protocol}
    run = train(read(OLD), model, tmp_path / "updated", **options)
    before = run.dataset
    report = update(run, NEW + STRANGERS)
    assert (report["facts"], report["new_entities"], report["new_relations"]) == (len(NEW) + 4, 6, 1)
    assert run.dataset.entities[:25] == before.entities and named(run.dataset) == sorted(OLD + NEW + STRANGERS)
    assert missing_cells(run) == [(1, 0)] and results(run)["bwt"] is None

    work(run, order=Order(fill=True))
    whole = train(run.dataset, model, tmp_path / "whole", **options)
    assert results(run)["matrix"] == results(whole)["matrix"] and not missing_cells(run)
    predictor = Predictor(Run(run.folder))
    assert predictor.predict(predictor.query("greets", "2024-03-01", "Mars"), 1).answers[0].probability > 0


def test_the_frozen_model_is_scored_on_every_new_fact_first(run):
    update(run, NEW)
    predictor, ranks = Predictor(run), []
    for subject, relation, answer, time in np.concatenate([run.dataset.examples(2, part) for part in range(3)]):
        query = predictor.query("r0", "2024-01-01", "e1")._make(map(int, (subject, relation, time)))
        scores = predictor.model(1, True).score(predictor.view(time), np.array([query])).dense(0)
        rivals = np.delete(scores, list(predictor.recorded_answers(query)))
        ranks.append(1 + (rivals > scores[answer]).sum() + (rivals == scores[answer]).sum() / 2)
    assert results(run)["updates"][0]["before"] == pytest.approx(vars(Metrics.of(np.array(ranks))))


def test_a_file_added_twice_adds_nothing(run):
    assert update(run, OLD[-5:] + NEW)["known"] == 5
    stored, report = contents(run), update(run, NEW)
    assert report["facts"] == 0 and "already holds every fact" in report["notes"][0]
    assert contents(run) == stored and run.status() == "finished"


def test_late_facts_are_history_and_never_a_test(run):
    late, matrix = [["Mars", "r0", "e1", "2023-06-01"], ["Mars", "r0", "e2", "2024-02-09"]], results(run)["matrix"]
    report = update(run, late + NEW)
    assert report["late"] == 2 and "no later than the run's end, 2024-02-09" in report["notes"][-1]
    assert all(fact in named(run.dataset, run.dataset.part(2, TRAIN)) for fact in late)
    assert results(run)["updates"][0]["before"]["queries"] == 2 * len(NEW)
    assert [row[:2] for row in results(run)["matrix"][:2]] == matrix
    table = forecast_table(Predictor(run), upload([HEADER[:2], ["Mars", "r0"]]), top=2)
    assert table.answer.tolist() == ["e2", "e1"]


def test_one_day_is_scored_and_then_learned_whole(run):
    for rows in (NEW[:8], [["Mars", "r0", "e1", "2024-01-05"]], NEW[8:]):
        update(run, rows)
    assert not len(run.dataset.part(2, TEST)) and len(run.dataset.part(2, TRAIN)) == 8
    assert [(each["before"] or {}).get("queries") for each in results(run)["updates"]] == [16, None, 2 * len(NEW) - 16]
    work(run, order=Order(fill=True))
    assert results(run)["bwt"] is not None and breakdown(run)["novelty"]


def test_a_later_file_is_read_as_the_first_one_was(tmp_path):
    def spelled(rows):
        return [["X", "Y", "Z", "W"], *([o, r, s, "/".join(t.split("-")[::-1])] for s, r, o, t in rows)]

    run = train(read(spelled(OLD), columns="Z,Y,X,W"), "recurrency", tmp_path / "run")
    report = update(run, spelled([["E1", "r0", "e2", "2024-03-04"]]))
    assert named(run.dataset, run.dataset.part(1, TRAIN)) == [["e1", "r0", "e2", "2024-03-04"]]
    assert "'E1' as 'e1'" in report["notes"][0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([row[:3] for row in NEW], "no time column"),
        ([["e1", "r0", "e2", 41]], "is a number, but the run's times are dates"),
        ([["e1", "r0", "e2", "2024-05"]], "names no day"),
        ([[1, 0, 2, "2024-05-01"]], "holds ids"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(run, rows, message):
    with pytest.raises(ChronopathError, match=message):
        prepare_update(run, upload(rows))


@pytest.mark.parametrize("protocol", ["forecast", "completion"])
@every_model
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_model_learns_late_facts_and_single_days(model, protocol, tmp_path):
    model = as_model(train(read(OLD), model, tmp_path / "run", settings=quick(model), protocol=protocol))
    late = [["Mars", "r0", "e1", "2023-12-01"], ["e1", "greets", "e2", "2024-02-09"]]
    for rows in (late[:1], late[1:] + NEW[:8]):
        assert model.update(upload(rows))["late"] == 1
    assert named(model.run.dataset) == sorted(OLD + late + NEW[:8])
    assert model.predict("Mars", "greets", top=100).probability.sum() == pytest.approx(1)


def test_a_walker_hides_the_edge_that_it_is_asked_about_and_no_other():
    view = read(OLD, snapshots=2).under("completion").view(1)
    context = Context.of(view, view.start, 4, np.ones(view.entities, dtype=bool), torch.device("cpu"))
    ends = [context.members[end].tolist() for end in (context.source, context.target)]
    edges = np.column_stack([ends[0], context.relation - 2, ends[1]])
    for row, (s, r, o, time) in enumerate(view.facts.tolist()):
        others = np.delete(view.facts, row, axis=0)
        alone = time >= view.start and [s, r, o] not in others[others[:, 3] >= view.start, :3].tolist()
        hidden = edges[context.support(torch.tensor([row])).numpy() == 0].tolist()
        assert sorted(hidden) == sorted([[s, 2 * r, o], [o, 2 * r + 1, s]] * alone)


def fail_an_update(run, rows, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ChronopathError, match=r"disk is full.*then resume"):
        patch.setattr(lifelong, "save_arrays", fill_the_disk)
        update(run, rows)


def test_a_failed_update_waits_for_resume(run, monkeypatch):
    figures = results(run)
    fail_an_update(run, NEW, monkeypatch)
    assert (run.status(), results(run), run.dataset.snapshots) == ("failed", figures, 2)
    assert len(command_json("resume", run.folder)["updates"]) == 1
    assert (run.status(), named(run.dataset)) == ("finished", sorted(OLD + NEW))


def test_facts_that_could_not_even_be_accepted_are_not_said_to_wait(run, monkeypatch):
    monkeypatch.setattr(os, "fsync", fill_the_disk)
    with pytest.raises(ChronopathError, match="Nothing was added: free some space, then add them again"):
        update(run, NEW)
    assert run.status() == "finished"


@pytest.mark.parametrize("through", ["the API", "the command line"])
def test_a_pending_update_is_learned_before_the_next(through, run, monkeypatch, tmp_path):
    stale = prepare_update(run, upload(NEW[80:]))
    fail_an_update(run, NEW[:80], monkeypatch)
    with pytest.raises(ChronopathError, match="has not yet learned"):
        work(run, order=Order(stale))
    (file := tmp_path / "next.csv").write_text(text(NEW[80:]))
    assert as_model(run).update(file) if through == "the API" else command_json("update", run.folder, file)
    assert [named(run.dataset, run.dataset.facts[run.dataset.rows(i)]) for i in (2, 3)] == [
        sorted(NEW[:80]),
        sorted(NEW[80:]),
    ]


def test_undo_gives_back_the_run_as_it_was(run, monkeypatch):
    def state():
        return (
            contents(run),
            results(run),
            [e for e in run.events() if "snapshot" in e],
            run.status(),
            named(run.dataset),
        )

    first = state()
    update(run, STRANGERS)
    second, reader, stale = state(), as_model(Run(run.folder)), prepare_update(run, upload(NEW))
    assert "Mars" in set(reader.predict("e1", "r0", top=100).answer)
    fail_an_update(run, NEW, monkeypatch)
    assert as_model(run).undo() == {"facts": len(OLD) + 4, "removed": len(NEW)} and state() == second
    assert command_json("undo", run.folder)["facts"] == len(OLD) and state() == first
    assert "no update to undo" in command("undo", run.folder).stderr and state() == first

    update(run, [["Venus", *row[1:]] for row in STRANGERS])
    assert {"Mars", "Venus"} & set(reader.predict("e1", "r0", top=100).answer) == {"Venus"}
    with pytest.raises(ChronopathError, match="has been updated since"):
        work(run, order=Order(stale))
    run.update_file.write_bytes(run.additions()[-1].read_bytes())  # as a worker killed at its last step leaves it
    undo(run)
    assert state() == first


def test_an_update_moves_known_entities_to_their_groups_from_then_on(tmp_path):
    def grouped(rows, teams):
        return [[*HEADER, "group"], *([*row, teams.get(row[0], "")] for row in rows)]

    dataset = read(grouped(OLD, {"e1": "red", "e2": "red", "e3": "blue"}))
    assert len({each.fingerprint() for each in (dataset, read(OLD), read(grouped(OLD, {"e1": "red"})))}) == 3
    update(run := train(dataset, "recurrency", tmp_path / "run"), grouped(NEW, {"e2": "blue", "e4": "red"}))
    for snapshot, teams in enumerate([(["e1", "e2"], ["e3"]), (["e1", "e4"], ["e2", "e3"])]):
        group, ids = Run(run.folder).dataset.view(snapshot).groups.group, dataset.entities.ids
        for team in teams:
            assert sorted(run.dataset.entities[each] for each in np.flatnonzero(group == group[ids[team[0]]])) == team


def test_an_update_read_before_another_was_stored_is_refused(run):
    stale = prepare_update(run, upload(STRANGERS))
    update(run, NEW)
    with pytest.raises(ChronopathError, match="has been updated since"):
        work(run, order=Order(stale))
    assert run.status() == "finished"


def test_forecasts_use_held_out_facts_and_answer_each_row(tmp_path):
    dataset = read([*OLD, ["Mars", "r0", "Venus", "2024-02-09"]])
    assert ["Mars", "r0", "Venus", "2024-02-09"] in named(dataset, dataset.part(0, TEST))
    predictor = Predictor(train(dataset, "recurrency", tmp_path / "run"))
    rows = [["Mars", "r0", "?"], ["", "r0", "venus"], ["Marz", "r0", ""], ["", "r0", ""]]
    table = forecast_table(predictor, upload([HEADER, *([*row, "14 Feb 2024"] for row in rows)]), top=1)
    assert table.row.tolist() == [2, 3, 4, 5] and table.answer[:2].tolist() == ["Venus", "Mars"]
    assert table.reason[0] == "Mars r0 Venus (2024-02-09)" and "Did you mean 'Mars'" in table.note[2]
    assert "either a subject or an object" in table.note[3]
    assert forecast_table(predictor, upload("Mars,r0,2024-02-14\n"), top=1).answer.tolist() == ["Venus"]
