"""A ranking run as it learns: its scores, its transfer, its curves and its matrix."""

import streamlit as st

from core.jobs.orders import Order
from core.jobs.worker import launch
from core.report.pictures.training import curve_chart, matrix_chart, run_transfer
from core.report.words import term
from core.runs.run import Run
from core.tasks.ranking.fact_test import MAY_WALK
from core.tasks.ranking.results import RankingResults
from core.tasks.ranking.tables import TWO_RECURRENCIES, curves_table, matrix_table, model_figures

from ..shared.components import as_table, chart
from ..shared.text import hint

MEANINGS = {
    "mrr": "Mean reciprocal rank on test queries: 1 if the right answer always comes first, 0.5 if always second. "
    "It is a mean over the snapshots' models; under completion, each is tested on all snapshots so far.",
    "recurrency": "The MRR of `recurrency` on the same queries. It repeats what happened lately. It sits each test "
    "once, so it has no FWT or BWT.",
    "hits10": "How often the right answer is among the first ten.",
    "fwt": "Forward transfer: the mean MRR on each snapshot before it was learned.",
    "bwt": "Backward transfer: how the MRR on earlier snapshots has changed since. Below zero is forgetting.",
}
_WITHOUT_DATES = {
    "mrr": "Mean reciprocal rank on test queries, among all entities: 1 if the right answer always comes first, 0.5 if "
    "always second. Other true answers are left out.",
    "recurrency": "The MRR of giving each relation's commonest answers, on the same queries.",
    "fact_map": f"How well true facts are ranked above false ones: mean average precision. {MAY_WALK}",
}


def learning(run: Run) -> None:
    results, protocol = RankingResults(run), run.config.protocol
    curves, matrix, snapshots = curves_table(run.events()), results.matrix_so_far(), results.planned_snapshots
    with st.container():
        _scores(results, snapshots)
        _gaps(results)
    if lifelong := snapshots > 1:
        chart(run_transfer(results, 215), "transfer", run.name)
    left, right = st.columns(2)
    places = [(left, "validation"), (left if lifelong else right, "own figure")]
    for (place, key), figure in zip(places, ["valid_mrr", *model_figures(curves)], strict=False):
        with place:
            chart(curve_chart(curves, figure, snapshots, protocol, 245 if lifelong else 320), key, run.name)
    if lifelong:
        with right:
            chart(matrix_chart(matrix, protocol, height=245 if snapshots <= 6 else 340), "matrix", run.name)
            hint("Down a column: does it forget? Right of the diagonal: how does it do before learning?")
        as_table("transfer", results.transfer_table, "MRR, FWT and BWT as a table")
        as_table("matrix", lambda: matrix_table(matrix, protocol), "The matrix as a table")
    elif run.config.entry.dated:
        hint("FWT and BWT compare snapshots, and this data has only one. Adding new facts makes a second.")
    else:
        hint("Validation can look worse than the test: it may not see test facts, so it counts those answers as wrong.")
    as_table("curves", lambda: curves, "The curves as a table")


def _scores(results: RankingResults, snapshots: int) -> None:
    scores = results.figures | {"recurrency": results.baseline.get("mrr")}
    meanings = MEANINGS if results.run.config.entry.dated else MEANINGS | _WITHOUT_DATES
    keys = [key for key in meanings if snapshots > 1 or key not in ("fwt", "bwt")]
    for column, key in zip(st.columns(len(meanings)), keys, strict=False):
        label, value = {"mrr": "Test MRR", "recurrency": "Baseline's MRR"}.get(key, term(key)), scores[key]
        column.metric(label, "–" if value is None else f"{value:{'+' * (key == 'bwt')}z.3f}", help=meanings[key])
    if results.run.config.model == "recurrency" and scores["mrr"] != scores["recurrency"]:
        hint(TWO_RECURRENCIES)


def _gaps(results: RankingResults) -> None:
    """Why a figure is missing, and the button that fills the matrix."""
    if results.gaps:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            hint(results.gaps)
            if results.transfer.missing() and results.run.status() == "finished" and st.button("Fill the matrix"):
                launch(results.run, Order(fill=True))
                st.rerun()
