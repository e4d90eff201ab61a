"""What a screen shows is its address, so any view can be linked to. The session is the address's one owner.

With every rerun, a timer's too, the browser sends its copy of the address and of each widget's value. Those copies
lag behind the session, and would undo its latest change. So the browser's address counts only when the user has
navigated, and a widget is never written to: when its value changes elsewhere, a new widget takes its place.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from inspect import signature
from pathlib import Path
from typing import Any, NoReturn, TypeVar
from uuid import uuid4

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

Option = TypeVar("Option")
Parameters = dict[str, list[str]]
RUNS = ("run", "runs", "other")  # these hold names of runs
FORM = ("data", "model")  # what to train next, whichever run is shown


@dataclass
class _Input:
    key: str
    taken: Any  # the latest value that has been acted on
    act: Callable[[Any], None]


@dataclass
class _Address:
    screen: str = ""
    parameters: Parameters = field(default_factory=dict)
    outdated: list[Parameters] = field(default_factory=list)  # what the browser may still hold
    inputs: dict[str, _Input] = field(default_factory=dict)


def script(screen: str) -> Path:
    return Path(__file__).resolve().parent.parent / screen / f"{screen}.py"


def _in_browser() -> Parameters:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def _went_back_or_forward() -> bool:
    context = get_script_run_ctx()
    return bool(context and context.is_history_navigation)


def _address() -> _Address:
    address: _Address = st.session_state["address"]
    if (told := _in_browser()) != address.parameters:
        if told in address.outdated and not _went_back_or_forward():
            st.query_params.from_dict(address.parameters)
        else:
            _move(address, told)
    return address


def _move(address: _Address, parameters: Parameters) -> None:
    address.outdated.append(address.parameters)
    address.parameters = parameters


def arrive(screen: str) -> None:
    """Begins each run of a screen."""
    state = st.session_state
    left: _Address = state.get("address", _Address())
    if left.screen != screen:
        visited: dict[str, Parameters] = state.setdefault("visited", {})
        visited[left.screen], told = left.parameters, _in_browser()
        parameters = told if _went_back_or_forward() else _resumed(told, visited.get(screen, {}))
        state["address"] = _Address(screen, parameters, [told])
    take_input()
    st.query_params.from_dict(_address().parameters)  # Streamlit drops what a run that was cut short had yet to send


def _resumed(told: Parameters, last: Parameters) -> Parameters:
    """The menu's links are bare. A screen is given back what it last showed, if that was of the run in hand."""
    in_hand = [st.session_state.get("run in hand")]
    if not told and last.get("run", in_hand) == in_hand:
        return last
    return told if "data" in told else {name: last[name] for name in FORM if name in last} | told


def text(name: str, default: str = "") -> str:
    return (texts(name) or [default])[-1]


def texts(name: str) -> list[str]:
    return list(_address().parameters.get(name, ()))


def number(name: str, default: int = 0) -> int:
    value = text(name)
    return int(value) if value.isdecimal() and len(value) < 18 else default


def change(**changes: Any) -> None:
    """None and empty values are removed; a list gives a repeated parameter."""
    address = _address()
    merged = address.parameters | _as_parameters(changes)
    merged = {name: values for name, values in merged.items() if values}
    if merged != address.parameters:
        _move(address, merged)
        st.query_params.from_dict(merged)


def keep_only(*names: str, **changes: Any) -> None:
    change(**{name: None for name in _address().parameters if name not in names} | changes)


def _as_parameters(values: dict[str, Any]) -> Parameters:
    lists = {name: value if isinstance(value, list) else [value] for name, value in values.items()}
    return {name: [str(each) for each in listed if each not in (None, "")] for name, listed in lists.items()}


def go(screen: str, **parameters: Any) -> NoReturn:
    st.switch_page(script(screen), query_params=_as_parameters(parameters))


def link(screen: str, label: str, icon: str = "arrow_forward", **parameters: Any) -> None:
    """To another screen."""
    st.page_link(script(screen), label=label, icon=f":material/{icon}:", query_params=_as_parameters(parameters))


def listen(key: str, act: Callable[[Any], None]) -> None:
    """`act` is given the component's state before the screen is next drawn."""
    _address().inputs[key] = _Input(key, None, act)


def take_input() -> None:
    """Acts on what the user has entered. A callback alone would lose it whenever the next rerun cuts this one short."""
    for each in list(_address().inputs.values()):
        if (value := st.session_state.get(each.key, each.taken)) != each.taken:
            each.act(value)
            each.taken = value


def _tied(name: str, value: Any, resets: Sequence[str], act: Callable[[Any], None] | None = None) -> dict[str, Any]:
    inputs = _address().inputs
    key = inputs[name].key if name in inputs and inputs[name].taken == value else f"{name} {uuid4().hex}"
    inputs[name] = _Input(key, value, act or (lambda new: change(**dict.fromkeys(resets) | {name: new})))
    return {"key": key, "on_change": take_input}


def tie(name: str, value: Any, resets: Sequence[str] = ()) -> dict[str, Any]:
    """The arguments that make a box, a slider or a multiple choice show `value` and change the address."""
    return _tied(name, value, resets) | {"default" if isinstance(value, list) else "value": value}


def choice(
    widget: Callable[..., Any],
    label: str,
    name: str,
    options: Sequence[Option],
    default: Option | None = None,
    resets: Sequence[str] = (),
    on_pick: Callable[[Option], None] | None = None,
    **settings: Any,
) -> Option:
    """A select box, radio or segmented control. An unknown value gives the default, or else the first option."""
    asked = text(name)
    chosen = next((each for each in options if str(each) == asked), options[0] if default is None else default)
    shown = {"index": options.index(chosen)} if "index" in signature(widget).parameters else {"default": chosen}
    widget(label, options, **_tied(name, chosen, resets, on_pick), **shown, **settings)
    return chosen


def tabs(views: dict[str, Callable[[], None]], name: str = "view") -> None:
    """Only the open tab is computed."""
    labels = list(views)
    chosen = text(name) if text(name) in views else labels[0]
    tied = _tied(name, chosen, ())
    st.session_state[tied["key"]] = chosen  # tabs with another `default` would be other tabs to the browser
    with st.tabs(labels, **tied)[labels.index(chosen)]:
        views[chosen]()
