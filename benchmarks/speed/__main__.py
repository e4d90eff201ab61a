"""Time every feature through the app, the command line and the Python API, with peak memory.

    python -m benchmarks.speed [--data NAME ...] [--through app cli api]
    python -m benchmarks.speed --first-visit

Each data set becomes a CSV file without its last twentieth, which is the update. It is imported as one snapshot,
and the model is the default for a log, pathsum. Run it on a quiet machine, after any one run has compiled the loops.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from benchmarks.measuring import Cost

from .programs import Laps, through_api, through_cli

if TYPE_CHECKING:  # the API's process imports this file again, and must begin with nothing loaded
    from .workloads import Workload

DATA = ("demo", "icews14", "yago", "icews18", "generated")


def parts_of_training(home: Path) -> Laps:
    """From the run's own records."""
    from core.runs.run import Run

    (run,) = map(Run, home.glob("runs/*"))
    yield "of that, evaluation", Cost(run.summary(0)["seconds"]["evaluate"])


def time_features(through: Callable[[Path, "Workload"], Laps], work: "Workload") -> Laps:
    with TemporaryDirectory() as home:
        for feature, cost in through(Path(home), work):
            yield feature, cost
            if feature == "training":
                yield from parts_of_training(Path(home))


def print_table(title: str, columns: dict[str, Laps]) -> None:
    """The median of each feature's laps, and its peak memory."""
    costs: dict[str, dict[str, list[Cost]]] = defaultdict(lambda: defaultdict(list))
    for column, laps in columns.items():
        for feature, cost in laps:
            costs[feature][column].append(cost)

    def cell(laps: list[Cost]) -> str:
        peak = max((each.gigabytes for each in laps), default=0)
        return str(Cost(median(each.seconds for each in laps))) + f", {peak:.1f} GB" * (peak >= 0.05) if laps else ""

    rows = [[title, *columns], ["---"] * (1 + len(columns))]
    rows += [[feature, *(cell(by_column[column]) for column in columns)] for feature, by_column in costs.items()]
    print(*(f"| {' | '.join(row)} |" for row in rows), "", sep="\n", flush=True)


def main() -> None:
    from .app import first_visit, through_app
    from .workloads import workload

    interfaces = {"app": through_app, "cli": through_cli, "api": through_api}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", nargs="+", default=DATA, help="temporal benchmarks, or `generated`")
    parser.add_argument("--through", nargs="+", default=list(interfaces), choices=interfaces)
    parser.add_argument("--first-visit", action="store_true", help="time the demo instead, with and without compiling")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if options.first_visit:
            cases = product(("walker", "pathsum"), (False, True))
            visits = {f"{model}, {'compiled' if warm else 'new install'}": (model, warm) for model, warm in cases}
            print_table("demo", {name: first_visit(Path(scratch, name), *case) for name, case in visits.items()})
            return
        for data in options.data:
            work = workload(data, Path(scratch))
            print_table(data, {name: time_features(interfaces[name], work) for name in options.through})


if __name__ == "__main__":
    main()
