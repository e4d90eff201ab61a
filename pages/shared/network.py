"""The widget for a network to explore. Places, expansions and the time slider are kept in the browser."""

from collections.abc import Callable, Collection

import streamlit as st

from core.report.pictures.files import NETWORK_SCRIPTS, asset
from core.report.pictures.network import Network, network_data

from .components import OnPick

Expand = Callable[[int, Collection[int], int | None], Network]  # a node, those on screen, and the slider's moment

_COMPONENT = st.components.v2.component(
    "chronopath_network",
    js=f"{asset('shared.js', *NETWORK_SCRIPTS)}\nexport default network;",
    css=asset("network.css"),
    isolate_styles=False,
)


@st.fragment
def network(
    picture: Network,
    key: str,
    description: str,
    on_pick: OnPick | None = None,
    expand: Expand | None = None,
    subject: str = "",
    sight: str = "",
) -> None:
    """An expansion reruns this widget alone; a pick reruns the screen.

    Nodes keep their places until the `subject` changes. Expansions last until that or the `sight` does, which names
    the facts that `expand` may show.
    """

    def picked() -> None:
        if on_pick and (pick := st.session_state[key].get("pick")) is not None:
            on_pick(pick)
            st.rerun()

    data = network_data(picture) | {"key": key, "description": description, "subject": subject, "sight": sight}
    asked = st.session_state.get(key, {}).get("asked")
    if expand and asked and asked["of"] == [subject, sight]:
        data["reply"] = network_data(expand(asked["node"], asked["shown"], asked["until"])) | {"to": asked["number"]}
    _COMPONENT(key=key, data=data | {"expands": bool(expand)}, on_pick_change=picked, on_asked_change=lambda: None)
