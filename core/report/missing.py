"""The facts that a graph is likeliest to lack, in words, as a table and as JSON."""

from collections.abc import Sequence

import pandas as pd

from ..data.dataset import Dataset
from ..storage import JsonObject
from ..tasks.ranking.missing import Band, Suggestion, Trial
from ..tasks.ranking.prediction import named_fact
from .words import counted, path_words, percent

SCORE = "The score weighs how likely each end is to lack such a fact, and the other end to be its answer."
NONE = "There is no such fact to suggest: the graph gives no sign of lacking one."


def trial_words(trial: Trial) -> str:
    if not trial.first:
        return "No suggestion could be checked against held-out facts, so there is no record to go by."
    hidden, share = f"{percent(trial.hidden)} of the facts", percent(trial.confirmed / trial.first)
    record = (
        f"Of the first {counted(trial.first, 'suggestion')}, skipping any validation facts, "
        f"{trial.confirmed} ({share}) turned out to be test facts."
    )
    if trial.is_this_list:
        others = " The others are false, or true and not recorded." * (trial.confirmed < trial.first)
        return f"{hidden} are held out, and the model cannot see them. {record}{others}"
    return (
        f"This list is made from all your facts. In a trial, {hidden} were held out. {record} "
        "The trial had many gaps to find: the more complete your graph, the fewer of these are right."
    )


def band_words(band: Band) -> str:
    return f"{band.confirmed} of {band.suggestions}" if band.suggestions else "no record"


def reason_words(dataset: Dataset, suggestion: Suggestion) -> str:
    if paths := suggestion.prediction.answers[0].paths:
        return path_words(dataset, paths[0])
    return "No path: it rests on the background, such as how often each end has this relation"


def missing_table(dataset: Dataset, suggestions: Sequence[Suggestion]) -> pd.DataFrame:
    """`alike` suggestions of the trial were nearest in score, and test facts `confirmed` some of them."""
    rows = [
        (
            *named_fact(dataset, each.fact),
            each.score,
            each.band.suggestions,
            each.band.confirmed,
            each.prediction.answers[0].recorded,
            reason_words(dataset, each),
        )
        for each in suggestions
    ]
    columns = ["subject", "relation", "object", "score", "alike", "confirmed", "held_out", "reason"]
    return pd.DataFrame(rows, columns=columns)


def trial_json(trial: Trial) -> JsonObject:
    return trial._asdict() | {"words": trial_words(trial)}


def missing_json(dataset: Dataset, suggestions: Sequence[Suggestion], trial: Trial) -> JsonObject:
    rows = missing_table(dataset, suggestions).drop(columns=["alike", "confirmed"]).to_dict("records")
    facts = [
        row | {"record": each.band._asdict(), "paths": each.prediction.to_json(dataset)["answers"][0]["paths"]}
        for row, each in zip(rows, suggestions, strict=True)
    ]
    return {"facts": facts, "record": trial_json(trial)}
