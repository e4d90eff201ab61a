"""The frame around every screen. It imports nothing heavy, so the first paint is quick."""

from functools import cache
from pathlib import Path

import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse
from starlette.routing import Route

from core.report.pictures.files import ASSETS, PLOTLY_SCRIPT, VIS_SCRIPT, asset

from . import url
from .text import problems_shown

_SCREENS = {
    "start": "home",
    "data": "database",
    "train": "model_training",
    "outlook": "event_upcoming",
    "missing": "extension",
    "explain": "conversion_path",
    "paths": "route",
    "rules": "rule",
    "compare": "compare_arrows",
    "learn": "school",
}


def routes() -> list[Route]:
    """Streamlit's page with the app's script in it, and the two drawing libraries from the installed packages."""
    plain = (Path(st.__file__).parent / "static" / "index.html").read_text(encoding="utf-8")
    page = plain.replace("</head>", f"<script>{asset('app.js')}</script></head>")

    def screen(_: Request) -> HTMLResponse:
        return HTMLResponse(page, headers={"Cache-Control": "no-cache"})

    def library(name: str, path: Path) -> Route:
        def respond(_: Request) -> FileResponse:
            return FileResponse(path, media_type="text/javascript")

        return Route(f"/vendor/{name}.js", respond)

    screens = [Route(f"/{name}", screen) for name in ("", *_SCREENS)]
    return [*screens, library("vis", VIS_SCRIPT), library("plotly", PLOTLY_SCRIPT)]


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
    if any(map(url.texts, url.RUNS)) or "run in hand" in st.session_state:
        from .runs import follow_renamings  # loads the core

        follow_renamings()
    with problems_shown():
        screen.run()
