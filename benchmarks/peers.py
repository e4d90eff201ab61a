"""Our side of the comparison with TITer and CountTRuCoLa: standard icews14, in CPU seconds on one thread.

    python -m benchmarks.peers [--titer TRAINING BEAM] [--counttrucola WHOLE PREDICTING GIGABYTES]

Given a peer's figures from the same machine, it prints the ratios. docs/results.md says how to take those.
"""

import argparse
import os
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from benchmarks.measuring import measured_command
from core.data.catalogue import load_dataset
from core.data.dataset import Dataset
from core.data.splits import TEST
from core.evaluation.ranks import Exam
from core.models.walker import WalkerSettings
from core.models.walker.model import Walker
from core.runs.run import Run
from core.tasks.ranking.teaching import final_exam, load_model, make_lesson, rank_answers

SIZES: dict[str, dict[str, Any]] = {
    "at TITer's sizes": {"dimension": 100, "actions": 50, "lookback": 1, "beam": 100},
    "by default": {},
}
SEARCHED = 3000


def queries_per_second(dataset: Dataset, sizes: dict[str, Any]) -> tuple[float, float]:
    """Training, over a first epoch with no rule counted yet; and beam search with ranking, on test queries."""
    settings = WalkerSettings(window=dataset.window, epochs=1, min_updates=0, **sizes)
    model, view = Walker.create(settings, torch.device("cpu"), seed=0), dataset.view(0)
    model.grow(view)
    warm_up = make_lesson(dataset, 0, settings.window, seed=0)
    list(model.fit(replace(warm_up, targets=warm_up.targets[-64:])))
    rank_answers(model, view, Exam(dataset.examples(0, TEST)[:8], dataset.facts))

    began = time.process_time()
    lesson = make_lesson(dataset, 0, settings.window, seed=0)
    list(model.fit(lesson))
    trained = time.process_time()
    rank_answers(model, view, Exam(dataset.examples(0, TEST)[:SEARCHED], dataset.facts))
    return len(lesson.targets) / (trained - began), SEARCHED / (time.process_time() - trained)


def whole_run(model: str) -> tuple[float, float, float, float]:
    """CPU seconds of the process and of predicting the test set (indexes and ranks included), GB, and MRR."""
    with TemporaryDirectory() as home:
        before = sum(os.times()[2:4])
        figures, cost = measured_command(Path(home), "train", "icews14", "--model", model, "--device", "cpu")
        whole = sum(os.times()[2:4]) - before
        run = Run(Path(figures["folder"]))
        trained, dataset = load_model(run, 0, torch.device("cpu")), run.dataset
    rank_answers(
        trained, dataset.view(0), Exam(dataset.examples(0, TEST)[:8], dataset.facts)
    )  # loads the compiled loops
    began = time.process_time()
    rank_answers(trained, dataset.view(0), final_exam(dataset, 0))
    return whole, time.process_time() - began, cost.gigabytes, figures["mrr"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--titer", type=float, nargs=2, metavar=("TRAINING", "BEAM"), help="queries a CPU second")
    parser.add_argument("--counttrucola", type=float, nargs=3, metavar=("WHOLE", "PREDICTING", "GIGABYTES"))
    options = parser.parse_args()
    torch.set_num_threads(1)
    os.environ["OMP_NUM_THREADS"] = "1"
    for model in ("l-tlogic", "pathsum"):
        *costs, mrr = whole_run(model)
        print("{}: whole {:.1f}, predicting {:.2f} CPU s; {:.2f} GB; MRR {:.3f}".format(model, *costs, mrr), flush=True)
    if options.counttrucola:
        ratios = (theirs / ours for theirs, ours in zip(options.counttrucola, costs, strict=True))
        print("  CountTRuCoLa takes {:.1f}, {:.0f} and {:.1f} times as much".format(*ratios))
    for name, sizes in SIZES.items():
        training, beam = queries_per_second(load_dataset("icews14"), sizes)
        print(f"walker {name}: training {training:,.0f}, beam search {beam:,.0f} queries a CPU second", flush=True)
        if options.titer:
            print(f"  {training / options.titer[0]:.1f} and {beam / options.titer[1]:.1f} times TITer")


if __name__ == "__main__":
    main()
