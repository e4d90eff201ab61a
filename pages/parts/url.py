"""The address bar holds what a screen shows, so any view can be linked to. Widgets only read and change it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import streamlit as st

Option = TypeVar("Option")
Parameters = dict[str, list[str]]


def script(screen: str) -> Path:
    return Path(__file__).resolve().parent.parent / f"{screen}.py"


def _current() -> Parameters:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def arrive(screen: str) -> None:
    """The menu's links are bare. A screen is given back what it last showed, if that was of the run in hand."""
    state = st.session_state
    if state.get("screen") != screen and not st.query_params:
        last: Parameters = state.get(f"address of {screen}", {})
        if last and last.get("run", [state.get("run in hand")]) == [state.get("run in hand")]:
            st.query_params.from_dict(last)
    state["screen"] = screen
    state[f"address of {screen}"] = _current()


def text(name: str, default: str = "") -> str:
    return st.query_params.get(name, default)


def texts(name: str) -> list[str]:
    return st.query_params.get_all(name)


def number(name: str, default: int = 0) -> int:
    value = text(name)
    return int(value) if value.isdecimal() and len(value) < 18 else default


def change(**changes: Any) -> None:
    """None and empty values are removed; a list gives a repeated parameter."""
    merged = _current() | {name: _as_texts(value) for name, value in changes.items()}
    merged = {name: values for name, values in merged.items() if values}
    if merged != _current():
        st.query_params.from_dict(merged)
    st.session_state[f"address of {st.session_state['screen']}"] = merged


def keep_only(*names: str, **changes: Any) -> None:
    change(**{name: None for name in st.query_params if name not in names} | changes)


def _as_texts(value: Any) -> list[str]:
    return [str(each) for each in (value if isinstance(value, list) else [value]) if each not in (None, "")]


def go(screen: str, **parameters: Any) -> NoReturn:
    st.switch_page(script(screen), query_params={name: _as_texts(value) for name, value in parameters.items()})


def link(screen: str, label: str, icon: str = "arrow_forward", **parameters: Any) -> None:
    values = {name: _as_texts(value) for name, value in parameters.items()}
    st.page_link(script(screen), label=label, icon=f":material/{icon}:", query_params=values)


def tie(name: str, value: Any, resets: Sequence[str] = ()) -> dict[str, Any]:
    """The arguments that make a widget show `value` and write its changes to the address."""
    key = f"{st.session_state['screen']} {name}"
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: change(**dict.fromkeys(resets) | {name: st.session_state[key]})}


def choice(
    widget: Callable[..., Any],
    label: str,
    name: str,
    options: Sequence[Option],
    default: Option | None = None,
    resets: Sequence[str] = (),
    **settings: Any,
) -> Option:
    """A select box, radio or segmented control. An unknown value gives the default, or else the first option."""
    chosen = next((each for each in options if str(each) == text(name)), options[0] if default is None else default)
    widget(label, options, **tie(name, chosen, resets), **settings)
    return chosen


def tabs(views: dict[str, Callable[[], None]], name: str = "view") -> None:
    """Only the open tab is computed."""
    labels = list(views)
    chosen = text(name) if text(name) in views else labels[0]
    with st.tabs(labels, **tie(name, chosen))[labels.index(chosen)]:
        views[chosen]()
