"""The form that starts a run. A model's part of it comes from its typed settings."""

import csv
import io
from typing import Any, Literal, get_args, get_origin

import streamlit as st
from pydantic.fields import FieldInfo

from core.data.dataset import Dataset
from core.insight.words import term
from core.models.registry import MODELS, Entry
from core.runs.config import default_model
from core.runs.static.tasks import choose_tasks

from . import url
from .runs import STATIC_DEMO_TASKS, start
from .sources import data_names, dataset_named, is_available
from .text import hint, problems_shown

PROTOCOLS = {
    "completion": "Fill in facts hidden at random; a query also sees its own day",
    "forecast": "Predict later facts; a query sees only what came before it",
}
_SEEDS: dict[str, Any] = {"min_value": 0, "max_value": 2**32 - 1, "step": 1}


def new_run_form() -> None:
    name = url.choice(st.selectbox, "Data", "data", data_names(), resets=["model"])
    if not is_available(name):
        hint("This data set is not on this machine yet.")
        url.link("data", "See its terms and download it", data=name)
        return
    dataset = dataset_named(name)
    models = [entry.name for entry in MODELS.values() if entry.static == (dataset.clock is None) and entry.installed]
    entry = MODELS[url.choice(st.selectbox, "Model", "model", models, default_model(dataset))]
    hint(f"{entry.summary}.")
    left, right = st.columns(2)
    preset = left.selectbox("Preset", ["default", *entry.settings.presets], help="`paper` is sized for a GPU.")
    options: dict[str, Any] = {"preset": preset, "seed": right.number_input("Seed", **_SEEDS)}
    options["device"] = st.selectbox("Device", ["auto", "cpu", "cuda"], help="`auto` takes a GPU if there is one.")
    tasks = _tasks(dataset) if entry.static else {}
    button = st.container()
    with st.expander("More settings"):
        if dataset.clock:
            protocols, own = list(PROTOCOLS), list(PROTOCOLS).index(dataset.protocol)
            options["protocol"] = st.radio("Protocol", protocols, own, captions=list(PROTOCOLS.values()))
        options["split_seed"] = st.number_input("Split seed", help="Draws the completion protocol's split.", **_SEEDS)
        options["settings"] = _settings(entry, preset, dataset) | tasks
    with button, problems_shown():
        if st.button("Start training", type="primary", icon=":material/play_arrow:", width="stretch"):
            url.change(run=start(dataset, entry.name, **options).name, view=None)
            st.rerun()


def _tasks(dataset: Dataset) -> dict[str, str]:
    offered = [dataset.relations[task] for task in choose_tasks(dataset, "")]
    default = STATIC_DEMO_TASKS if dataset.name == "demo-static" else ()
    chosen = st.multiselect("Relations to learn", offered, default, placeholder=f"All {len(offered)}")
    csv.writer(line := io.StringIO(), lineterminator="").writerow(chosen)
    return {"tasks": line.getvalue()}


def _settings(entry: Entry, preset: str, dataset: Dataset) -> dict[str, Any]:
    """Only what the user changed."""
    defaults = entry.settings.resolve(preset, {}, {"window": dataset.window} if dataset.clock else {})
    changes = {}
    for name, field in entry.settings.model_fields.items():
        default = getattr(defaults, name)
        if name != "tasks" and (value := _field(name, field, default, f"{entry.name} {name} {default}")) != default:
            changes[name] = value
    return changes


def _field(name: str, field: FieldInfo, default: Any, key: str) -> Any:
    """Limits are left to the settings' own checks, which say what is wrong."""
    common: dict[str, Any] = {"label": term(name), "key": key, "help": field.description}
    if isinstance(default, bool):
        return st.toggle(value=default, **common)
    if get_origin(field.annotation) is Literal:
        options = get_args(field.annotation)
        return st.selectbox(options=options, index=options.index(default), **common)
    if isinstance(default, int):
        return st.number_input(value=default, **common)
    if isinstance(default, float):
        return st.number_input(value=default, step=default / 10 or 0.01, format="%g", **common)
    return st.text_input(value=default, **common)
