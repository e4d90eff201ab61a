"""The form that starts a run. A model's part of it comes from its typed settings."""

import csv
import io
from typing import Any, Literal, get_args, get_origin

import streamlit as st
from pydantic.fields import FieldInfo

from core.data.dataset import Dataset
from core.data.splits import Protocol
from core.jobs.request import default_model
from core.models.registry import Entry, models_for
from core.report.words import term
from core.tasks.pairs.relations import choose_tasks

from ..shared import url
from ..shared.runs import STATIC_DEMO_TASKS, start
from ..shared.sources import choose_data, dataset_named, is_available, require_known
from ..shared.text import hint, problems_shown

PROTOCOLS: dict[Protocol, str] = {
    "completion": "Fill in facts hidden at random; a query also sees its own day",
    "forecast": "Predict later facts; a query sees only what came before it",
}
_SEEDS: dict[str, Any] = {"min_value": 0, "max_value": 2**32 - 1, "step": 1}


def new_run_form() -> None:
    name = choose_data("Data", resets=["model"])
    require_known(name)
    if not is_available(name):
        hint("This data set is not on this machine yet.")
        url.link("data", "See its terms and download it", data=name)
        return
    dataset = dataset_named(name)
    models = {entry.name: entry for entry in models_for(dataset) if entry.installed}
    entry = models[url.choice(st.selectbox, "Model", "model", list(models), default_model(dataset))]
    hint(f"{entry.summary}.")
    left, right = st.columns(2)
    presets = ["default", *entry.settings.presets]
    about = "A named group of settings." + " `paper` is sized for a GPU." * ("paper" in presets)
    preset = left.selectbox("Preset", presets, help=about, **_kept("preset", entry.location))
    options: dict[str, Any] = {"preset": preset, "seed": right.number_input("Seed", **_SEEDS, **_kept("seed"))}
    about = "`auto` takes a GPU if there is one."
    options["device"] = st.selectbox("Device", ["auto", "cpu", "cuda"], help=about, **_kept("device"))
    tasks = _tasks(dataset) if "tasks" in entry.settings.model_fields else {}
    button = st.container()
    with st.expander("More settings"):
        if dataset.clock:
            protocols, own = list(PROTOCOLS), list(PROTOCOLS).index(dataset.protocol)
            captions = list(PROTOCOLS.values())
            options["protocol"] = st.radio("Protocol", protocols, own, captions=captions, **_kept("protocol", name))
        about = "Draws the facts that are held out at random."
        options["split_seed"] = st.number_input("Split seed", help=about, **_SEEDS, **_kept("split seed"))
        options["settings"] = _settings(entry, preset, dataset) | tasks
    with button, problems_shown():
        if st.button("Start training", type="primary", icon=":material/play_arrow:", width="stretch"):
            url.change(run=start(dataset, entry.name, **options).name, view=None)
            st.rerun()


def _kept(*names: object) -> dict[str, Any]:
    """The arguments that make a box keep its value through a visit to other data, models or screens."""
    return {"key": f"new run {names}", "persist_state": "session"}


def _tasks(dataset: Dataset) -> dict[str, str]:
    offered = [dataset.relations[task] for task in choose_tasks(dataset, "")]
    default = STATIC_DEMO_TASKS if dataset.name == "demo-static" else ()
    kept = _kept("tasks", dataset.name)
    chosen = st.multiselect("Relations to learn", offered, default, placeholder=f"All {len(offered)}", **kept)
    csv.writer(line := io.StringIO(), lineterminator="").writerow(chosen)
    return {"tasks": line.getvalue()}


def _settings(entry: Entry, preset: str, dataset: Dataset) -> dict[str, Any]:
    """Only what the user changed."""
    defaults = entry.settings.resolve(preset, {}, {"window": dataset.window} if dataset.clock else {})
    changes = {}
    for name, field in entry.settings.model_fields.items():
        default = getattr(defaults, name)
        if name != "tasks" and (value := _field(name, field, default, entry.location)) != default:
            changes[name] = value
    return changes


def _field(name: str, field: FieldInfo, default: Any, model: str) -> Any:
    """Limits are left to the settings' own checks, which say what is wrong."""
    common: dict[str, Any] = {"label": term(name), "help": field.description} | _kept(model, name, default)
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
