"""Tiny runs, and what must be equal between two of them."""

import errno
import hashlib
import os
import time

from core.models.registry import MODELS
from tests.support import results

QUICK = {
    "walker": {"dimension": 4, "epochs": 1, "min_updates": 2, "beam": 5, "actions": 6, "validation_queries": 20},
    "pathsum": {"dimension": 4, "epochs": 1, "min_queries": 0, "chains": 4, "candidates": 8, "validation_queries": 20},
}
KILLS = {
    "train": ["any", "any", "save", "save", "step", "os.rename"],
    "update": ["any", "save", "os.rename", "os.remove"],
}
DATED_MODELS = [name for name, entry in MODELS.items() if entry.dated]


def quick(model):
    return {
        key: value
        for key, value in (QUICK["walker"] | QUICK["pathsum"]).items()
        if key in MODELS[model].settings.model_fields
    }


def fill_the_disk(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def contents(run):
    """The hash of every stored array: facts, weights, ranks and rules."""
    paths = sorted(run.folder.rglob("[!.]*.safetensors"))
    return {str(path.relative_to(run.folder)): hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)


def figures(run):
    """The results and the validation curve, without what the clock or the folder decides."""
    curve = [(event["position"], event["valid_mrr"]) for event in run.events() if event["kind"] == "epoch"]
    return {key: value for key, value in results(run).items() if key not in ("run", "folder", "seconds")}, curve
