"""Which is better, and where?"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.report.comparison import (
    Comparison,
    comparison_key,
    comparisons,
    differing_settings,
    each_seed,
    pooled,
    scores_table,
    seeds_table,
)
from core.report.findings import SCORES
from core.report.overview import describe
from core.report.pictures import comparison as charts
from core.report.pictures.training import matrix_chart, score_range
from core.report.progress import TWO_RECURRENCIES, curves_table, gaps_words, transfer_table
from core.report.tables import breakdown_table, matrix_table
from core.runs.library import list_runs
from core.runs.run import Run
from core.tasks.ranking.breakdown import calibration_error
from core.tasks.ranking.results import results, stored_transfer
from pages.compare.run_list import run_list
from pages.shared import url
from pages.shared.components import as_table, chart, downloads, table
from pages.shared.opened import breakdown_of
from pages.shared.runs import header, nothing_yet
from pages.shared.text import hint, problems_shown, say
from pages.train.results import papers_table

TEMPORAL = ("mrr", "hits1", "hits3", "hits10", "fwt", "bwt")


def grid(cells: int) -> list[Any]:
    return [cell for _ in range(0, cells, 2) for cell in st.columns(2)]


def gaps(comparison: Comparison) -> None:
    for group in () if comparison.static else comparison.groups:
        run = group.runs[0]
        if words := gaps_words(stored_transfer(run), run.config.protocol):
            hint(f"{group.label}: {words}")


def scores(comparison: Comparison, key: str) -> None:
    figures = SCORES if comparison.static else TEMPORAL
    table(frame := scores_table(comparison, figures), f"scores {key}")
    downloads(f"scores-{key}", lambda: seeds_table(comparison, figures))
    if any(len(group.runs) > 1 for group in comparison.groups):
        hint("Runs that differ only in seed are one row: their mean ± their standard deviation. The files list each.")
    if any(run.config.model == comparison.baseline for run in comparison.runs):
        hint(TWO_RECURRENCIES)
    gaps(comparison)
    charted = [name for name in figures if name in frame and not name.startswith("hits")]
    for cell, name in zip(grid(len(charted)), charted, strict=False):
        with cell:
            chart(charts.figure_chart(comparison, name), f"{name} {key}")
    papers_table(comparison.data, comparison.protocol, key)


def curves(comparison: Comparison, key: str) -> None:
    if pick := chart(charts.curves_chart(comparison), f"curves {key}"):
        url.go("train", run=comparison.groups[pick["group"]].runs[pick["run"]].name)
    hint("Click a curve to open its run.")
    as_table(f"curves-{key}", lambda: each_seed(comparison, lambda run: curves_table(run.events())))


def transfer(comparison: Comparison, key: str) -> None:
    if comparison.fullest.runs[0].learned() == 1:
        say("These runs have learned one snapshot, and transfer needs two.")
        return
    chart(charts.transfers_chart(comparison), f"transfer {key}")
    hint(
        "Test MRR is on each snapshot just after learning it. FWT is the mean MRR on snapshots before learning them. "
        "BWT is how the MRR on earlier ones has changed: below zero is forgetting."
        + " Bars are the seeds' standard deviation."
        * (len(comparison.runs) > len(comparison.groups))
    )
    gaps(comparison)
    as_table(f"transfer-{key}", lambda: each_seed(comparison, transfer_table))


def forgetting(comparison: Comparison, key: str) -> None:
    matrices = {group.label: group.matrix() for group in comparison.groups}
    if max(map(len, matrices.values())) == 1:
        say("These runs have learned one snapshot, so there is nothing to forget.")
        return
    chart(charts.retention_chart(comparison), f"retention {key}")
    hint("A level line means that an old test set is answered as well as ever; a falling one is forgetting.")
    gaps(comparison)
    scale = score_range(matrices.values())
    cells = grid(len(matrices))
    for number, (label, matrix) in enumerate(matrices.items()):
        with cells[number]:
            say(label)
            chart(matrix_chart(matrix, comparison.protocol, scale), f"matrix {key} {number}")
    as_table(
        f"matrices-{key}",
        lambda: each_seed(comparison, lambda run: matrix_table(results(run)["matrix"], comparison.protocol)),
    )


def novelty(comparison: Comparison, key: str) -> None:
    parts = {group.label: pooled([breakdown_of(run)["novelty"] for run in group.runs]) for group in comparison.groups}
    chart(charts.novelty_chart(parts, comparison.protocol), f"novelty {key}")
    hint("Repeating the past is easy. The hard case is a pair that was never linked before.")
    as_table(
        f"novelty-{key}",
        lambda: each_seed(comparison, lambda run: breakdown_table(breakdown_of(run)["novelty"], "novelty")),
    )


def calibration(comparison: Comparison, key: str) -> None:
    parts = {group.runs[0].name: breakdown_of(group.runs[0])["calibration"] for group in comparison.groups}
    chart(charts.calibration_chart(parts, comparison.protocol), f"calibration {key}")
    hint("Below the dashed line, a model is surer than it should be. Of several seeds, one is shown.")
    errors = pd.DataFrame({"run": name, "calibration_error": calibration_error(rows)} for name, rows in parts.items())
    table(errors, f"calibration error {key}")
    hint("The calibration error is the gap between stated and observed, averaged over the test queries.")
    as_table(
        f"calibration-{key}", lambda: each_seed(comparison, lambda run: pd.DataFrame(breakdown_of(run)["calibration"]))
    )


def settings(comparison: Comparison, key: str) -> None:
    if len(frame := differing_settings(comparison)):
        table(frame, f"settings {key}")
    else:
        say("No setting differs.")


def each_comparison(view: Callable[[Comparison, str], None], found: Sequence[Comparison]) -> None:
    for number, comparison in enumerate(found, 1):
        if view in (scores, settings) or not comparison.static:
            say(comparison.title, "title")
            with problems_shown():
                view(comparison, str(number))


def compared(runs: Sequence[Run]) -> list[Run]:
    """Those in the address; by default, all that can share an axis with the run in hand."""
    readable = [run for run in runs if "problem" not in describe(run)]
    if url.texts("runs") or not readable:
        return [run for run in readable if run.name in url.texts("runs")]
    in_hand = next((run for run in readable if run.name == st.session_state.get("run in hand")), readable[0])
    return [run for run in readable if comparison_key(run) == comparison_key(in_hand)]


def comparison(found: Sequence[Comparison]) -> None:
    if not found:
        say("Click runs that have results, and they are compared here.")
        return
    with st.container():
        if len(found) > 1:
            say("These runs differ in their facts, split, tasks or protocol, so their figures are kept apart.", "note")
    views = {"Scores": scores}
    if not all(comparison.static for comparison in found):
        views |= {"Transfer": transfer, "Forgetting": forgetting, "Curves": curves}
        views |= {"Novelty": novelty, "Calibration": calibration}
    url.tabs({name: partial(each_comparison, view, found) for name, view in (views | {"Settings": settings}).items()})


row = header("Which is better, and where?")
if not (runs := list_runs()):
    nothing_yet("Here you set runs side by side: their scores, curves and settings, and where each one is strong.")
    st.stop()

chosen = compared(runs)
left, right = st.columns([1, 2], gap="medium")
with left:
    run_list(runs, chosen, row)
with right:
    comparison(comparisons(chosen[::-1]))
