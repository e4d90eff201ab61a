import re
import subprocess
import sys

import networkx as nx
import pandas as pd
import plotly.graph_objects as go
import pytest

import chronopath
import core
from core.data.splits import TRAIN
from core.storage import ROOT
from tests.own_data.logs import HEADER, log


def test_the_examples_in_the_docs_run(monkeypatch):
    examples, names = (
        re.findall(r"```python\n(.*?)```", (ROOT / "docs/cli-and-api.md").read_text("utf-8"), re.DOTALL),
        {},
    )
    for example in examples:
        exec(example, names)
    assert isinstance(names["graph"], nx.MultiDiGraph) and isinstance(names["figure"], go.Figure)
    model, why = names["model"], names["why"]
    by_paths = why.paths.groupby("answer").probability.sum().reindex(why.answers.answer, fill_value=0).to_numpy()
    assert by_paths[0] > 0.5 and by_paths + why.answers.background.to_numpy() == pytest.approx(why.answers.probability)
    assert model.explain("Buyer 1", "orders from").prediction.snapshot == model.run.learned() - 1
    assert "orders from" in why.html() and model.curve_chart().data


def test_notes_are_warnings_and_mistakes_are_errors():
    rows = log()
    with pytest.warns(UserWarning, match="repeat a fact|Scores will be rough"):
        dataset = core.read(pd.DataFrame(rows + rows[:1], columns=HEADER), name="mine", snapshots=2)
    assert (dataset.name, dataset.snapshots, len(dataset.facts)) == ("mine", 2, len(rows))
    with pytest.raises(core.ChronopathError, match="no run"):
        core.open_run("nothing")


def test_importing_the_package_or_its_commands_loads_nothing_heavy():
    heavy = "{'numpy', 'pandas', 'torch', 'numba'} & set(sys.modules)"
    code = f"import sys, core, core.cli; print({heavy})"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "set()"


def test_a_table_with_no_times_gives_paths():
    rows = [
        fact
        for n in range(150)
        for fact in (
            [f"p{n}", "works in", f"c{n % 15}"],
            [f"c{n % 15}", "is in", f"k{n % 5}"],
            [f"p{n}", "lives in", f"k{n % 5}"],
        )
    ]
    with pytest.warns(UserWarning):
        model = core.train(pd.DataFrame(rows), "breadth-first")
    training = {tuple(fact) for fact in model.facts()[model.run.dataset.split == TRAIN].to_numpy()}
    n = next(n for n in range(150) if {tuple(rows[3 * n]), tuple(rows[3 * n + 1])} <= training)
    assert f"p{n} works in c{n % 15}; c{n % 15} is in k{n % 5}" in set(model.paths(*rows[3 * n + 2]).path)
    with pytest.raises(core.ChronopathError, match=r"has no 'update'\. It has: facts, paths"):
        model.update(pd.DataFrame(log()))


def test_a_checkout_offers_the_api_under_both_names():
    assert chronopath.core is core and chronopath.train is core.train and "open_run" in dir(chronopath)


def test_a_model_takes_a_split_seed_and_a_snapshot_and_has_only_the_methods_that_suit_it():
    model = chronopath.train("demo", "recurrency", split_seed=1)
    assert model.run.config.split_seed == 1
    assert model.explain("Fernbrook", "trades with", snapshot=2).prediction.snapshot == 1
    assert model.rules(snapshot=1).support.max() < model.rules().support.max()
    with pytest.raises(chronopath.ChronopathError, match=r"has no 'paths'.*predict"):
        model.paths("Fernbrook", "trades with", "Elmford")
    finder = chronopath.train("demo-static", "breadth-first", settings={"tasks": "thanks", "rounds": 1})
    assert not hasattr(finder, "predict") and finder.scores()["fact_map"] > 0.5
