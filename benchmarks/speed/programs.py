"""The features as a script uses them: through the command line, and through the Python API."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchmarks.measuring import Cost, command, measured

if TYPE_CHECKING:
    from .workloads import Workload

Laps = Iterator[tuple[str, Cost]]
_notebook: dict[str, Any] = {}  # the variables of the API's process


def lap(feature: str, act: Callable[..., object], *arguments: object) -> tuple[str, Cost]:
    with measured() as cost:
        act(*arguments)
    return feature, cost


def through_cli(home: Path, work: "Workload") -> Laps:
    """Every command is a new process, so every query is a first one."""
    run = "log-pathsum-1"
    yield lap("cold start", command, home, "--help")
    yield lap("import", command, home, "import", work.log, "--snapshots", 1)
    yield lap("training", command, home, "train", "log")
    query = "--subject", work.facts[0][0], "--relation", work.facts[0][1], "--time", work.time
    yield lap("first query", command, home, "predict", run, *query)
    yield lap("what-if", command, home, "predict", run, *query, "--without", *work.facts[0])
    yield lap("export", command, home, "export", run, *query, "--out", home / "exported")
    yield lap("listing rules", command, home, "rules", run)
    yield lap("update", command, home, "update", run, work.next_file)


def through_api(home: Path, work: "Workload") -> Laps:
    """Lines of Python, run one after another in a fresh process, as in a notebook."""
    with ProcessPoolExecutor(1, get_context("spawn"), _begin, (home,)) as process:

        def line(code: str, **variables: object) -> None:
            process.submit(_execute, code, variables).result()

        line("", log=work.log, next_file=work.next_file, time=work.time)
        yield lap("cold start", line, "from core import read, train")
        yield lap("import", line, "data = read(log, snapshots=1)")
        yield lap("training", line, "model = train(data)")
        for number, fact in enumerate(work.facts):
            line("", fact=fact)
            yield lap("query" if number else "first query", line, "model.predict(*fact[:2], time)")
            yield lap("what-if", line, "why = model.explain(*fact[:2], time, without=[fact])")
        yield lap("export", line, "why.html()")
        yield lap("listing rules", line, "model.rules()")
        yield lap("update", line, "model.update(next_file)")


def _begin(home: Path) -> None:
    os.environ["CHRONOPATH_HOME"] = str(home)


def _execute(code: str, variables: dict[str, object]) -> None:
    _notebook.update(variables)
    exec(code, _notebook)
