"""Many queries at once: a table of questions in, and a table of answers out."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd

from ..data.dataset import Dataset
from ..data.importing.log import Source
from ..data.importing.options import Options
from ..data.importing.queries import Question, read_questions
from ..errors import ChronopathError
from ..graph.facts import Fact
from ..tasks.ranking.prediction import Prediction
from ..tasks.ranking.predictor import Predictor
from .words import path_words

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
    on_progress: Callable[[float], None] = lambda done: None,
    *,
    without: Sequence[Fact] = (),
    added: Sequence[Fact] = (),
) -> pd.DataFrame:
    """`top` rows for each query, or one for a whole fact. One that cannot be answered has a note that says why."""
    dataset, snapshot = predictor.dataset, predictor.run.checked_snapshot(snapshot)

    def predict(question: Question) -> Prediction:
        if question.problem:
            raise ChronopathError(question.problem)
        whole = question.object if question.subject else None
        query = predictor.query(question.relation, question.time, question.subject, None if whole else question.object)
        explain = [dataset.entities.find(whole, "entity")] if whole else []
        view = predictor.view(query.time)  # a change that this row cannot see does not bear on it
        off = [fact for fact in without if view.row_of(fact) is not None]
        known = [f for f in added if max(f.subject, f.object) < view.entities and f.relation < view.relations]
        on = [fact for fact in known if view.row_of(fact) is None]
        return predictor.predict(query, 0 if whole else top, explain=explain, without=off, added=on, snapshot=snapshot)

    questions, rows = read_questions(dataset, source, options), list[dict[str, Any]]()
    for number, question in enumerate(questions, 1):
        try:
            rows += [vars(question) | answer for answer in _answers(dataset, predict(question))]
        except ChronopathError as error:
            rows.append(vars(question) | {"note": str(error)})
        on_progress(number / len(questions))
    return pd.DataFrame(rows, columns=list(COLUMNS))


def _answers(dataset: Dataset, prediction: Prediction) -> Iterator[dict[str, Any]]:
    for answer in prediction.answers:
        best = answer.paths[0] if answer.paths else None
        yield {
            "rank": answer.rank if answer.known else None,
            "answer": dataset.entities[answer.entity],
            "probability": answer.probability,
            "reason": path_words(dataset, best) if best else answer.why_not,
            "reason probability": best and best.probability,
            "rule confidence": best and best.rule and best.rule.confidence,
            "note": " ".join(prediction.notes),
            "condition": prediction.condition,
            "record": prediction.record.words,
        }
