"""Many queries at once: a table of questions in, and a table of answers out."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from ..data.user.log import Source
from ..data.user.options import Options
from ..data.user.queries import Question, read_questions
from ..errors import ChronopathError
from ..runs.predictor import Predictor
from .words import path_words

COLUMNS = (
    *("row", "subject", "relation", "object", "time"),
    *("rank", "answer", "probability", "reason", "reason probability", "rule confidence", "note"),
)


def forecast_table(
    predictor: Predictor,
    source: Source,
    top: int = 3,
    options: Options | None = None,
    snapshot: int | None = None,
    on_progress: Callable[[float], None] = lambda done: None,
) -> pd.DataFrame:
    """`top` rows for each query. A query that cannot be answered has one row, whose note says why."""
    snapshot = predictor.run.checked_snapshot(snapshot)
    questions, rows = read_questions(predictor.dataset, source, options), list[dict[str, Any]]()
    for number, question in enumerate(questions, 1):
        asked = vars(question) | {"time": predictor.dataset.label(question.time)}
        try:
            rows += [asked | answer for answer in _answers(predictor, question, top, snapshot)]
        except ChronopathError as error:
            rows.append(asked | {"note": str(error)})
        on_progress(number / len(questions))
    return pd.DataFrame(rows, columns=list(COLUMNS))


def _answers(predictor: Predictor, question: Question, top: int, snapshot: int) -> Iterator[dict[str, Any]]:
    dataset = predictor.dataset
    query = predictor.query(question.relation, dataset.label(question.time), question.subject, question.object)
    prediction = predictor.predict(query, top, snapshot=snapshot)
    for answer in prediction.answers:
        best = answer.paths[0] if answer.paths else None
        yield {
            "rank": answer.rank,
            "answer": dataset.entities[answer.entity],
            "probability": answer.probability,
            "reason": path_words(dataset, best) if best else "No path leads here: the probability is background alone",
            "reason probability": best and best.probability,
            "rule confidence": best and best.rule and best.rule.confidence,
            "note": " ".join(prediction.notes),
        }
