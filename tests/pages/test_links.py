"""Links outlive renamings, say what is gone, and lose only the part that does not fit."""

import pytest

from core.runs.library import rename_run
from tests.pages.runs import install
from tests.pages.test_screens import problems, visit


def test_a_link_follows_a_run_through_its_renamings(home, trained):
    walker, baseline = install(home, trained("walker"), trained("baseline"))
    rename_run(rename_run(walker, "second"), "third")
    rename_run(baseline, "simple")
    app = visit("train", run="walker", view="Settings")
    assert (problems(app), app.query_params) == ("", {"run": "third", "view": "Settings"})
    app = visit("compare", runs=["walker", "baseline", "gone"])
    assert app.query_params["runs"] == ["third", "simple", "gone"]
    assert "There is no run &#x27;gone&#x27;" in problems(app)


@pytest.mark.parametrize("screen", ["data", "train"])
def test_a_link_to_removed_data_says_so_and_offers_no_other_in_its_place(screen):
    app = visit(screen, data="ledger")
    assert "There is no data set &#x27;ledger&#x27;" in problems(app)
    assert not app.metric and not {"Start training", "Train on this"} & {button.label for button in app.button}
    assert problems(app.selectbox[0].select("demo").run()) == ""


def test_what_does_not_fit_leaves_the_rest_of_the_screen(home, trained, demo):
    install(home, trained("walker"))
    query = {"subject": demo.entities[0], "relation": "raids", "time": demo.label(demo.starts[1] - 1)}
    latest = ".".join(map(str, demo.facts[-1]))
    for selection, words in [
        ({"answer": demo.entities[-1]}, demo.entities[-1]),  # it first appears in a later snapshot
        ({"answer": "Nowhere"}, "There is no entity"),
        ({"snapshot": "9"}, "snapshots 1 to 6"),
        ({"with": "x"}, "does not fit this run"),
        ({"without": latest}, "leaves out 1 change"),
    ]:
        app = visit("explain", run="walker", **query, **selection)
        assert app.tabs and words in " ".join(element.proto.body for element in app.get("html"))
