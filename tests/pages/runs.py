"""Small trained runs that the tests of insight, drawing, pages and the browser share."""

import os
import re
import shutil
from dataclasses import replace
from datetime import timedelta
from itertools import permutations
from random import Random

import pandas as pd
import pytest
from filelock import FileLock

from core.data.catalogue import load_dataset
from core.data.importing.importer import import_data
from core.data.importing.options import Options
from core.graph.names import Names
from core.runs.run import Run
from tests.support import as_model, random_dataset, train

AWKWARD = ("<b>x</b>", "$a$", "[a](b)", "</script>", "*x*", ":red[x]", "&amp;", "=1+1", "a -> b", ":smile:")
QUICK = {"epochs": 2, "min_updates": 0, "beam": 20, "validation_queries": 50}


def awkward_dataset():
    """Every name in it looks like markup of some kind."""
    dataset = random_dataset(protocol="forecast")
    entities = Names(f"{AWKWARD[i % len(AWKWARD)]} {i}" for i in range(len(dataset.entities)))
    return replace(dataset, name="awkward", entities=entities, relations=Names(AWKWARD[:3]))


DAILY = ("<b>x</b>", "&amp;", "</script>")


def daily_log(days):
    """One fact that happens every day, among others at random."""
    names, rows = [*AWKWARD[:4], "{title}"], []
    for day in days:
        date = str(pd.Timestamp("2024-01-01").date() + timedelta(day))
        pairs = Random(day).sample(list(permutations(names, 2)), 2)
        rows += [(*DAILY, date), *((one, "meets", other, date) for one, other in pairs)]
    return pd.DataFrame(rows, columns=["subject", "relation", "object", "time"])


def with_outlook(out):
    run = train(import_data(daily_log(range(40)), Options(), "daily"), "recurrency", out)
    as_model(run).outlook()
    return run


QUICK_UNDATED = {"min_queries": 8000, "rules": 20, "candidates": 16, "dimension": 8, "validation_queries": 50}
DATED = re.compile(r"(?i)\b((?-i:None)|step 0|snapshot \d|window|forecast|latest|history|happen\w*|\d{4}-\d\d)\b")
UNLISTED = {f"Person {n}": f"Land {n % 20 % 5}" for n in range(4)}  # the citizenships that `people` lacks


def people(numbers=range(160)):
    """Citizens of the land that they were born in, who play the sports of their club. No date anywhere."""
    rows = [(f"Town {n}", "lies in", f"Land {n % 5}") for n in range(20)]
    for n in numbers:
        name, club = f"Person {n}", Random(n).randrange(8)
        rows += [(name, "was born in", f"Town {n % 20}"), (name, "belongs to", f"<b>Club</b> {club}")]
        rows += [(name, "is a citizen of", f"Land {n % 20 % 5}")] * (name not in UNLISTED)
        rows += [(name, "plays", f"Sport {sport}") for sport in (club, club + 8)]
    return pd.DataFrame(rows, columns=["subject", "relation", "object"])


def without_dates(out):
    return train(import_data(people(), Options(), "people"), None, out, settings=QUICK_UNDATED)


QUICK_STATIC = {
    "tasks": "thanks,boycotts",
    "vector_epochs": 5,
    "dimension": 16,
    "hidden": 16,
    "epochs": 2,
    "updates": 5,
}
QUICK_STATIC |= {"pretrain_epochs": 2, "rounds": 10, "rule_pairs": 50}
RECIPES = {
    "static": lambda out: train(load_dataset("demo-static"), "tmapath", out, settings=QUICK_STATIC),
    "walker": lambda out: train(load_dataset("demo"), "walker", out, settings=QUICK | {"min_updates": 40}),
    "baseline": lambda out: train(load_dataset("demo"), "recurrency", out),
    "awkward": lambda out: train(awkward_dataset(), "walker", out, settings=QUICK),
    "awkward-again": lambda out: train(awkward_dataset(), "walker", out, settings=QUICK, seed=1),
}


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A run of RECIPES by name, trained once for all of pytest's workers. Tests must not change it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base) / "shared-runs"
    folder.mkdir(exist_ok=True)
    recipes = RECIPES | {"daily": with_outlook, "people": without_dates}  # not among the library's runs

    def run_named(name):
        with FileLock(folder / f"{name}.lock"):
            return Run(folder / name) if (folder / name).exists() else recipes[name](folder / name)

    return run_named


def install(home, *runs):
    """Copies, which a test may change."""
    return [Run(shutil.copytree(run.folder, home / "runs" / run.name)) for run in runs]
