"""Machines other than ours: GPUs that torch cannot use, Windows' renames, read-only installs, and other local pages."""

import asyncio
import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from streamlit import net_util

from core import api
from core.errors import ChronopathError
from core.jobs.sweep.plan import plan
from core.runs.run import Run
from core.storage import ROOT
from tests.own_data.logs import log, read, text
from tests.support import command_json


@pytest.fixture
def old_gpu(monkeypatch):
    """It is counted, and nothing runs on it."""
    ones = torch.ones

    def failing(*size, device=None, **options):
        if "cuda" in str(device):
            raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nMore advice")
        return ones(*size, device=device, **options)

    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", failing)


def test_auto_passes_over_a_gpu_that_does_not_work_and_says_why(old_gpu):
    with pytest.warns(UserWarning, match="Training on the CPU.*no kernel image"):
        model = api.train(read(log()), "recurrency")
    assert Run(model.run.folder).config.device == "auto" and model.scores()["mrr"] > 0
    with pytest.raises(ChronopathError, match=r"cannot use the GPU cuda:0: .* device\. Use --device cpu"):
        api.train(read(log()), "recurrency", device="cuda")


def test_a_sweep_s_device_applies_to_the_runs_that_it_began_elsewhere(tmp_path):
    (tmp_path / "log.csv").write_text(text(log()))
    (file := tmp_path / "sweep.toml").write_text('[[grid]]\ndata = ["log.csv"]\nmodels = ["recurrency"]')
    (job,) = plan(file, tmp_path / "runs", device="cuda:99")
    job.prepare()
    assert len(command_json("sweep", file, "--out", tmp_path / "runs", "--device", "cpu")["rows"]) == 1
    assert json.loads(job.run.config_file.read_text())["device"] == "cpu"


def test_a_rename_that_a_reader_holds_up_is_tried_again(monkeypatch):
    replace, refused = Path.replace, set()

    def as_on_windows(source, target):
        if target not in refused:
            refused.add(target)
            raise PermissionError
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    run = api.train(read(log()), "recurrency").run
    assert run.status() == "finished" and run.snapshot_folder(0) in refused


def test_kernels_compile_where_no_cache_can_be_written():
    program = """
import numba.core.caching, numpy as np
numba.core.caching._CacheLocator.ensure_cache_path = lambda self: open("/", "w")
from core.graph.index import _counting_sort
print(_counting_sort(np.arange(2, dtype=np.int32), np.array([1, 0]), 2)[0].tolist())
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).strip() == "[1, 0]"


def test_a_job_on_a_cluster_uses_the_cores_that_slurm_gave_it():
    program = """
from core.cli.sweeping import sweep_job
import os, pathlib, sys, types
sys.modules["core.jobs.sweep.execute"] = types.SimpleNamespace(do_job=lambda *_: print(os.environ["OMP_NUM_THREADS"]))
sweep_job(pathlib.Path("."), "cpu", on_cluster=True)
"""
    variables = os.environ | {"OMP_NUM_THREADS": "1", "SLURM_CPUS_PER_TASK": "4"}
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, env=variables, text=True).strip() == "4"


@pytest.mark.parametrize("origin", ["http://localhost:3000", "http://127.0.0.1:8501", "https://example.org", "null"])
@pytest.mark.parametrize("kind", ["websocket", "http"])
def test_another_page_is_refused_before_streamlit_can_look_anything_up(kind, origin, monkeypatch):
    for name in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, name, lambda: pytest.fail("an address was looked up"))
    (guard,) = runpy.run_path(str(ROOT / "app.py"))["app"]._user_middleware

    def outcome(origin):
        seen = []

        async def note(message, *_):
            seen.append(message)

        headers = [(b"host", b"localhost:8501"), (b"origin", origin.encode())]
        asyncio.run(guard.cls(note)({"type": kind, "headers": headers}, None, note))
        return seen[0].get("status", seen[0]["type"])

    assert outcome(origin) == {"websocket": "websocket.close", "http": 403}[kind]
    assert outcome("http://localhost:8501") == kind
