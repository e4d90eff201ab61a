"""Facts in the address: their numbers with dots between, with or without the time."""

from collections.abc import Sequence
from contextlib import suppress

from core.data.dataset import Dataset
from core.errors import ChronopathError
from core.graph.facts import Fact
from core.graph.index import MAX_TIME

from . import url


def fact_code(fact: Sequence[int]) -> str:
    return ".".join(map(str, fact))


def linked_facts(dataset: Dataset, name: str) -> tuple[Fact, ...]:
    return tuple(map(Fact._make, linked_numbers(dataset, name, len(Fact._fields))))


def linked_numbers(dataset: Dataset, name: str, length: int) -> list[list[int]]:
    entities, relations = range(len(dataset.entities)), range(len(dataset.relations))
    allowed = (entities, relations, entities, range(1 - MAX_TIME, MAX_TIME))[:length]
    with suppress(ValueError):
        facts = [list(map(int, code.split("."))) for code in url.texts(name)]
        if all(number in among for fact in facts for number, among in zip(fact, allowed, strict=True)):
            return facts
    raise ChronopathError("A fact in this link does not fit this run.")
