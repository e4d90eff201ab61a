"""A file of queries, answered as a table."""

from functools import partial

import pandas as pd
import streamlit as st

from core.data.importing.log import Source
from core.data.importing.options import Options
from core.report.forecasts import forecast_table
from core.report.words import counted

from ..shared import url
from ..shared.components import downloads, page_of, table
from ..shared.own_files import choose_source, reading_options, remembered
from ..shared.text import hint, say
from ..shared.wording import in_app_words
from .scene import SELECTION, Scene

_TOP = 3


def many_view(scene: Scene) -> None:
    dated = bool(scene.dataset.clock)
    parts = ["subject", "relation", "object", *["time"] * dated]
    say(
        f"A file with {', '.join(parts[:-1])} and {parts[-1]}. Leave the end that you ask for blank, or write ? "
        "there. With both ends, you get that fact's rank."
    )
    if not (chosen := choose_source("queries", "A file of queries")):
        if dated:
            hint("With no time, a query is about the next step after the last fact.")
        return
    source, stamp = chosen
    options = reading_options("queries")
    model = scene.source, scene.prediction.snapshot, scene.without, scene.added
    answers = remembered("queries", (model, stamp, options), partial(_answer, scene, source, options))
    if refused := int(answers["answer"].isna().sum()):
        say(f"{counted(refused, 'row')} could not be answered; the last column says why.", "problem")
    downloads("answers", lambda: answers)
    shown = answers.iloc[page_of(len(answers), "answer")].astype(object).where(answers.notna(), None)
    asked = shown[[*parts, "answer"]].to_dict("records")
    frame = shown[[*parts, "rank", "answer", "probability"]].infer_objects()
    frame[["subject", "object"]] = frame[["subject", "object"]].fillna("?")
    frame["top reason"] = shown["reason"].where(shown["reason"].notna(), shown["note"].fillna("").map(in_app_words))
    table(frame, "answers of many", [row if row["answer"] else None for row in asked], _open, height=420)
    given = "the subject does this at that time, to whom" if dated else "the graph lacks such a fact, which is it"
    hint(f"Each probability is conditional: if {given}? Click a row for its paths.")


def _open(row: dict[str, str | None]) -> None:
    """With the what-if that the row was answered under. A whole fact is asked from its subject."""
    asked = row | {"object": None} if row["subject"] else row
    url.change(**dict.fromkeys((*SELECTION, "view")) | asked)


def _answer(scene: Scene, source: Source, options: Options) -> pd.DataFrame:
    bar, predictor, snapshot = st.progress(0.0), scene.source.predictor, scene.prediction.snapshot
    answers = forecast_table(
        predictor, source, _TOP, options, snapshot, bar.progress, without=scene.without, added=scene.added
    )
    bar.empty()
    return answers
