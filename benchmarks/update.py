"""An update against retraining, on ICEWS14 as a user's log, with pathsum's defaults.

One run learns January to October and is updated with November; another learns January to November anew.
Both are then frozen and scored on every fact of December, under the forecast protocol.

    python -m benchmarks.update [--seed 0]
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from benchmarks.measuring import measured_command
from core.data.addition import extended
from core.data.catalogue import load_dataset
from core.evaluation.ranks import Exam, Metrics
from core.graph.facts import as_edges
from core.jobs.orders import prepare_update
from core.report.tables import facts_table
from core.runs.run import Run
from core.tasks.ranking.teaching import load_model, rank_answers

MONTHS = {"to-october": (1, 10), "november": (11, 11), "to-november": (1, 11), "december": (12, 12)}


def frozen_score(run: Run, file: Path) -> Metrics:
    addition = prepare_update(run, file)
    view = extended(run.dataset, [addition]).view(addition.snapshot)
    model = load_model(run, run.learned() - 1, torch.device("cpu"))
    return Metrics.of(rank_answers(model, view, Exam(as_edges(addition.facts), addition.facts)).rank)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    options = "--model", "pathsum", "--device", "cpu", "--seed", parser.parse_args().seed
    dataset = load_dataset("icews14")
    table = facts_table(dataset, dataset.facts.tolist())
    with TemporaryDirectory() as scratch:
        home = Path(scratch)
        for name, (first, last) in MONTHS.items():
            table[table["time"].str[5:7].astype(int).between(first, last)].to_csv(home / f"{name}.csv", index=False)
        updated, retrained = Run(home / "updated"), Run(home / "retrained")
        measured_command(home, "train", home / "to-october.csv", *options, "--out", updated.folder)
        scores = {"not updated": frozen_score(updated, home / "december.csv")}
        _, update = measured_command(home, "update", updated.folder, home / "november.csv")
        _, retraining = measured_command(home, "train", home / "to-november.csv", *options, "--out", retrained.folder)
        scores |= {run.name: frozen_score(run, home / "december.csv") for run in (updated, retrained)}
    print(f"update: {update}; retraining: {retraining}; ratio: {update.seconds / retraining.seconds:.2f}")
    for name, score in scores.items():
        print(f"{name}: MRR {score.mrr:.4f} on {score.queries:,} December queries")


if __name__ == "__main__":
    main()
