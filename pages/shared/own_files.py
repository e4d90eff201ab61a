"""Choosing a user's file and saying how to read it, for an import, an update or a list of queries."""

from collections.abc import Callable
from typing import Any, TypeVar

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.data.importing.files import SUFFIXES, File
from core.data.importing.log import Source
from core.data.importing.options import DATE_READINGS, PERIODS, STEPS, Options
from core.data.reading import Reading
from core.report.words import counted, term
from core.storage import user_path

from .components import table
from .text import hint, say
from .wording import in_app_words

Result = TypeVar("Result")
_ROLES = ("subject", "relation", "object", "time", "end", "group")
_AUTOMATIC: dict[str, Any] = {"placeholder": "automatic", "persist_state": "page"}


def choose_source(key: str, label: str) -> tuple[Source, object] | None:
    """The upload or else the path, and a stamp that changes when its contents do."""
    chosen = _chosen(key, label)
    if st.session_state.get("last file") != (stamp := chosen and chosen[1]):  # these were said of the last file alone
        suggested = dict.fromkeys(st.session_state.pop("suggested boxes", ()), "")
        st.session_state.update({"last file": stamp, "trust times": False, **suggested})
    return chosen


def _chosen(key: str, label: str) -> tuple[Source, object] | None:
    kept: list[UploadedFile] = st.session_state.setdefault(f"{key} kept", [])  # Streamlit empties a box out of sight

    def keep() -> None:
        kept[:] = st.session_state[f"{key} upload"]

    left, right = st.columns([3, 2])
    kinds = ", ".join(SUFFIXES)
    in_box = left.file_uploader(label, accept_multiple_files=True, key=f"{key} upload", help=kinds, on_change=keep)
    if kept and not in_box:
        with left.container(horizontal=True, vertical_alignment="center"):
            hint(f"Using {', '.join(each.name for each in kept)}")
            st.button("Remove", type="tertiary", key=f"{key} remove", on_click=kept.clear)
    typed = right.text_input("Or the path of a file or folder on this machine", key=f"{key} path", persist_state="page")
    uploads, typed = in_box or kept, typed.strip().strip('"')
    if uploads:
        return [File(each.name, each.getvalue()) for each in uploads], [each.file_id for each in uploads]
    if not typed:
        return None
    path = user_path(typed)
    files = [path, *(path.iterdir() if path.is_dir() else ())]
    return path, [(str(file), file.stat().st_mtime_ns) for file in files if file.exists()]


def reading_options(key: str, importing: bool = False) -> Options:
    """Only an import chooses the time step and the snapshots; later files follow the run's."""
    panel, about = st.expander("How to read it"), "A column's name, its number, or `none`."
    columns = {
        role: box.text_input(f"{term(role)} column", key=f"{key} {role}", help=about, **_AUTOMATIC).strip()
        for role, box in zip(_ROLES, panel.columns(len(_ROLES)), strict=True)
    }
    dates, sheet, encoding, step, cuts, trust = panel.columns(len(_ROLES), vertical_alignment="bottom")
    custom: dict[str, Any] = _AUTOMATIC | {"index": None, "accept_new_options": True}
    chosen: dict[str, Any] = {
        "dates": dates.selectbox("Dates", DATE_READINGS, key=f"{key} dates", help="Or type a pattern.", **custom),
        "sheet": sheet.text_input("Sheet", key=f"{key} sheet", **_AUTOMATIC),
        "encoding": encoding.text_input("Encoding", key=f"{key} encoding", **_AUTOMATIC),
    }
    if importing:
        chosen["step"] = step.selectbox("Step", STEPS, index=None, key=f"{key} step", **_AUTOMATIC)
        about = "Or type a count, or starting dates with commas between."
        chosen["snapshots"] = cuts.selectbox("Snapshots", ["growth", *PERIODS], key=f"{key} cuts", help=about, **custom)
    about = "A time far from the rest is taken for a slip, unless you say that it is right."
    trusted = key != "queries" and trust.checkbox("Trust far-off times", key="trust times", help=about)
    given = {role: column for role, column in columns.items() if column}
    return Options(given or None, **{name: value or None for name, value in chosen.items()}, trust_times=trusted)


def suggest_columns(key: str, columns: dict[str, str]) -> None:
    """Fill in the boxes of `reading_options`."""
    boxes = {f"{key} {role}": columns[role] for role in _ROLES if role in columns}
    st.session_state.update({"suggested boxes": list(boxes), **boxes})


def column_words(columns: dict[str, str]) -> str:
    return "; ".join(f"{term(role).lower()}: {column}" for role, column in columns.items())


def remembered(key: str, stamp: object, read: Callable[[], Result]) -> Result:
    """A file is read once, not on every rerun."""
    if st.session_state.get(f"{key} read", (None,))[0] != stamp:
        with st.spinner("Reading the file"):
            st.session_state[f"{key} read"] = stamp, read()
    result: Result = st.session_state[f"{key} read"][1]
    return result


def understood(report: Reading, key: str, **more: object) -> None:
    """What the reader made of a file: from a data set's `origin` or an update's `report`."""
    rows = {
        "file": f"{report['source']} ({report['format']}, {counted(report['rows'], 'row')})",
        "columns": column_words(report["columns"]),
        "not used": ", ".join(report["unused_columns"]),
        "dates": in_app_words(report.get("dates") or ""),
        "time step": report.get("step"),
        "duplicates": f"{counted(report['duplicates'], 'repeated row')} merged" if report["duplicates"] else "none",
        "split": report.get("split"),
    }
    listed = [(term(name), str(value)) for name, value in (rows | more).items() if value]
    table(pd.DataFrame(listed, columns=["what was understood", " "]), f"{key} understood")
    for note in report["notes"]:
        say(note, "note")
    for warning in report.get("warnings", ()):
        say(warning, "problem")
