import os
import subprocess
import sys

import pytest

from core.jobs.worker import work
from core.runs.run import Run
from core.storage import ROOT
from tests.reliability.runs import KILLS, QUICK, contents, figures


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the workers are forked")
def test_a_worker_killed_at_20_seeded_moments_resumes_to_the_same_bytes(tmp_path):
    subprocess.run([sys.executable, "-m", "tests.reliability.killer", tmp_path], cwd=ROOT, check=True)
    cases = [(model, task, n) for model in QUICK for task, kinds in KILLS.items() for n in range(len(kinds))]
    assert len(cases) == 20
    for model, task, number in cases:
        run, unbroken = (Run(tmp_path / f"subject-{model}-{task}-{end}") for end in (number, "unbroken"))
        assert run.status() == "interrupted", run
        assert run.dataset.snapshots == max(run.learned(), 2), run  # no facts without their checkpoint
        work(run)
        assert run.status() == "finished", run
        assert contents(run) == contents(unbroken) and figures(run) == figures(unbroken), run
