"""The frame around every screen. It imports nothing heavy, so the first paint is quick."""

from functools import cache
from pathlib import Path

import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from core.drawing.files import ASSETS, PLOTLY_SCRIPT, VIS_SCRIPT, asset

from . import url
from .text import problems_shown

_SCREENS = {
    "start": "home",
    "data": "database",
    "train": "model_training",
    "explain": "conversion_path",
    "paths": "route",
    "rules": "rule",
    "compare": "compare_arrows",
    "learn": "school",
}


def routes() -> list[Route]:
    """The two drawing libraries, straight from the installed packages, so that no request leaves the machine."""

    def serve(name: str, path: Path) -> Route:
        def respond(_: Request) -> FileResponse:
            return FileResponse(path, media_type="text/javascript")

        return Route(f"/vendor/{name}.js", respond)

    return [serve("vis", VIS_SCRIPT), serve("plotly", PLOTLY_SCRIPT)]


@cache
def _style() -> str:
    return f"<style>{asset('parts.css', 'app.css')}</style>"


def shell() -> None:
    st.set_page_config(page_icon=str(ASSETS / "logo.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large")
    st.html(_style())
    screens = [
        st.Page(url.script(name), title=name.title(), icon=f":material/{icon}:", default=name == "start")
        for name, icon in _SCREENS.items()
    ]
    screen = st.navigation(screens, position="top")
    st.set_page_config(page_title=f"{screen.title} · Chronopath")
    url.arrive(screen.title)
    with problems_shown():
        screen.run()
