"""Helpers that tests share."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from core import open_run
from core.data.dataset import assemble
from core.graph.clock import Clock
from core.jobs.request import configure
from core.jobs.worker import work
from core.runs.library import create_run
from core.storage import ROOT
from core.tasks.registry import describe, results_of


def lacking(reason):
    """Skip on a contributor's machine; fail in CI, where everything must run."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def random_dataset(seed=0, facts=400, entities=20, relations=3, times=30, protocol="completion", cuts=(15,)):
    random = np.random.default_rng(seed)
    rows = np.unique(random.integers([entities, relations, entities, times], size=(facts, 4)), axis=0)
    names = [f"role {i % 3} (group {i // 3})" for i in range(entities)], [f"r{i}" for i in range(relations)]
    return assemble("random", random.permutation(rows), *names, Clock("step"), protocol=protocol, window=4, cuts=cuts)


def train(dataset, model, out, **options):
    """A finished run in the folder `out`, trained in this process."""
    run = create_run(*configure(dataset, model, **{"device": "cpu"} | options), out)
    work(run, queue=False)
    return run


def command(*arguments):
    """The CLI in a process of its own."""
    words = [sys.executable, "-m", "core", *map(str, arguments)]
    return subprocess.run(words, cwd=ROOT, capture_output=True, encoding="utf-8", check=False)


def command_json(*arguments):
    done = command(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def results(run):
    """As `train --json` prints them."""
    return results_of(run).to_json()


def breakdown(run):
    return results_of(run).to_json(detailed=True)["breakdown"]


def missing_cells(run):
    return results_of(run).transfer.missing()


def described(run):
    """As `runs --json` prints it."""
    return describe(run).to_json()


def as_model(run):
    return open_run(run.folder)
