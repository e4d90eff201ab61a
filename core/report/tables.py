"""Predictions, facts and results as tables, and tables as files."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from ..data.dataset import Dataset
from ..graph.facts import Fact
from ..models.answers import SearchState
from ..storage import JsonObject
from ..tasks.ranking.prediction import Answer, Prediction, named_fact
from ..tasks.task import Results
from .rule_sentences import rule_words
from .words import chain_words, chance_words, fact_words, path_words, percent, rank_words, term

_TIME_COLUMNS = ("time", "first", "last")
_UNGROUPED = (*_TIME_COLUMNS, "seed")
_YES_OR_NO = ("confirmed", "kept by the beam", "visible", "leads somewhere", "happened")
_OUTLOOK_SHARES = ("share", "chance given", "share that happened", "top 100 that happened", "the baseline's top 100")
_SHARES = ("probability", "background", "before", "now", *_OUTLOOK_SHARES)
_CHANCES = ("chance", "unchecked chance", "chance before")
_CONFIDENCES = ("confidence", "support", "lowest", "highest", "earlier", "later", "planted", "mined", "λ")
_BARS = ("probability", "before", "now", "confidence", "earlier", "later", "mined", "chance", "share")
_NOT_READ_AS_TEXT = re.compile(r"\s*[=+\-@]|[\t\r\n]|(\d[\d\s.,:/%eE+-]*|true|false)$", re.IGNORECASE)


def to_csv(table: pd.DataFrame) -> bytes:
    """A name that a spreadsheet would take for a formula, a number or a date gets a leading apostrophe."""

    def as_text(value: Any) -> Any:
        return f"'{value}" if isinstance(value, str) and _NOT_READ_AS_TEXT.match(value) else value

    safe = pd.DataFrame({name: each if name in _TIME_COLUMNS else each.map(as_text) for name, each in table.items()})
    # Without the byte order mark, Excel reads UTF-8 as the system's code page.
    return safe.rename(columns=as_text).to_csv(index=False).encode("utf-8-sig")


def to_json(table: pd.DataFrame) -> bytes:
    rows = table.astype(object).where(table.notna(), None).to_dict("records")  # pandas' own would round them
    return json.dumps(rows, ensure_ascii=False, indent=1).encode()


def table_data(table: pd.DataFrame) -> JsonObject:
    """What assets/table.js draws: each cell as text, and shares as bars too."""

    def text(column: str, value: Any) -> str:
        if pd.isna(value):
            return ""
        if isinstance(value, bool):
            return "✓" if value else "✗" if column in _YES_OR_NO else ""
        if isinstance(value, float):
            if column.startswith("rank"):
                return rank_words(value)
            if column in _CHANCES:
                return chance_words(value)
            return percent(value) if column in _SHARES else f"{value:.{2 if column in _CONFIDENCES else 3}f}"
        return f"{value:,}" if isinstance(value, int) and column not in _UNGROUPED else str(value)

    columns = [
        {
            "name": term(name) if name.islower() and "-" not in name else name,
            "cells": [text(name, value) for value in values.tolist()],
            "numeric": values.dtype.kind in "iuf" and name != "snapshot",
            "bars": values.fillna(0).tolist() if name in _BARS and values.dtype.kind == "f" else None,
        }
        for name, values in ((str(name), values) for name, values in table.items())
    ]
    return {"columns": columns, "rows": len(table)}


def facts_table(dataset: Dataset, facts: Iterable[Sequence[int]]) -> pd.DataFrame:
    rows = [named_fact(dataset, Fact(*fact)) for fact in facts]
    return pd.DataFrame(rows, columns=["subject", "relation", "object", *["time"] * bool(dataset.clock)], dtype=object)


def answers_table(dataset: Dataset, prediction: Prediction) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "rank": answer.rank if answer.is_ranked else None,
            "answer": dataset.entities[answer.entity],
            "probability": math.nan if answer.in_graph else answer.probability,
            "background": math.nan if answer.in_graph else answer.background,
            "paths": len(answer.paths),
            "recorded": answer.recorded,
        }
        for answer in prediction.answers
    )


def with_terms(table: pd.DataFrame, prediction: Prediction) -> pd.DataFrame:
    """For a table of probabilities that leaves the screen on which their terms are stated."""
    return table.assign(condition=prediction.condition, record=prediction.record.words)


def paths_table(dataset: Dataset, answers: Iterable[Answer]) -> pd.DataFrame:
    """The lifelong paper's Table 3."""
    rows = [
        (
            dataset.entities[answer.entity],
            path_words(dataset, path),
            path.probability,
            path.rule and rule_words(dataset, path.rule.head, path.rule.body),
            path.rule and path.rule.confidence,
        )
        for answer in answers
        for path in answer.paths
    ]
    return pd.DataFrame(rows, columns=["answer", "path", "probability", "rule", "confidence"])


def moves_table(dataset: Dataset, before: Prediction, after: Prediction) -> pd.DataFrame:
    """How a what-if moved the answers that both predictions hold."""
    earlier = {answer.entity: answer for answer in before.answers}
    rows = (
        {
            "answer": dataset.entities[answer.entity],
            "rank before": math.nan if old.in_graph else old.rank,
            "rank now": answer.rank,
            "before": math.nan if old.in_graph else old.probability,
            "now": answer.probability,
        }
        for answer in sorted(after.answers, key=lambda answer: answer.rank)
        if answer.is_ranked and (old := earlier.get(answer.entity))
    )
    return pd.DataFrame(rows, columns=["answer", "rank before", "rank now", "before", "now"])


def beam_table(dataset: Dataset, beam: Sequence[SearchState]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "standing at": dataset.entities[state.entity],
            "having crossed": chain_words(dataset, [edge for edge in state.walked if edge]) or "nothing yet",
            "probability": state.probability,
        }
        for state in beam
    )


def actions_table(dataset: Dataset, state: SearchState) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "move": fact_words(dataset, action.edge.fact) if action.edge else "Wait here",
            "probability": action.probability,
            "displacement": action.displacement,
            "λ": action.entity_share,
            "kept by the beam": action.kept,
        }
        for action in state.actions
    )


def scores_table(results: Results) -> pd.DataFrame:
    """A run's figures above the baseline's."""
    config = results.run.config
    rows = [(config.model, results.figures), (results.baseline_name, results.baseline)]
    table = pd.DataFrame({"model": name, "protocol": config.protocol} | figures for name, figures in rows)
    return table.dropna(axis=1, how="all")
