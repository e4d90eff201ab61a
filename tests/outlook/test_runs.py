"""The outlook of a stored run, through the worker, the API and the command line."""

import shutil

import pandas as pd
import pytest

import core
from core.jobs.orders import Order
from core.jobs.worker import finish, work
from core.runs.library import delete_run
from core.runs.run import Run
from core.tasks.outlook import stored
from tests.own_data.logs import HEADER, log, read
from tests.reliability.runs import fill_the_disk
from tests.support import as_model, command, command_json, train


def rows(days):
    """Noise, and one thing that happens every day."""
    noise = log(days, 4, 8)
    return noise + [["Ada", "r0", "Bo", day] for day in sorted({row[3] for row in noise})]


def frame(days):
    return pd.DataFrame(rows(days), columns=HEADER)


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    run = train(read(rows(range(60))), "recurrency", tmp_path_factory.mktemp("outlook") / "run")
    work(run, queue=False, order=Order(outlook=7))
    return run


@pytest.fixture
def run(fitted, tmp_path):
    return Run(shutil.copytree(fitted.folder, tmp_path / "run"))


def test_the_commands_and_the_api_agree(run):
    model, listed = as_model(run), command_json("outlook", run.folder, "--top", 5)
    assert (listed["origin"], listed["until"], listed["checked"]) == ("2024-02-29", "2024-03-07", True)
    first, table = listed["facts"][0], model.outlook("1w", top=5)
    assert (first["subject"], first["relation"], first["object"], first["seen_before"]) == ("Ada", "r0", "Bo", True)
    assert first["probability"] > 0.8 and first["evidence"][0]["facts"][0] == ["Ada", "r0", "Bo", "2024-02-29"]
    for fact in listed["facts"]:
        assert fact["background"] + sum(each["share"] for each in fact["evidence"]) == pytest.approx(1)
    assert table.probability.tolist() == pytest.approx([fact["probability"] for fact in listed["facts"]])
    assert table.attrs["record"] == listed["record"]

    record = command_json("backtest", run.folder)
    assert record == model.backtest() and record["windows"][-1]["until"] == "2024-02-29"
    assert {"average_precision", "precision_at_100", "brier_skill", "calibration_error"} <= set(record["baseline"])
    surprising = command_json("surprises", run.folder, "--top", 3)
    assert surprising["origin"] == record["windows"][-1]["origin"]
    assert model.surprises(top=3).happened.tolist() == [True] * 3 + [False] * 3
    week = {tuple(row[:3]) for row in rows(range(60)) if row[3] > surprising["origin"]}
    for key, happened in (("facts", True), ("absences", False)):
        assert [(each["subject"], each["relation"], each["object"]) in week for each in surprising[key]] == [
            happened
        ] * 3


def test_one_fact_a_what_if_and_a_past_window(run):
    model, fact = as_model(run), {"subject": "ada", "relation": "r0", "object": "Bo"}
    usual = model.outlook(**fact).probability.item()
    history = [row for row in rows(range(60)) if row[0] == "Ada"]
    what_if = model.outlook(**fact, without=history[1:])
    assert what_if.probability.item() < usual and what_if.evidence.item()[0]["facts"] == history[:1]
    with pytest.raises(core.ChronopathError, match="cannot be left out"):
        model.outlook(without=[("Bo", "r0", "Ada", "2024-01-01")])
    assert not model.outlook(new=True).seen_before.any()
    assert model.outlook(**fact, origin="2024-02-22").happened.item()
    with pytest.raises(core.ChronopathError, match=r"Choose from: .*2024-02-22"):
        model.outlook(origin="2024-02-23")


def test_an_update_refreshes_it_and_an_undo_brings_the_old_one_back(run, monkeypatch):
    model = as_model(run)
    before = model.outlook()
    model.update(frame(range(60, 68)))
    monkeypatch.setattr(stored, "fit", None)
    assert model.outlook().attrs["origin"] == "2024-03-08"
    fared = model.surprises().attrs["last_outlook"]
    week = {tuple(row[:3]) for row in rows(range(60, 68)) if row[3] <= "2024-03-07"}
    assert fared["closed"] and [each["probability"] for each in fared["facts"]] == pytest.approx(
        list(before.probability)
    )
    assert all(
        each["happened"] == ((each["subject"], each["relation"], each["object"]) in week) for each in fared["facts"]
    )
    model.undo()
    pd.testing.assert_frame_equal(model.outlook(), before)
    delete_run(run)
    assert not run.folder.exists()


def test_an_outlook_that_is_cut_short_leaves_the_run_finished(run, monkeypatch):
    model = as_model(run)
    finish(run, lambda event: event["kind"] == "outlook" and run.request_stop(), Order(outlook=3))
    assert (run.status(), run.horizons(run.learned() - 1)) == ("finished", [7])
    monkeypatch.setattr(stored, "fit", fill_the_disk)
    with pytest.raises(core.ChronopathError, match="disk"):
        model.outlook(3)
    assert run.status() == "finished" and "disk" in run.problem()
    Order(outlook=3).place(run)  # and its worker is killed
    run.events_file.write_text(run.events_file.read_text() + '\n{"kind": "started"}')
    assert run.status() == "finished"


def test_a_short_log_says_what_it_needs_and_calls_its_probabilities_unchecked(run):
    model = as_model(run)
    needs = "too short to backtest a horizon of 20 days. It spans 59 days, and would need 100 days"
    with pytest.warns(UserWarning, match=f"have not been checked.*{needs}"):
        table = model.outlook("20d")
    assert "probability" not in table and table.unchecked_probability.between(0, 1).all()
    assert "[unchecked]" in command("outlook", run.folder, "--horizon", "20d").stdout
    for method in (model.backtest, model.surprises):
        with pytest.raises(core.ChronopathError, match=needs):
            method("20d")
    with pytest.raises(core.ChronopathError, match="would need 500 days"):
        model.outlook(100)
