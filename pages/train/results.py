"""Where a ranking run's score comes from, and what the run was asked to do."""

from statistics import fmean

import pandas as pd
import streamlit as st

from core.report.comparison import setting_words
from core.report.paper import papers_caveat, papers_figures
from core.report.pictures.comparison import breakdown_chart
from core.report.tables import scores_table
from core.report.words import interval_words, term
from core.runs.run import Run
from core.tasks.ranking.fact_test import MAY_WALK
from core.tasks.ranking.results import RankingResults
from core.tasks.ranking.tables import TWO_RECURRENCIES, breakdown_table

from ..shared import url
from ..shared.components import as_table, chart, downloads, table
from ..shared.opened import breakdown_of
from ..shared.text import hint, say

_CHARTED = 10


def show_results(run: Run) -> None:
    if not (report := breakdown_of(run)).interval:
        say("There are no test results yet. They appear when the model has been tested.")
        return
    table(scores_table(results := RankingResults(run)), "scores")
    if results.gaps:
        hint(results.gaps)
    if (config := run.config).model == "recurrency":
        hint(TWO_RECURRENCIES)
    kind = url.choice(st.segmented_control, "Split the test queries by", "by", list(report.parts), required=True)
    baseline = results.baseline_name
    rows = sorted(report.parts[kind], key=lambda row: -row.queries * (kind == "relation"))
    chart(
        breakdown_chart({config.model: rows[:_CHARTED]}, config.protocol, baseline), "breakdown", f"{run.name} {kind}"
    )
    overall = fmean([row.mrr for row in rows], [row.queries for row in rows])
    commonest = f" The chart has the {_CHARTED} commonest." * (len(rows) > _CHARTED)
    whose = ", as answered by the model that had just learned its snapshot" * (run.learned() > 1)
    hint(
        f"Each test query counts once{whose}. Over them all, "
        f"the MRR is {overall:.3f}, with a 95% interval of {interval_words(report.interval, 3)}.{commonest}"
    )
    table(frame := breakdown_table(rows, kind, baseline), "breakdown rows", height=380)
    downloads(f"by-{kind}", lambda: frame)
    papers_table(config.data, config.protocol)
    if results.tasks:
        as_table("tasks", results.tasks_table, "Fact MAP for each task")
        before = ", taken before any update" * bool(results.updates)
        hint(f"Fact MAP is on the path finders' true and false pairs{before}. {MAY_WALK}")


def papers_table(data: str, protocol: str, key: str = "") -> None:
    if len(reported := papers_figures(data, protocol)):
        table(reported, f"paper {key}")
        hint(papers_caveat(data))


def show_settings(run: Run) -> None:
    config, fields = run.config, run.config.entry.settings.model_fields
    about = config.model_dump(include={"data", "model", "protocol", "preset", "seed", "split_seed", "device"})
    rows = [
        (term(key), setting_words(value), fields[key].description if key in fields else "")
        for key, value in (about | config.settings).items()
        if key != "protocol" or config.entry.dated
    ]
    table(pd.DataFrame(rows, columns=["setting", "value", "meaning"]), "settings")
    hint(f"Stored in {run.folder}")
