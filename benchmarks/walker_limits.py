"""What holds the walker back, on validation queries of a lifelong benchmark.

    python -m benchmarks.walker_limits reach DATA      # how often the first step is offered the answer
    python -m benchmarks.walker_limits sources DATA    # what each source of knowledge about entities is worth

`sources` learns the first snapshot. It is scored there, and on the third, whose new entities it has never met.
"""

import argparse

import numpy as np
import torch

from core.data.catalogue import load_dataset
from core.data.dataset import Dataset
from core.data.splits import VALID
from core.graph.facts import OBJECT, SUBJECT
from core.graph.index import MAX_TIME
from core.models.walker import WalkerSettings
from core.models.walker.actions import Moves
from core.models.walker.model import Walker
from core.tasks.ranking.teaching import make_lesson, rank_answers, validation_exam

CPU, QUERIES = torch.device("cpu"), 3000
SOURCES: dict[str, dict[str, object]] = {
    "nothing": {"message_passing": False},
    "a table of entities": {"message_passing": False},
    "messages, by their mean": {"pooling": "mean"},
    "messages": {},
    "messages, without hindsight": {"hindsight": 0},
    "messages, without lookback": {"lookback": 1},
}


def reach(dataset: Dataset) -> None:
    for window, most in ((dataset.window, 48), (dataset.window, 144), (3 * dataset.window, 144), (MAX_TIME, 144)):
        found = []
        for snapshot in range(dataset.snapshots):
            moves = Moves(dataset.view(snapshot), CPU)
            subject, _, answer, time = torch.from_numpy(dataset.examples(snapshot, VALID)).unbind(1)
            actions = moves.offered(subject, time, time, window, most)
            found.append(((moves.target[actions.move] == answer[:, None]) & actions.allowed).any(dim=1))
        print(f"the {most} latest edges within {window}: {torch.cat(found).float().mean():.3f}")


def sources(dataset: Dataset) -> None:
    for name, changes in SOURCES.items():
        model = Walker.create(WalkerSettings.resolve("default", changes, {"window": dataset.window}), CPU, seed=0)
        model.grow(dataset.view(2))
        if name == "nothing":
            model.get_parameter("inherited").requires_grad_(False).zero_()
        list(model.fit(make_lesson(dataset, 0, dataset.window, seed=0)))
        learned, ahead = (
            1 / rank_answers(model, dataset.view(i), validation_exam(dataset, i, QUERIES)).rank for i in (0, 2)
        )
        examples = dataset.examples(2, VALID)
        asked = examples[np.random.default_rng(2).permutation(len(examples))[:QUERIES]]  # the exam's sample
        new = (asked[:, [SUBJECT, OBJECT]] >= dataset.entity_count(0)).any(axis=1)
        print(f"{name}: {learned.mean():.3f}, ahead {ahead.mean():.3f}, {ahead[new].mean():.3f} on {new.sum()} new")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["reach", "sources"])
    parser.add_argument("data")
    options = parser.parse_args()
    {"reach": reach, "sources": sources}[options.measure](load_dataset(options.data))
