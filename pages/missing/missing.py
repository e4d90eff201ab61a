"""What is missing?"""

from functools import partial

import pandas as pd
import streamlit as st

from core.report.missing import NONE, SCORE, band_words, missing_table, trial_words
from core.report.words import fact_words
from pages.explain.scene import query_address
from pages.shared import url
from pages.shared.components import downloads, search, table
from pages.shared.runs import header, run_to_ask
from pages.shared.text import hint, say

SIZES = (20, 50, 100)


def narrow(kind: str, name: str) -> None:
    url.change(**{kind: name})


purpose = "Here you see the facts that a graph without dates is likeliest to lack, why, and how far to trust that."
source = run_to_ask(header("What is missing?"), purpose, "missing")
dataset, (left, middle, right) = source.dataset, st.columns([3, 3, 1])
for column, kind, names in ((left, "entity", dataset.entities), (middle, "relation", dataset.relations)):
    with column:
        search(kind.title(), names, url.text(kind), f"missing {kind}", partial(narrow, kind), "Any", clearable=True)
top = url.choice(right.selectbox, "How many", "top", SIZES)
with st.spinner("Looking for gaps"):
    suggestions = source.suggest(top, url.text("entity") or None, url.text("relation") or None)
if not suggestions:
    say(NONE, "reading")
    st.stop()

say(trial_words(source.missing.trial), "reading")
found = missing_table(dataset, suggestions)
shown = pd.DataFrame(
    {
        "likely missing, and why": f"{fact_words(dataset, each.fact)}{' ✓' * held_out}\n{reason}",
        "score": each.score,
        "record": band_words(each.band),
    }
    for each, held_out, reason in zip(suggestions, found["held_out"], found["reason"], strict=True)
)
row = table(shown, "missing", range(len(shown)), height=400)
hint(
    f"Click a fact for all its evidence. {SCORE} The record counts the test facts among the tested suggestions "
    "nearest in score. In a large graph, naming an entity or a relation searches deeper."
    + " ✓ marks a held-out fact."
    * bool(found["held_out"].any())
)
downloads("missing", lambda: found)
if row is not None:
    prediction = suggestions[row].prediction
    answer = dataset.entities[prediction.answers[0].entity]
    url.go("explain", run=source.run.name, answer=answer, **query_address(dataset, prediction.query))
