"""Every screen and tab opens, with and without runs, and bad links and bad runs get a message."""

import json
import subprocess
import sys
from itertools import product

import pytest
from streamlit.testing.v1 import AppTest

from core.jobs.request import configure
from core.runs.library import create_run
from core.storage import ROOT
from pages.shared.url import script
from tests.pages.runs import DATED, RECIPES, install

QUESTIONS = {
    "start": "Chronopath",
    "data": "What is in the data?",
    "train": "How is it learning?",
    "outlook": "What is likely to happen?",
    "missing": "What is missing?",
    "explain": "Why this answer?",
    "paths": "How are these two connected?",
    "rules": "What has it learned?",
    "compare": "Which is better, and where?",
    "learn": "How does it work?",
}


def visit(screen, **parameters):
    app = AppTest.from_string("from pages.shared.shell import shell\nshell()", default_timeout=120).run()
    app.switch_page(str(script(screen))).query_params.update(parameters)
    app.run()
    assert not app.exception
    return app


def problems(app):
    return " ".join(element.proto.body for element in app.get("html") if 'class="problem"' in element.proto.body)


@pytest.fixture
def runs(home, trained):
    return {run.name: run for run in install(home, *map(trained, RECIPES))}


@pytest.mark.parametrize("screen", QUESTIONS)
def test_with_no_runs(screen):
    app = visit(screen)
    assert (app.title[0].value, problems(app)) == (QUESTIONS[screen], "")
    if screen in ("start", "outlook", "missing", "explain", "paths", "rules", "compare"):
        assert [button.label for button in app.button] == ["Train the demo"]


@pytest.mark.parametrize(
    ("screen", "run"),
    [
        *product(["data", "train", "rules"], ["walker", "static"]),
        *product(["explain"], ["walker", "baseline"]),
        ("paths", "static"),
        ("compare", "walker"),
    ],
)
def test_every_tab(screen, run, runs):
    link = {"run": run, "runs": list(runs), "data": runs[run].config.data}
    views = [tab.label for tab in visit(screen, **link).tabs]
    assert len(views) > 1
    for view in views:
        assert problems(visit(screen, **link, view=view)) == ""


def test_a_run_without_dates_shows_none_and_says_which_screens_are_not_for_it(home, trained):
    install(home, trained("people"))
    for screen in ("train", "explain", "missing", "rules", "compare"):
        for view in [tab.label for tab in visit(screen, run="people").tabs] or [""]:
            app = visit(screen, run="people", view=view)
            shown = " ".join(element.proto.body for element in app.get("html") if "<style>" not in element.proto.body)
            assert (problems(app), DATED.findall(shown), list(app.date_input)) == ("", [], []), (screen, view)
    assert "needs a run on facts that have dates" in problems(visit("outlook", run="people"))
    assert "path finder" in problems(visit("paths", run="people"))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"run": "gone"}, "There is no run"),
        ({"subject": "Nowhere"}, "There is no entity"),
        ({"time": "soon"}, "Cannot read the time"),
        ({"without": "1.2.x"}, "does not fit this run"),
        ({"with": "99999.0.0.0"}, "does not fit this run"),
        ({"snapshot": "9"}, "snapshots 1 to 6"),
        ({"path": "99", "edge": "-1", "view": "None such", "hop": "x"}, ""),
    ],
)
def test_a_bad_link(changes, message, runs, demo):
    link = {"run": "walker", "subject": demo.entities[0], "relation": "raids", "time": "2030-06-01"}
    shown = problems(visit("explain", **link | changes))
    assert message in shown and bool(shown) == bool(message)


def test_broken_runs_say_what_is_wrong_and_hide_no_other(runs):
    newer, damaged, failed = runs["awkward"], runs["awkward-again"], runs["baseline"]
    newer.config_file.write_text(json.dumps(json.loads(newer.config_file.read_text()) | {"format": 99}))
    damaged.data_file.write_bytes(b"oops")
    with failed.events_file.open("a") as log:
        log.write("\n" + json.dumps({"kind": "failed", "time": 0, "message": "The disk is full."}))
    for screen in ("train", "explain", "rules"):
        assert "newer Chronopath" in problems(visit(screen, run=newer.name))
        assert "damaged" in problems(visit(screen, run=damaged.name))
        assert problems(visit(screen, run="walker")) == ""
    assert "newer Chronopath" in problems(visit("compare"))
    app = visit("train", run=failed.name)
    assert "The disk is full." in problems(app)
    assert "Resume" in [button.label for button in app.button]


@pytest.mark.parametrize(("screen", "name"), [("explain", "walker"), ("paths", "static")])
def test_a_run_that_has_learned_nothing_is_not_said_to_be_absent(screen, name, home, trained):
    empty = create_run(*configure(trained(name).dataset, trained(name).config.model))
    empty.events_file.write_text(json.dumps({"kind": "failed", "time": 0, "message": "The disk is full."}) + "\n")
    assert any("No run has learned" in element.proto.body for element in visit(screen).get("html"))
    install(home, trained(name))
    assert f"Run {empty.name} has not finished" in problems(visit(screen, run=empty.name))


def test_the_form_passes_changed_settings_and_refuses_bad_ones(home, monkeypatch):
    started = []
    monkeypatch.setattr("core.jobs.worker.launch", started.append)
    app = visit("train", model="walker")

    def submit(epochs):
        next(box for box in app.number_input if box.label == "Epochs").set_value(epochs)
        next(button for button in app.button if button.label == "Start training").click().run()

    submit(0)
    assert "epochs=0" in problems(app) and not started
    submit(3)
    assert [(run.config.model, run.config.settings["epochs"]) for run in started] == [("walker", 3)]


def test_a_static_run_learns_the_chosen_relations(monkeypatch):
    monkeypatch.setattr("core.jobs.worker.launch", (started := []).append)
    app = visit("train", data="demo-static", model="tmapath")
    app.multiselect[0].set_value(["raids", "thanks"])
    next(button for button in app.button if button.label == "Start training").click().run()
    assert [(run.config.model, run.config.settings["tasks"]) for run in started] == [("tmapath", "raids,thanks")]


def test_import_and_train_in_one_click(monkeypatch, tmp_path):
    monkeypatch.setattr("core.jobs.worker.launch", (started := []).append)
    rows = [f"a{day % 3},pays,b{day % 4},2024-01-{day:02}" for day in range(1, 29)]
    (tmp_path / "ledger.csv").write_text("\n".join(["subject,relation,object,time", *rows]))
    app = visit("data", **{"import": "file"})
    assert "no-such-file" in problems(app.text_input(key="import path").set_value(str(tmp_path / "no-such-file")).run())
    app.text_input(key="import path").set_value(str(tmp_path / "ledger.csv")).run()
    next(button for button in app.button if button.label == "Import and train").click().run()
    assert app.title[0].value == QUESTIONS["train"]
    assert [(run.config.data, run.config.model, len(run.dataset.facts)) for run in started] == [
        ("ledger", "pathsum", 28)
    ]


def test_the_first_screen_loads_nothing_heavy():
    code = (
        "import app, runpy, sys; runpy.run_path('pages/start/start.py'); print({'torch', 'numba'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True).stdout == "set()\n"
