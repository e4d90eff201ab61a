"""The app's own widgets: graph, chart, table and name search. Names reach them as data, never as code."""

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from core.errors import ChronopathError
from core.graph.names import Names
from core.report.pictures.files import asset
from core.report.pictures.vis import vis_data
from core.report.tables import table_data, to_csv, to_json
from core.report.words import counted

from . import url
from .text import hint

if TYPE_CHECKING:
    import networkx as nx
    import plotly.graph_objects as go

OnPick = Callable[[Any], None]
_MATCHES = 12

_COMPONENTS = {
    name: st.components.v2.component(
        f"chronopath_{name}", js=f"{asset('shared.js', f'{name}.js')}\nexport default {name};", isolate_styles=False
    )
    for name in ("graph", "chart", "table", "search", "inbox")
}


def _mount(name: str, key: str, data: dict[str, Any], on_pick: OnPick | None = None, **events: Any) -> Any:
    def picked() -> None:
        if on_pick and (pick := st.session_state[key].get("pick")) is not None:
            on_pick(pick)

    return _COMPONENTS[name](key=key, data=data, on_pick_change=picked, **events)


def graph(picture: "nx.DiGraph[str]", key: str, description: str, on_pick: OnPick | None = None) -> None:
    """`description` is for those who cannot see it."""
    _mount("graph", key, vis_data(picture) | {"description": description}, on_pick)


def chart(figure: "go.Figure", key: str, subject: str = "", on_pick: OnPick | None = None) -> Any:
    """It keeps its zoom until the `subject` changes. Returns what was just clicked."""
    data = {"figure": figure.to_json(), "height": figure.layout.height, "subject": f"{key} {subject}"}
    return _mount("chart", key, data, on_pick).pick


def table(
    frame: pd.DataFrame,
    key: str,
    picks: Sequence[Any] | None = None,
    on_pick: OnPick | None = None,
    lit: Collection[int] = (),
    height: int | None = None,
) -> Any:
    """With `picks`, one for each row, rows can be clicked. Returns what was just clicked."""
    data = table_data(frame) | {"picks": None if picks is None else list(picks), "lit": list(lit), "height": height}
    return _mount("table", key, data, on_pick).pick


def search(
    label: str,
    names: Names,
    value: str,
    key: str,
    on_pick: OnPick,
    placeholder: str = "",
    clearable: bool = False,
    any_text: bool = False,
) -> None:
    """A name counts when it is picked, or typed in full and left. Other text is put back, unless `any_text`."""

    taken: dict[str, object] = st.session_state.setdefault("entries taken", {})

    def enter(state: dict[str, Any]) -> None:
        if (entry := state.get("entry")) and entry != taken.get(key):
            try:
                name = names[names.find(entry["text"], "name")]
            except ChronopathError:
                name = entry["text"]
            if name in names.ids or any_text or (clearable and not name):
                on_pick(name)
            taken[key] = entry

    # Entries arrive outside the fragment. A click that the browser sent along with one would be lost inside it.
    url.listen(inbox := f"inbox {key}", enter)
    held = _mount("inbox", inbox, {"box": key}, on_entry_change=lambda: None).get("entry")
    taken.setdefault(key, held)  # after a restart of the app, the browser still holds its last one
    look = {"label": label, "value": value, "placeholder": placeholder or "Type to search"}
    _search_box(key, names, look | {"key": key, "taken": taken.get(key)})


@st.fragment
def _search_box(key: str, names: Names, data: dict[str, Any]) -> None:
    """Typing reruns this box alone."""
    typed = st.session_state.get(key, {}).get("typed")
    found = names.search(typed, _MATCHES) if typed else range(min(len(names), _MATCHES)) if typed == "" else []
    _mount("search", key, data | {"typed": typed, "matches": [names[n] for n in found]}, on_typed_change=lambda: None)


def download(label: str, name: str, make: Callable[[], bytes | str], **settings: Any) -> None:
    """The file is made when the button is pressed."""
    look: dict[str, Any] = {"type": "tertiary", "icon": ":material/download:"} | settings
    st.download_button(label, make, name, key=f"download {name}", on_click="ignore", **look)


def downloads(name: str, make: Callable[[], pd.DataFrame]) -> None:
    with st.container(horizontal=True, gap="medium"):
        download("CSV", f"{name}.csv", lambda: to_csv(make()))
        download("JSON", f"{name}.json", lambda: to_json(make()))


def as_table(name: str, make: Callable[[], pd.DataFrame], label: str = "As a table") -> None:
    """The figures behind a picture, folded away."""
    fold = st.expander(label, key=f"fold {name}", on_change="rerun", type="compact")
    if fold.open:
        with fold:
            table(make(), f"table {name}", height=380)
            downloads(name, make)


def page_of(total: int, noun: str, size: int = 50) -> slice:
    """Says which rows are shown, with buttons for the others."""
    last = max((total - 1) // size, 0)
    page = min(url.number("page"), last)
    with st.container(horizontal=True, vertical_alignment="center"):
        hint(f"{page * size + 1:,} to {min(page * size + size, total):,} of " * (last > 0) + counted(total, noun))
        for label, to in (("Previous", page - 1), ("Next", page + 1)) if last else ():
            st.button(label, type="tertiary", disabled=not 0 <= to <= last, on_click=url.change, kwargs={"page": to})
    return slice(page * size, page * size + size)


def grid(cells: int) -> list[Any]:
    return [cell for _ in range(0, cells, 2) for cell in st.columns(2)]
