"""Which is better, and where?"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations

import streamlit as st

from core.report.comparison import Comparison, comparisons, differing_settings, means_table, seeds_table, share_a_test
from core.report.pictures.comparison import figure_chart
from core.runs.library import list_runs
from core.runs.run import Run
from core.tasks.ranking.fact_test import MAY_WALK
from core.tasks.ranking.tables import TWO_RECURRENCIES
from core.tasks.registry import describe
from pages.compare import ranking
from pages.compare.run_list import run_list
from pages.shared import url
from pages.shared.components import chart, downloads, grid, table
from pages.shared.runs import header, nothing_yet
from pages.shared.text import hint, problems_shown, say
from pages.train.results import papers_table

Views = dict[str, Callable[[Comparison, str], None]]
OWN_VIEWS: dict[str, Views] = {"ranking": dict(ranking.VIEWS)}  # of each kind of question, beside those that all have


def scores(comparison: Comparison, key: str) -> None:
    table(frame := means_table(comparison), f"scores {key}")
    downloads(f"scores-{key}", lambda: seeds_table(comparison))
    if len(comparison.runs) > len(comparison.groups):
        hint("Runs that differ only in seed are one row: their mean ± their standard deviation. The files list each.")
    if any(run.config.model == comparison.fullest.baseline_name for run in comparison.runs):
        hint(TWO_RECURRENCIES)
    if comparison.guests:
        hint(f"All are tested on the same true and false pairs. {MAY_WALK}")
    ranking.gaps(comparison)
    charted = [name for name in frame.columns[1:] if not name.startswith("hits")]
    for cell, name in zip(grid(len(charted)), charted, strict=False):
        with cell:
            chart(figure_chart(comparison, name), f"{name} {key}")
    papers_table(comparison.runs[0].config.data, comparison.protocol, key)


def settings(comparison: Comparison, key: str) -> None:
    if len(frame := differing_settings(comparison)):
        table(frame, f"settings {key}")
    else:
        say("No setting differs.")


def views_of(comparison: Comparison) -> Views:
    entry = comparison.runs[0].config.entry
    unfit = () if entry.dated or comparison.fullest.run.learned() > 1 else ranking.LIFELONG
    own = {name: view for name, view in OWN_VIEWS.get(entry.task, {}).items() if name not in unfit}
    return {"Scores": scores, **own, "Settings": settings}


def each_comparison(name: str, found: Sequence[Comparison]) -> None:
    for number, comparison in enumerate(found, 1):
        if view := views_of(comparison).get(name):
            say(comparison.title, "title")
            with problems_shown():
                view(comparison, str(number))


def compared(runs: Sequence[Run]) -> list[Run]:
    """Those in the address; by default, all that can share an axis with the run in hand."""
    readable = [run for run in runs if not describe(run).problem]
    if url.texts("runs") or not readable:
        return [run for run in readable if run.name in url.texts("runs")]
    in_hand = next((run for run in readable if run.name == st.session_state.get("run in hand")), readable[0])
    return [run for run in readable if share_a_test(run, in_hand)]


def side_by_side(found: Sequence[Comparison]) -> None:
    if not found:
        say("Click runs that have results, and they are compared here.")
        return
    with st.container():
        if not all(share_a_test(one.runs[0], other.runs[0]) for one, other in combinations(found, 2)):
            say("These runs differ in their facts, split, tasks or protocol, so their figures are kept apart.", "note")
    names = [name for views in sorted(map(views_of, found), key=len, reverse=True) for name in views]
    url.tabs({name: partial(each_comparison, name, found) for name in names})


row = header("Which is better, and where?")
if not (runs := list_runs()):
    nothing_yet("Here you set runs side by side: their scores, curves and settings, and where each one is strong.")
    st.stop()

chosen = compared(runs)
left, right = st.columns([1, 2], gap="medium")
with left:
    run_list(runs, chosen, row)
with right:
    side_by_side(comparisons(chosen[::-1]))
