"""The real app in a real browser, for the browser tests, the speed check and the screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal
from urllib.parse import parse_qs, urlencode, urlsplit

from playwright.sync_api import Browser, ConsoleMessage, Locator, Page, sync_playwright

from core.storage import ROOT

PATIENCE_MS = 90_000  # a first query may compile the kernels
_DRAWN = """() => document.querySelector('[data-test-script-state=notRunning] h1')
    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]')
    && [...document.querySelectorAll('.graph')].every(each => each.network)
    && [...document.querySelectorAll('.network')].every(each => each.view)
    && [...document.querySelectorAll('.chart')].every(each => each.observer)"""


@contextmanager
def serving(home: Path, **environment: str) -> Iterator[str]:
    """The address of an app that keeps its runs in `home`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "core", "app", "--server.port", str(port), "--server.headless", "true"]
    variables = os.environ | {"CHRONOPATH_HOME": str(home)} | environment
    server = subprocess.Popen(command, cwd=ROOT, env=variables, stdout=subprocess.DEVNULL)
    try:
        while server.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


@contextmanager
def chromium() -> Iterator[Browser]:
    """The system's, or else the one from `playwright install chromium`."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        yield browser
        browser.close()


class Tab:
    """One browser tab at a projector's size. It notes every request, script error and console error."""

    def __init__(self, browser: Browser, address: str, theme: Literal["light", "dark"] = "light") -> None:
        self.address = address
        self.page: Page = browser.new_page(viewport={"width": 1280, "height": 720}, color_scheme=theme)
        self.page.set_default_timeout(PATIENCE_MS)
        self.requests: list[str] = []
        self.errors: list[str] = []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("websocket", lambda channel: self.requests.append(channel.url))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", self._note_error)

    def _note_error(self, message: ConsoleMessage) -> None:
        if message.type == "error":
            self.errors.append(f"{message.text} ({message.location['url']})")

    def open(self, screen: str = "", **parameters: Any) -> "Tab":
        self.page.goto(f"{self.address}/{screen}?{urlencode(parameters, doseq=True)}")
        return self.settle()

    def settle(self) -> "Tab":
        """Until the screen has been drawn, and has stayed so for a moment."""
        for _ in range(2):
            self.page.wait_for_timeout(120)
            self.page.wait_for_function(_DRAWN)
        return self

    @property
    def parameters(self) -> dict[str, str]:
        return {name: values[-1] for name, values in parse_qs(urlsplit(self.page.url).query).items()}

    def part(self, key: str) -> Locator:
        """A component, by the key that its screen gave it."""
        return self.page.locator(f".st-key-{key.replace(' ', '-')}")

    def rows(self, key: str) -> Locator:
        return self.part(key).locator("tbody tr")

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name)

    def menu(self, screen: str) -> Locator:
        return self.page.get_by_test_id("stTopNavLink").filter(has_text=screen)

    def view(self, name: str) -> "Tab":
        self.page.get_by_role("tab", name=name, exact=True).click()
        return self.settle()

    def search(self, label: str, typed: str) -> Locator:
        """The names on offer after typing into a search box."""
        box = self.page.locator(".search").filter(has=self.page.get_by_role("combobox", name=label, exact=True))
        box.locator("input").fill(typed)
        self.page.wait_for_function("([box, typed]) => box.data.typed === typed", arg=[box.element_handle(), typed])
        return box.get_by_role("option")

    def nodes(self, key: str) -> list[dict[str, Any]]:
        """What a graph shows, with each node's `box` as the browser drew it."""
        script = "g => g.data.nodes.map(node => ({...node, box: g.network.getBoundingBox(node.id)}))"
        return list(self.part(key).locator(".graph").evaluate(script))

    def click_node(self, key: str, node: str) -> None:
        graph = self.part(key).locator(".graph")
        graph.click(position=graph.evaluate("(g, id) => g.network.canvasToDOM(g.network.getPosition(id))", node))
