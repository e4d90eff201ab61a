"""Wall time and peak memory of the Python processes that a benchmark starts."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from core.storage import ROOT

_SAMPLE_SECONDS, _SAMPLES_PER_CENSUS = 0.05, 10


@dataclass
class Cost:
    seconds: float = 0.0
    gigabytes: float = 0.0  # the largest sampled sum of resident memory; a browser is not counted

    def __str__(self) -> str:
        return f"{self.seconds:.{2 if self.seconds < 1 else 1 if self.seconds < 100 else 0}f} s"


@contextmanager
def measured(with_this_process: bool = False) -> Iterator[Cost]:
    """Seconds that the block sets, such as those from a browser's own stopwatch, are kept."""
    cost, over, me = Cost(), threading.Event(), psutil.Process()

    def watch() -> None:
        watched: list[psutil.Process] = []
        samples = 0
        while not over.wait(_SAMPLE_SECONDS):
            with suppress(psutil.Error):
                if (samples := samples + 1) % _SAMPLES_PER_CENSUS == 1:
                    watched = [each for each in me.children(recursive=True) if each.name().lower().startswith("python")]
                    watched += [me] * with_this_process
                cost.gigabytes = max(cost.gigabytes, sum(each.memory_info().rss for each in watched) / 1e9)

    (watcher := threading.Thread(target=watch)).start()
    began = time.perf_counter()
    try:
        yield cost
        cost.seconds = cost.seconds or time.perf_counter() - began
    finally:
        over.set()
        watcher.join()


def command(home: Path, *arguments: object) -> str:
    """What a `chronopath` command prints."""
    words, variables = [sys.executable, "-m", "core", *map(str, arguments)], os.environ | {"CHRONOPATH_HOME": str(home)}
    done = subprocess.run(words, cwd=ROOT, env=variables, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        sys.exit(f"Failed: {' '.join(words)}\n{done.stderr}")
    return done.stdout


def measured_command(home: Path, *arguments: object) -> tuple[Any, Cost]:
    """A command's JSON, and what the whole process cost."""
    with measured() as cost:
        printed = command(home, *arguments, "--json")
    return json.loads(printed), cost
