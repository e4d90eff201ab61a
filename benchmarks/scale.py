"""Time and memory of importing and training on a large generated log, and on a tenth of it (Linux or macOS).

python -m benchmarks.scale [--import-only]
"""

import argparse
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from core.storage import ROOT

FACTS_PER_ENTITY, RELATIONS, DAYS = 25, 100, 1000


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} CPU s), {self.gigabytes:.2f} GB"


def measured(home: Path, *arguments: object) -> tuple[Any, Cost]:
    """A command's JSON, and what the whole process cost."""
    words = [sys.executable, "-m", "core", *map(str, arguments), "--json"]
    with TemporaryFile() as output:
        began = time.perf_counter()
        process = subprocess.Popen(words, cwd=ROOT, env=os.environ | {"CHRONOPATH_HOME": str(home)}, stdout=output)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        if process.returncode:
            sys.exit(f"Failed: {' '.join(words)}")
        output.seek(0)
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return json.load(output), Cost(seconds, usage.ru_utime + usage.ru_stime, peak / 1e9)


def write_log(path: Path, facts: int) -> None:
    """Distinct facts in no order. Entities keep arriving, a few are hubs, and half the facts link a pair again."""
    random, entities, drawn = np.random.default_rng(0), facts // FACTS_PER_ENTITY, int(1.1 * facts)
    day = random.integers(DAYS, size=drawn)
    arrived = entities * (0.3 + 0.7 * (day + 1) / DAYS)
    subject, object_ = (arrived * random.random((2, drawn)) ** 3).astype(np.int64)
    subject[:entities] = np.arange(entities)
    day[:entities] = np.maximum(day[:entities], (subject[:entities] / entities - 0.3) / 0.7 * (DAYS - 1))
    again = np.arange(drawn // 2, drawn)
    earlier = random.integers(drawn // 2, size=len(again))
    subject[again], object_[again] = subject[earlier], object_[earlier]
    day[again] = day[earlier] + random.geometric(0.05, len(again))
    relation = (RELATIONS * random.random(drawn) ** 2).astype(np.int64)
    rows = pd.DataFrame({"subject": subject, "relation": relation, "object": object_, "date": day})
    rows = rows[rows["date"] < DAYS].drop_duplicates().head(facts).sample(frac=1, random_state=0)
    names = pd.Index([f"Entity {number}" for number in range(entities)])
    labels = {
        "subject": names,
        "relation": pd.Index([f"relation {number}" for number in range(RELATIONS)]),
        "object": names,
        "date": pd.date_range("2020-01-01", periods=DAYS).astype(str),
    }
    pd.DataFrame({role: labels[role].take(rows[role].to_numpy()) for role in labels}).to_csv(path, index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, nargs="+", default=[500_000, 5_000_000])
    parser.add_argument("--snapshots", default="growth")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="a setting of pathsum")
    parser.add_argument("--import-only", action="store_true")
    arguments = parser.parse_args()
    options = ["--model", "pathsum", "--device", "cpu", *(f"--set={change}" for change in arguments.set)]
    for facts in arguments.facts:
        with TemporaryDirectory() as scratch:
            home, path = Path(scratch), Path(scratch) / "log.csv"
            with ProcessPoolExecutor(1) as pool:  # a child's peak memory starts from its parent's
                pool.submit(write_log, path, facts).result()
            stats, cost = measured(home, "import", path, "--snapshots", arguments.snapshots)
            print(f"{stats['facts']:,} facts, {stats['entities']:,} entities, {path.stat().st_size / 1e6:.0f} MB")
            print(f"  import: {cost}", flush=True)
            if not arguments.import_only:
                figures, cost = measured(home, "train", stats["name"], *options)
                parts = ", ".join(f"{kind} {seconds:.0f} s" for kind, seconds in figures["seconds"].items())
                print(f"  train: {cost}; {len(figures['matrix'])} snapshots; {parts}", flush=True)


if __name__ == "__main__":
    main()
