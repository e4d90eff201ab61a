"""The account of how a user's file was read, which is stored with its facts and printed as JSON."""

from typing import TypedDict


class Reading(TypedDict, total=False):
    source: str
    format: str
    rows: int
    duplicates: int
    available_columns: list[str]
    columns: dict[str, str]  # for each role
    unused_columns: list[str]
    dates: str | None  # in words
    date_habit: str | None  # the value of --dates that reads later files alike
    step: str | None
    split: str
    notes: list[str]
    warnings: list[str]


class UpdateReport(Reading, total=False):
    facts: int  # the new ones
    known: int
    late: int
    new_entities: int
    new_relations: int
    first: str | int | None
    last: str | int | None
    snapshot: int | None  # the one that it became
    before: dict[str, float] | None  # the model's metrics on it, before learning
