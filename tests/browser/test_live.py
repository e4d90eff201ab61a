"""Train while a worker is at work, and the figures that it and Compare hand out."""

import json
import shutil
import time

import pandas as pd
import pytest
from filelock import FileLock
from playwright.sync_api import expect

from core.data.catalogue import load_dataset
from core.jobs.request import configure
from core.jobs.worker import launch
from core.runs.library import create_run
from core.runs.run import Run
from tests.pages.runs import QUICK_STATIC
from tests.support import as_model, breakdown, results

LINES = "chart => chart.data.map(trace => trace.y.filter(value => value !== null))"


@pytest.fixture
def folder(library):
    """For a run of the test's own, in the shared app."""
    yield library / "runs" / "live"
    shutil.rmtree(library / "runs" / "live")


def test_transfer_moves_in_view_and_a_freeze_ends_with_its_run(tab, trained, folder, tmp_path):
    """The test plays the worker: it holds the lock, and puts each snapshot in place when it likes."""
    run = Run(shutil.copytree(trained("baseline").folder, folder))
    expected = results(run)["by_snapshot"]
    for snapshot in range(1, 6):
        run.snapshot_folder(snapshot).rename(tmp_path / str(snapshot))
    tab.page.set_viewport_size({"width": 1366, "height": 768})
    chart, freeze = tab.part("transfer").locator(".chart"), tab.page.get_by_text("Freeze charts")

    def learn(snapshot):
        (tmp_path / str(snapshot)).rename(run.snapshot_folder(snapshot))

    def shows(learned):
        tab.page.wait_for_function("([c, n]) => c.data?.[0].y.length === n", arg=[chart.element_handle(), learned])
        lines = [expected[key][:learned] for key in ("recurrency", "mrr", "fwt", "bwt")]
        assert chart.evaluate(LINES) == [[value for value in line if value is not None] for line in lines]

    with FileLock(run.lock_file):
        tab.open("train", run=run.name)
        shows(1)
        box = chart.evaluate("chart => (chart.marked = true, chart.getBoundingClientRect().toJSON())")
        assert box["bottom"] < 768 and box["right"] < 1366
        learn(1)
        shows(2)
        freeze.click()
        tab.settle()
        learn(2)
        with run.events_file.open("a") as log:
            log.write("\n" + json.dumps({"kind": "progress", "time": time.time(), "stage": "Further on", "done": 0.5}))
        expect(tab.page.get_by_text("Further on")).to_be_visible()
        shows(2)
    expect(tab.button("Resume")).to_be_visible()
    shows(3)
    assert chart.evaluate("chart => chart.marked")

    with FileLock(run.lock_file):
        tab.view("Settings").view("Progress")
        expect(freeze).to_be_visible()
        learn(3)
        shows(4)


def test_an_undated_run_fills_in_as_it_learns(tab, folder, home):
    run = create_run(*configure(load_dataset("demo-static"), "tmapath", settings=QUICK_STATIC, device="cpu"), folder)
    home.mkdir(exist_ok=True)
    with FileLock(home / "queue.lock"):
        launch(run)
        tab.open("train", run=run.name)
        expect(tab.page.get_by_text("Queued")).to_be_visible()
        expect(tab.page.locator(".chart")).to_have_count(0)
    expect(tab.part("first phase").locator(".scatterlayer .trace").first).to_be_attached()
    expect(tab.button("See why it answers")).to_be_visible(timeout=300_000)
    expect(tab.rows("tasks")).to_have_count(4)
    tab.settle().rows("tasks").first.click()
    task = as_model(run).scores()["tasks"][0]["task"]
    expect(tab.part("agents")).to_contain_text(f"Phase 2, {task}")


def test_the_matrix_is_filled_without_scrolling(tab, trained, folder):
    model = as_model(Run(shutil.copytree(trained("baseline").folder, folder)))
    model.update(model.facts().tail(40).drop_duplicates(["subject", "object"]).assign(time="2030-06-30"))
    button = tab.open("train", run="live").button("Fill the matrix")
    expect(button).to_be_in_viewport(ratio=1)
    button.click()
    bwt = tab.page.get_by_test_id("stMetricValue").last
    expect(bwt).to_contain_text("0.")
    expect(tab.button("See why it answers")).to_be_visible()
    expect(bwt).to_have_text(f"{model.scores()['bwt']:+z.3f}")


def test_compare_fits_a_projector_and_downloads_hold_numbers(tab, trained):
    def download(label):
        with tab.page.expect_download() as waiting:
            tab.button(label).click()
        return waiting.value.path()

    seeds = {name: results(trained(name))["mrr"] for name in ("awkward", "awkward-again")}
    tab.page.set_viewport_size({"width": 1024, "height": 768})
    scores = tab.open("compare", runs=list(seeds)).part("scores 1").locator(".table")
    expect(scores).to_contain_text("±")
    assert scores.evaluate("table => table.scrollWidth <= table.clientWidth")
    assert pd.read_csv(download("CSV")).set_index("run")["mrr"].to_dict() == seeds
    assert {row["run"]: row["mrr"] for row in json.loads(download("JSON").read_bytes())} == seeds
    expect(tab.view("Transfer").part("transfer 1").locator(".legendtext")).to_have_count(2)

    tab.open("train", run="walker", view="Results")
    intervals = pd.read_csv(download("CSV"))[["interval_low", "interval_high"]].itertuples(index=False, name=None)
    assert list(intervals) == [row["interval"] for row in breakdown(trained("walker"))["novelty"]]
