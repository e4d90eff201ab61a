"""How much an answer's probability falls without its top path, and without random facts of the subject's.

python -m benchmarks.faithfulness RUN [--queries 300]
"""

import argparse

import numpy as np

from core.data.splits import TEST
from core.graph.facts import SUBJECT, TIME, Query
from core.runs.library import find_run
from core.tasks.ranking.predictor import Predictor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("--queries", type=int, default=300)
    options = parser.parse_args()
    predictor, random = Predictor(find_run(options.run)), np.random.default_rng(0)
    examples = random.permutation(predictor.dataset.examples(predictor.dataset.snapshots - 1, TEST))

    falls: dict[str, list[float]] = {}
    for subject, relation, _, time in examples[: options.queries].tolist():
        query, view = Query(subject, relation, time), predictor.view(time)
        (answer,) = predictor.predict(query, top=1).answers
        seen = (view.edges[:, SUBJECT] == subject) & (view.edges[:, TIME] < time + view.same_time)
        if not (answer.paths and answer.paths[0].edges and seen.any()):
            continue
        history, top = np.flatnonzero(seen), answer.paths[0].edges
        removals = {
            "the top path": list(top),
            "one random fact of the subject's": [view.edge(random.choice(history))],
            "as many random facts as the top path has": [view.edge(e) for e in random.permutation(history)[: len(top)]],
        }
        for name, edges in removals.items():
            after = predictor.predict(query, top=0, explain=[answer.entity], without=[edge.fact for edge in edges])
            falls.setdefault(name, []).append(1 - after.answers[0].probability / answer.probability)

    print(f"Relative fall in the first answer's probability, over {len(falls['the top path'])} test queries")
    for name, fall in falls.items():
        print(f"  without {name}: mean {np.mean(fall):.1%}, median {np.median(fall):.1%}")


if __name__ == "__main__":
    main()
