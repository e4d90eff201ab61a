"""The walker's speed on one thread, and its whole default run on icews14-lifelong (Linux or macOS).

python -m benchmarks.walker [--speed-only] [--titer TRAINING BEAM]

--titer takes TITer's queries per CPU second, measured on the same machine, and prints the ratios.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from benchmarks.scale import measured
from core.data.catalogue import load_dataset
from core.data.dataset import Dataset
from core.data.splits import TEST
from core.evaluation.ranks import Exam
from core.models.walker import WalkerSettings
from core.models.walker.model import Walker
from core.runs.teaching import make_lesson, sit

CASES: list[tuple[str, dict[str, Any]]] = [
    ("icews14-lifelong", {}),
    ("icews14", {}),
    ("icews14", {"dimension": 100, "actions": 50}),  # TITer's sizes
]
SEARCHED = 3000


def queries_per_second(dataset: Dataset, sizes: dict[str, Any]) -> tuple[float, float]:
    """Training, over a first epoch with no rule counted yet; and beam search with ranking, on test queries."""
    settings = WalkerSettings(window=dataset.window, epochs=1, min_updates=0, **sizes)
    model, view = Walker.create(settings, torch.device("cpu"), seed=0), dataset.view(0)
    model.grow(view)
    warm_up = make_lesson(dataset, 0, settings.window, seed=0)
    list(model.fit(replace(warm_up, targets=warm_up.targets[-64:])))
    sit(model, view, Exam(dataset.examples(0, TEST)[:8], dataset.facts))

    began = time.process_time()
    lesson = make_lesson(dataset, 0, settings.window, seed=0)
    list(model.fit(lesson))
    trained = time.process_time()
    sit(model, view, Exam(dataset.examples(0, TEST)[:SEARCHED], dataset.facts))
    return len(lesson.targets) / (trained - began), SEARCHED / (time.process_time() - trained)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speed-only", action="store_true")
    parser.add_argument("--titer", type=float, nargs=2, metavar=("TRAINING", "BEAM"))
    options = parser.parse_args()
    torch.set_num_threads(1)
    for name, sizes in CASES:
        training, beam = queries_per_second(load_dataset(name), sizes)
        print(f"{name} {sizes}: training {training:,.0f}, beam search {beam:,.0f} queries a CPU second", flush=True)
        if options.titer:
            print(f"  {training / options.titer[0]:.1f} and {beam / options.titer[1]:.1f} times TITer")
    if not options.speed_only:
        with TemporaryDirectory() as home:
            figures, cost = measured(Path(home), "train", "icews14-lifelong", "--model", "walker", "--device", "cpu")
        scores = ", ".join(f"{key} {figures[key]:.3f}" for key in ("mrr", "hits3", "hits10", "fwt", "bwt"))
        print(f"icews14-lifelong, completion: {scores}; {cost}")


if __name__ == "__main__":
    main()
