"""The Outlook screen and its offline page."""

import json
from contextlib import suppress
from html import unescape
from html.parser import HTMLParser

import pytest
from typer.testing import CliRunner

from core.cli.outlook import commands
from core.errors import ChronopathError
from core.graph.facts import Fact
from core.jobs.orders import Order
from core.jobs.worker import work
from core.report.outlook_words import ground_words
from core.report.words import chance_words, fact_words
from core.tasks.outlook.forecasts import Ground
from tests.pages.runs import DAILY, daily_log, install
from tests.pages.test_screens import problems, visit
from tests.reliability.runs import fill_the_disk
from tests.support import as_model

FACT = dict(zip(("subject", "relation", "object"), DAILY, strict=True))


@pytest.fixture
def run(home, trained):
    return install(home, trained("daily"))[0]


@pytest.fixture
def orders(monkeypatch):
    """The horizons that the screen asks for. The worker runs in this process."""
    asked = []

    def launch(run, order):
        asked.append(order.outlook)
        with suppress(ChronopathError):
            work(run, queue=False, order=order)

    monkeypatch.setattr("pages.outlook.fitting.launch", launch)
    return asked


def words(app):
    return unescape(" ".join(element.proto.body for element in app.get("html") if "<style>" not in element.proto.body))


def columns(app, key):
    (shown,) = (each.proto for each in app.get("bidi_component") if each.proto.id.endswith(f"-{key}"))
    return {column["name"]: column["cells"] for column in json.loads(shown.json)["columns"]}


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def test_it_opens_on_the_list_that_the_api_gives(run, orders):
    app, expected = visit("outlook"), as_model(run).outlook()
    assert columns(app, "likeliest")["Chance"] == list(map(chance_words, expected.probability))
    assert f"2024-02-10 to 2024-02-16. {expected.attrs['record']}" in words(app)
    assert columns(app, "shares")["Evidence"][0].endswith("(2024-02-09), and 39 times before")
    assert "group" not in words(app) + str(columns(app, "shares")) and not orders
    for view in ({"view": "Track record"}, {"view": "Surprises"}, {"part": "Network"}, {"part": "What if"}):
        assert problems(visit("outlook", **view)) == ""


def test_one_fact_a_past_window_and_a_what_if(run):
    past = columns(visit("outlook", origin="2024-02-02", **FACT), "likeliest")
    assert (past["Fact"], past["Happened"]) == (["<b>x</b> “&amp;” </script>"], ["✓"])
    assert "has happened before" in words(visit("outlook", new="True", **FACT))
    latest = [(*DAILY, day) for day in daily_log(range(1, 40)).time.unique()]
    codes = [".".join(map(str, run.dataset.find_fact(*fact))) for fact in latest]
    before, after = (as_model(run).outlook(**FACT, without=facts).probability.item() for facts in ((), latest))
    shown = columns(visit("outlook", without=codes, **FACT), "likeliest")
    assert before > after and shown["Chance before"] + shown["Chance"] == [chance_words(before), chance_words(after)]


@pytest.mark.parametrize(
    ("link", "message"),
    [({"horizon": "soon"}, "Cannot read"), ({"subject": "Nobody"}, "no entity"), ({"with": "9.9"}, "does not fit")],
)
def test_a_bad_link(link, message, run):
    assert message in problems(visit("outlook", **link))


def test_a_failed_fit_is_tried_again_only_on_request(run, orders, monkeypatch):
    monkeypatch.setattr("core.tasks.outlook.stored.fit", fill_the_disk)
    app = visit("outlook", horizon="3d").run()
    assert "could not be fitted" in problems(app) and orders == [3]
    assert "could not be fitted" in problems(press(app, "Fit it again")) and orders == [3, 3]
    assert "The run is whole" in problems(visit("train"))


def test_a_stopped_fit_stays_stopped(run, orders):
    Order(outlook=3).place(run)  # as another tab has done
    run.launch_file.touch()
    app = visit("outlook", horizon="3d")
    assert "Learning what tends to happen within 3 days" in words(app)
    press(app, "Stop")
    work(run, queue=False)
    assert "was stopped before" in words(app.run()) and not orders


def test_a_short_log_shows_nothing_as_checked(run, orders):
    app = visit("outlook", horizon="15d")
    assert "have not been checked" in problems(app) and "would need 75 days" in problems(app)
    assert "Chance" not in columns(app, "likeliest") and "(unchecked)" in words(app)
    assert as_model(run).outlook_page("15d", top=3).count(">unchecked<") == 3
    assert "Chance" in columns(press(app, "Look 7 days ahead"), "likeliest")
    assert "would need 500 days" in problems(app := visit("outlook", horizon="100d")) and not app.tabs
    assert orders == [15, 100]


def test_after_an_update(run):
    as_model(run).update(daily_log(range(40, 48)))
    app = visit("outlook", view="Since the last outlook")
    assert "in the last outlook, for 2024-02-10 to 2024-02-16" in words(app)
    assert columns(app, "fared")["Happened"][0] == "✓"


def test_from_a_file_to_its_outlook(monkeypatch, tmp_path):
    monkeypatch.setattr("core.jobs.worker.launch", lambda run: run.launch_file.touch())
    daily_log(range(9)).to_csv(tmp_path / "log.csv", index=False)
    app = visit("data", **{"import": "outlook"})
    app.text_input(key="import path").set_value(str(tmp_path / "log.csv")).run()
    assert "Its outlook follows by itself" in words(press(app, "Import and see the outlook"))


def test_the_page_keeps_names_as_text_fetches_nothing_and_overwrites_nothing(run, tmp_path):
    arguments = ["outlook", str(run.folder), "--subject", DAILY[0], "--with", *DAILY[:2], "{title}", "2024-02-09"]
    arguments += ["--page", str(file := tmp_path / "outlook.html")]
    assert CliRunner().invoke(commands, arguments).exit_code == 0
    page, tags, texts = file.read_text(encoding="utf-8"), [], []
    assert page == as_model(run).outlook_page(subject=DAILY[0], added=[(*DAILY[:2], "{title}", "2024-02-09")])
    reader = HTMLParser()
    reader.handle_starttag, reader.handle_data = lambda *tag: tags.append(tag), texts.append
    reader.feed(page)
    assert {"<b>x</b> “&amp;” </script>", "Only facts whose subject is <b>x</b>."} <= set(texts)
    assert not any(raw in page for raw in ("<b>x", "script>", "url(", "@import"))
    assert [value for _, pairs in tags for name, value in pairs if name in ("src", "href")] == ["data:,"]
    file.write_text("mine")
    assert "already exists" in str(CliRunner().invoke(commands, arguments).exception) and file.read_text() == "mine"


def test_a_common_neighbour_is_shown_with_both_ends(demo):
    facts = Fact(0, 0, 2, 9), Fact(2, 0, 0, 8), Fact(1, 0, 2, 5), Fact(1, 0, 2, 4)
    said = ground_words(demo, Ground("neighbour", 1.0, facts, 4, through=2))
    assert said.endswith(f"{fact_words(demo, facts[0])}; {fact_words(demo, facts[2])}")


def test_the_calibration_chart_draws_the_backtest(run):
    dots, bands = as_model(run).calibration_chart().data[-1], as_model(run).backtest()["calibration"]
    assert bands and list(zip(dots.x, dots.y, strict=True)) == [(each["stated"], each["observed"]) for each in bands]
