"""What Train and Compare say of runs that were updated, filled or stopped."""

import io
import json
import shutil
from statistics import fmean

import numpy as np
import pandas as pd
import pytest

from core import read
from core.report.comparison import comparisons, each_seed, means_table, seeds_table
from core.report.pictures.training import run_transfer, transfer_chart
from core.report.sweep import mean_by_case
from core.report.tables import to_csv
from core.runs.run import Run
from core.tasks.ranking.results import RankingResults
from tests.support import as_model, results, train

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # that these logs are small


def transfer_table(run):
    return RankingResults(run).transfer_table()


def log(first, days, seed=0):
    random = np.random.default_rng([seed, first])
    rows = [
        (f"e{subject}", "calls", f"e{(subject + random.integers(1, 4)) % 12}", f"2024-01-{day:02}")
        for day in range(first, first + days)
        for subject in range(6)
    ]
    return pd.DataFrame(rows, columns=["subject", "relation", "object", "time"])


OLD, NEW = log(1, 20), log(21, 8)


@pytest.fixture
def run_on(tmp_path):
    def make(name, first=OLD, update=None, seed=0):
        run = train(read(first, name=name, snapshots="2"), "recurrency", tmp_path / name, seed=seed)
        if update is not None:
            as_model(run).update(update)
        return run

    return make


def test_the_series_follow_the_papers_equations_and_the_baseline_has_only_an_mrr(trained):
    figures = results(run := trained("baseline"))
    h, table = figures["matrix"], transfer_table(run)
    for last in range(1, 6):
        assert table["mrr"][last] == h[last][last]
        assert table["fwt"][last] == pytest.approx(fmean(h[i - 1][i] for i in range(1, last + 1)))
        assert table["bwt"][last] == pytest.approx(fmean(h[last][i] - h[i][i] for i in range(last)))
    assert (table["fwt"][5], table["bwt"][5]) == (figures["fwt"], figures["bwt"])
    drawn = {(trace.name, trace.yaxis or "y"): list(trace.y) for trace in run_transfer(RankingResults(run)).data}
    assert drawn == {
        ("recurrency, the baseline", "y"): [run.summary(i)["baseline"]["mrr"] for i in range(6)],
        ("recurrency", "y"): table["mrr"].tolist(),
        ("recurrency", "y2"): [None, *table["fwt"][1:]],
        ("recurrency", "y3"): [None, *table["bwt"][1:]],
    }


def test_the_same_facts_are_told_by_their_content(run_on):
    plain = run_on("plain", update=NEW)
    reordered = run_on("renamed", OLD[::-1], pd.concat([OLD, NEW])[::-1], seed=1)
    other = run_on("other", update=log(21, 8, seed=1), seed=2)  # the same dates and count
    same, apart = comparisons([plain, reordered, other])
    assert [[run.name for run in comparison.runs] for comparison in (same, apart)] == [["renamed", "plain"], ["other"]]
    assert len(same.groups) == 1


def test_a_filled_seed_is_not_averaged_with_an_unfilled_one(run_on):
    first, second = (run_on(f"seed{seed}", update=NEW, seed=seed) for seed in (0, 1))
    as_model(first).resume(fill=True)
    table = means_table(comparisons([first, second])[0]).set_index("run")["bwt"]
    assert table.dropna().to_dict() == {"seed0": f"{results(first)['bwt']:.3f}"}
    assert "seed1 (matrix not filled)" in table
    as_model(second).resume(fill=True)
    assert [group.label for group in comparisons([first, second])[0].groups] == ["seed0 (2 seeds)"]


def test_after_a_two_day_update_bwt_waits_for_the_new_model(run_on):
    run = run_on("short", update=log(21, 2))
    assert results(run)["bwt"] is None and transfer_table(run).iloc[2, 1:].isna().all()
    words = RankingResults(run).gaps
    assert "2 empty cells" in words and "Snapshot 3 was too short" in words
    as_model(run).resume(fill=True)
    h = results(run)["matrix"]
    assert results(run)["bwt"] == pytest.approx(fmean(h[2][i] - h[i][i] for i in (0, 1)))


def test_a_stopped_run_shows_only_what_it_stored(trained, tmp_path):
    run = Run(shutil.copytree(trained("baseline").folder, tmp_path / "stopped"))
    shutil.rmtree(run.snapshot_folder(5))
    with run.events_file.open("a") as events:
        events.write("\n" + json.dumps({"kind": "stopped", "time": 0}))
    matrix = RankingResults(run).matrix_so_far()
    assert matrix[4][5] is None and matrix[5] == [None] * 6
    assert comparisons([run])[0].groups[0].spread("fwt").mean == transfer_table(run)["fwt"].iloc[-1]


def test_downloads_hold_each_seeds_numbers_and_the_chart_their_mean(trained):
    (comparison,) = comparisons([trained("awkward"), trained("awkward-again")])
    saved = pd.read_csv(io.BytesIO(to_csv(seeds_table(comparison))))
    assert saved[["seed", "mrr", "bwt", "recurrency_mrr"]].to_numpy().tolist() == [
        [run.config.seed, (figures := results(run))["mrr"], figures["bwt"], figures["recurrency"]["mrr"]]
        for run in comparison.runs
    ]
    means = each_seed(comparison, transfer_table).groupby("snapshot")["mrr"].mean()
    chart = transfer_chart({"both": list(map(transfer_table, comparison.runs))}, 6, "forecast", 300)
    assert list(chart.data[1].y) == pytest.approx(means.tolist())


@pytest.mark.parametrize("names", [["baseline"], ["awkward", "awkward-again"]])
def test_a_sweep_tests_the_figure_by_which_it_chooses(trained, names):
    runs = [trained(name) for name in names]
    facts = mean_by_case(list(map(RankingResults, runs)))
    assert facts.mean() == pytest.approx(fmean(results(run)["mrr"] for run in runs), rel=1e-9)
    assert 2 * len(facts) == results(runs[0])["queries"]
