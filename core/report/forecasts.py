"""Many queries at once: a table of questions in, and a table of answers out."""

from collections.abc import Callable, Iterator, Sequence

import pandas as pd

from ..data.dataset import Dataset
from ..data.importing.log import Source
from ..data.importing.options import Options
from ..data.importing.queries import QueryRow, read_queries
from ..errors import ChronopathError
from ..graph.facts import Fact
from ..tasks.ranking.prediction import Prediction
from ..tasks.ranking.predictor import Predictor
from .history import applicable
from .words import notes_of, path_words

COLUMNS = (
    *("row", "subject", "relation", "object", "time"),
    *("rank", "answer", "probability", "reason", "reason probability", "rule confidence", "note"),
    *("condition", "record"),
)


def forecast_table(
    predictor: Predictor,
    source: Source,
    top: int = 3,
    options: Options | None = None,
    snapshot: int | None = None,
    on_progress: Callable[[float], object] = lambda done: None,
    *,
    without: Sequence[Fact] = (),
    added: Sequence[Fact] = (),
) -> pd.DataFrame:
    """`top` rows for each query, or one for a whole fact. One that cannot be answered has a note that says why."""
    dataset, snapshot = predictor.dataset, predictor.run.checked_snapshot(snapshot)

    def predict(row: QueryRow) -> Prediction:
        if row.problem:
            raise ChronopathError(row.problem)
        whole = row.object if row.subject else None
        query = predictor.query(row.relation, row.time, row.subject, None if whole else row.object)
        explain = [dataset.entities.find(whole, "entity")] if whole else []
        off, on = applicable(predictor.view(query.time), without, added)
        return predictor.predict(query, 0 if whole else top, explain=explain, without=off, added=on, snapshot=snapshot)

    queries, rows = read_queries(dataset, source, options), list[dict[str, object]]()
    for number, row in enumerate(queries, 1):
        try:
            rows += [vars(row) | answer for answer in _answers(dataset, predict(row))]
        except ChronopathError as error:
            rows.append(vars(row) | {"note": str(error)})
        on_progress(number / len(queries))
    return pd.DataFrame(rows, columns=[name for name in COLUMNS if dataset.clock or name != "time"])


def _answers(dataset: Dataset, prediction: Prediction) -> Iterator[dict[str, object]]:
    for answer in prediction.answers:
        best = answer.paths[0] if answer.paths else None
        yield {
            "rank": answer.rank if answer.is_ranked else None,
            "answer": dataset.entities[answer.entity],
            "probability": None if answer.in_graph else answer.probability,
            "reason": path_words(dataset, best) if best else answer.why_not,
            "reason probability": best and best.probability,
            "rule confidence": best and best.rule and best.rule.confidence,
            "note": " ".join(notes_of(dataset, prediction)),
            "condition": prediction.condition,
            "record": prediction.record.words,
        }
