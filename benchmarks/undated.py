"""`pathsum` on graphs without dates.

python -m benchmarks.undated answering RUN     test queries a CPU second, on one thread
python -m benchmarks.undated copies N          a whole run on N copies of fb15k-237 that share their hubs
"""

import argparse
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from benchmarks.measuring import measured_command
from core.data.catalogue import load_dataset
from core.data.splits import TEST
from core.graph.facts import as_queries
from core.runs.library import find_run
from core.tasks.ranking.teaching import final_exam, load_model, rank_answers

HUBS = 500


def answering(name: str) -> None:
    """Indexing and ranking are included, and a query that the test set repeats counts once."""
    torch.set_num_threads(1)
    run = find_run(name)
    dataset, model = run.dataset, load_model(run, 0, torch.device("cpu"))
    queries = np.unique(as_queries(dataset.examples(0, TEST)), axis=0)
    for _ in range(2):  # the first loads the compiled loops
        began = time.process_time()
        rank_answers(model, dataset.view(0), final_exam(dataset, 0))
    print(f"{len(queries) / (time.process_time() - began):,.0f} queries a CPU second")


def copies(count: int) -> None:
    """As a user's folder, so the import and the final model are included."""
    dataset = load_dataset("fb15k-237")
    hubs = set(np.argsort(-np.bincount(dataset.facts[:, [0, 2]].ravel()))[:HUBS].tolist())
    with TemporaryDirectory() as home:
        (folder := Path(home, "copies")).mkdir()
        for split, part in enumerate(("train", "valid", "test")):
            lines = (
                f"e{subject}-{copy * (subject not in hubs)}\tr{relation}\te{answer}-{copy * (answer not in hubs)}\n"
                for subject, relation, answer, _ in dataset.part(0, split).tolist()
                for copy in range(1 if subject in hubs and answer in hubs else count)
            )
            with (folder / f"{part}.txt").open("w", encoding="utf-8") as file:
                file.writelines(lines)
        figures, cost = measured_command(Path(home), "train", folder, "--device", "cpu")
    print(f"{figures['queries']:,} test queries, MRR {figures['mrr']:.3f}")
    print(f"{cost}, {sum(os.times()[2:4]):.0f} CPU s, {cost.gigabytes:.1f} GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("answering", "copies"))
    parser.add_argument("argument")
    options = parser.parse_args()
    answering(options.argument) if options.what == "answering" else copies(int(options.argument))
