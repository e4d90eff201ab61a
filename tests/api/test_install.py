"""The package as users get it, used outside the checkout. Nothing is downloaded."""

import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import urllib.request
import venv
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest

from core.storage import ROOT
from tests.reliability.runs import wait_for

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "-q"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]
INDEX = """
import numpy as np
from {0}.graph.index import build_index
edges = np.array([[1, 0, 0, 5], [0, 1, 1, 5]])
print(build_index(edges, edges[:, 0], 2).target.tolist())
"""
ONE_NAME = """
import sys, chronopath, chronopath.core.cli, chronopath.app
from chronopath.core.storage import COMMAND
from streamlit.testing.v1 import AppTest
for screen in ("start", "data", "train", "explain", "paths", "rules", "compare", "learn"):
    app = AppTest.from_string("from chronopath.pages.shared.shell import shell; shell()", default_timeout=120).run()
    assert not app.switch_page(chronopath.pages.shared.url.script(screen)).run().exception
assert not {"core", "pages"} & set(sys.modules) and COMMAND[-1] == "chronopath.core"
"""


class Environment:
    """An empty virtual environment that can see the packages of the present one."""

    def __init__(self, folder):
        venv.create(folder, symlinks=os.name != "nt")
        self.folder = folder
        self.scripts, self.packages = (
            Path(sysconfig.get_path(kind, "venv", {"base": str(folder)})) for kind in ("scripts", "purelib")
        )
        (self.packages / "present.pth").write_text(sysconfig.get_path("purelib"))

    def call(self, program, *words, start=subprocess.check_output):
        variables = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        return start([self.scripts / program, *map(str, words)], cwd=self.folder, env=variables, text=True)

    def install(self, what):
        self.call("python", *PIP[1:], "install", *OFFLINE, "--ignore-installed", what)
        return self


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """The working tree, as a repository of its own."""
    folder = tmp_path_factory.mktemp("project")
    for name in ("core", "pages", "assets", ".streamlit", "tests"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in (
        "app.py",
        "chronopath.py",
        "hatch_build.py",
        "pyproject.toml",
        "README.md",
        ".gitignore",
        *(path.name for path in ROOT.glob("LICENSE*")),
    ):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Test"]):
        subprocess.run([*git, *words], cwd=folder, check=True)
    return folder


def test_the_wheel_and_the_git_url_install_a_working_product(project, tmp_path):
    subprocess.run([*PIP, "wheel", *OFFLINE, "-w", tmp_path, project], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert {name.split("/")[0] for name in packed} == {"chronopath"} and not any("/tests/" in name for name in packed)

    from_git = Environment(tmp_path / "git").install(f"git+{project.as_uri()}")
    assert all((from_git.packages / name).is_file() for name in packed)
    assert "demo" in from_git.call("chronopath", "datasets")
    assert from_git.call("python", "-c", INDEX.format("chronopath.core") + ONE_NAME).strip() == "[1, 0]"

    installed = Environment(tmp_path / "wheel").install(wheel)
    figures = json.loads(installed.call("chronopath", "train", "demo", "--model", "recurrency", "--json"))
    assert len(figures["matrix"]) == 6 and figures["mrr"] > 0
    api = "import chronopath; from chronopath import core; assert core.train is chronopath.train; "
    api += f"print(core.open_run({figures['run']!r}).scores()['mrr'])"
    assert installed.call("python", "-c", api + INDEX.format("chronopath.core")).split("\n")[:2] == [
        str(figures["mrr"]),
        "[1, 0]",
    ]
    assert serves_its_app(installed)


def serves_its_app(environment):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = environment.call(
        "chronopath", "app", "--server.port", port, "--server.headless", "true", start=subprocess.Popen
    )
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def answers():
        assert server.poll() is None
        with suppress(OSError), opener.open(f"http://127.0.0.1:{port}/_stcore/health", timeout=5) as reply:
            return reply.status == 200

    try:
        wait_for(answers)
    finally:
        server.terminate()
        server.wait()
    return True
