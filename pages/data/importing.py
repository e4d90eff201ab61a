"""Importing a user's log, with a preview of what was understood before anything is stored."""

import streamlit as st

from core.data.dataset import Dataset
from core.data.importing.importer import import_data
from core.data.importing.layout import UnsettledError
from core.data.library import store_dataset
from core.errors import ChronopathError
from core.report.history import rows_table, snapshots_table
from core.report.words import counted

from ..shared import url
from ..shared.components import table
from ..shared.own_files import choose_source, column_words, reading_options, remembered, suggest_columns, understood
from ..shared.runs import start
from ..shared.sources import dataset_named
from ..shared.text import hint, say

_SAMPLE = 5


def import_form() -> None:
    say(
        "A table with a row for each event: subject, relation, object and time. "
        "Without a relation, it is a list of links. Without a time, you can ask what the graph is missing."
    )
    chosen = choose_source(
        "import", "A spreadsheet, CSV, Parquet, JSON Lines, RDF or GraphML file; or train, valid and test"
    )
    problem = st.container()
    options = reading_options("import", importing=True)  # offered at once, so that a large file need not be read twice
    if not chosen:
        hint("Nothing leaves this machine, and nothing is stored until you have seen what was understood.")
        return
    source, stamp = chosen
    try:
        dataset = remembered("import", (stamp, options), lambda: import_data(source, options))
    except UnsettledError as error:
        with problem:
            say(f"{error.doubt} The likeliest columns are {column_words(error.columns)}.", "problem")
            st.button("Read it that way", on_click=suggest_columns, args=("import", error.columns))
        return
    except ChronopathError as error:
        with problem:
            say(str(error), "problem")
        return
    _preview(dataset)


def _preview(dataset: Dataset) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name", dataset.name, width=280)
        usable = not dataset.shortage()
        for_outlook = url.text("import") == "outlook"
        label = "Import and see the outlook" if for_outlook and dataset.clock else "Import and train"
        training = st.button(label, type="primary", icon=":material/play_arrow:", disabled=not usable)
        keeping = st.button("Import only")
    if for_outlook and not dataset.clock:
        say("An outlook needs dates, and none were found. If there are any, set them under “How to read it”.", "note")
    left, right = st.columns(2, gap="medium")
    with left:
        size = f"{counted(len(dataset.facts), 'fact')}; entities: {len(dataset.entities):,}"
        understood(dataset.origin, "import", found=f"{size}; relations: {len(dataset.relations):,}")
    with right:
        table(rows_table(dataset, range(min(len(dataset.facts), _SAMPLE))), "sample")
        if dataset.clock:
            table(snapshots_table(dataset).drop(columns=["timestamps", "new entities"]), "snapshots", height=260)
    if training or keeping:
        name = store_dataset(dataset, name.strip() or None)
        st.session_state["import kept"].clear()
        if training and for_outlook and dataset.clock:
            url.go("outlook", run=start(dataset_named(name)).name)
        if training:
            url.go("train", data=name, run=start(dataset_named(name)).name)
        url.keep_only(data=name)
        st.rerun()
