import csv
import io
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from scipy import stats

from core.errors import ChronopathError
from core.jobs.sweep.plan import plan
from core.report.comparison import Seeds, comparisons
from core.report.sweep import Row, paired_p, render
from core.runs.run import Run
from core.storage import ROOT
from tests.support import command, command_json

GRID = """
[[grid]]
data = ["demo"]
models = ["transe"]
seeds = [0, 1]
settings = { epochs = 3, dimension = [8] }

[[grid]]
data = ["demo"]
models = ["recurrency"]
"""


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    (file := folder / "grid.toml").write_text(GRID)
    return file, folder / "runs", command_json("sweep", file, "--out", folder / "runs", "--device", "cpu")["rows"]


def test_a_sweep_gives_the_mean_and_spread_of_its_runs(local):
    _, runs, (transe, recurrency) = local
    scores = [command_json("resume", runs / name)["mrr"] for name in transe["runs"]]
    assert transe["model"] == "transe epochs=3 dimension=8"
    assert transe["mrr"] == pytest.approx({"mean": np.mean(scores), "sd": np.std(scores, ddof=1)})
    assert recurrency["p_against_best"] is None
    assert transe["p_against_best"] < 0.01


def test_compare_groups_a_sweeps_seeds_and_names_them_by_what_sets_them_apart(local, tmp_path):
    _, runs, _ = local
    (file := tmp_path / "wider.toml").write_text(GRID.replace("[8]", "[10]").partition("\n\n[[")[0])
    command_json("sweep", file, "--out", tmp_path / "runs", "--seeds", 1)
    found = [Run(path.parent) for folder in (runs, tmp_path / "runs") for path in folder.glob("demo*/snapshots")]
    (comparison,) = comparisons(found)
    labels = sorted(group.label for group in comparison.groups)
    assert labels == ["recurrency", "transe dimension=10", "transe dimension=8 (2 seeds)"]


def test_a_second_sweep_skips_what_is_finished_and_survives_a_failure(local, tmp_path):
    _, runs, rows = local
    logs = {path: path.read_bytes() for path in runs.glob("*/events.jsonl")}
    diverging = '[[grid]]\ndata = ["demo"]\nmodels = ["transe"]\nsettings = { learning_rate = 1e30 }\n'
    (file := tmp_path / "more.toml").write_text(diverging + GRID)
    done = command("sweep", file, "--out", runs, "--format", "csv")
    assert done.returncode == 1
    assert "diverged" in done.stderr
    assert [float(row["mrr"]) for row in csv.DictReader(io.StringIO(done.stdout))] == [r["mrr"]["mean"] for r in rows]
    assert all(path.read_bytes() == content for path, content in logs.items())


def test_a_cluster_that_loses_a_worker_gives_the_local_results(local, tmp_path):
    from distributed import Client, LocalCluster

    file, _, expected = local
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster, Client(cluster) as client:
        address = cluster.scheduler_address
        start = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1"]
        start += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        workers = [psutil.Popen(start, cwd=tmp_path, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            with ThreadPoolExecutor(1) as thread:
                sweep = thread.submit(
                    command_json, "sweep", file, "--out", tmp_path, "--scheduler", address, "--device", "cpu"
                )
                while not (victim := next((w for w in workers if mid_run(w)), None)):
                    assert not sweep.done(), sweep.result()
                    time.sleep(0.02)
                for process in [*victim.children(recursive=True), victim][::-1]:
                    process.kill()
                assert sweep.result()["rows"] == expected
        finally:
            for worker in workers:
                if worker.poll() is None:
                    worker.kill()
    assert max(log.read_text().count('"started"') for log in tmp_path.glob("*/events.jsonl")) == 2


def mid_run(worker):
    """Whether the worker's job has stored its first checkpoint, and not yet its fourth."""
    try:
        commands = [child.cmdline() for child in worker.children()]
        folders = [ROOT / words[words.index("sweep-job") + 1] / "snapshots" for words in commands]
    except (psutil.Error, ValueError):
        return False
    return any((folder / "1").exists() and not (folder / "4").exists() for folder in folders)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[grid]\n", "not a TOML file"),
        ('[[grid]]\ndata = ["demo"]\n', "grid 1 models"),
        ('[[grid]]\ndata = ["demo"]\nmodels = ["walker"]\nsettings = { hop = 2 }', "no setting 'hop'"),
    ],
)
def test_a_bad_file_is_refused_before_anything_is_written(tmp_path, text, cause):
    (file := tmp_path / "bad.toml").write_text(text)
    with pytest.raises(ChronopathError, match=cause):
        plan(file, tmp_path / "runs")
    assert not (tmp_path / "runs").exists()


def test_the_paired_test_sees_a_small_steady_gain_that_an_unpaired_one_misses():
    random = np.random.default_rng(0)
    theirs = random.random(200)
    ours = theirs + random.normal(0.01, 0.01, 200)
    assert paired_p(ours, theirs) < 0.001 < 0.5 < stats.ttest_ind(ours, theirs).pvalue
    assert paired_p(theirs, theirs) == 1


def test_names_stay_text_in_every_format():
    run = SimpleNamespace(name="run", config=SimpleNamespace(data="=a|b_&", protocol="forecast"))
    seeds = tuple(SimpleNamespace(run=run, columns=["mrr"], figures={"mrr": mrr}) for mrr in (0.25, 0.5, 0.75))
    rows = [Row(Seeds("m", seeds), paired=False, p_against_best=None)]
    assert r"| =a\|b\_& | forecast | m | 3 | 0.500 ± 0.250 | - |" in render(rows, "markdown")
    assert r"=a|b\_\& & forecast & m & 3 & 0.500 $\pm$ 0.250 & - \\" in render(rows, "latex")
    assert "'=a|b_&,forecast,m,3,0.5,0.25," in render(rows, "csv")
