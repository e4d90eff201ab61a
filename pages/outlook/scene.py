"""What the address asks of an outlook: a window, a what-if, a list and a fact."""

from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st

from core.data.dataset import Dataset
from core.report.outlook_words import window_words
from core.tasks.outlook.forecasts import Forecast, Grounds, Triple
from core.tasks.outlook.outlook import Outlook
from core.tasks.outlook.windows import Window

from ..shared import url
from ..shared.fact_codes import linked_facts, linked_numbers
from ..shared.text import problems_shown
from .fitting import OF_ONE_WINDOW
from .kept import Outlooks, Sight

PARTS = ("subject", "relation", "object")
TOPS = (10, 20, 50, 100, 500)
_USUAL_TOP = 20


@dataclass(frozen=True)
class Scene:
    kept: Outlooks
    sight: Sight

    @property
    def dataset(self) -> Dataset:
        return self.kept.dataset

    @property
    def outlook(self) -> Outlook:
        return self.kept.at(self.sight)

    @property
    def untouched(self) -> "Scene":
        return Scene(self.kept, Sight(self.sight.origin))

    def explain(self, *facts: Forecast | Triple) -> tuple[Grounds, ...]:
        return self.kept.explain(self.sight, *(Triple(each.subject, each.relation, each.object) for each in facts))


@dataclass(frozen=True)
class Filters:
    subject: str | None
    relation: str | None
    object: str | None
    top: int
    new: bool

    @classmethod
    def read(cls) -> "Filters":
        subject, relation, object_ = (url.text(part) or None for part in PARTS)
        top = url.number("top") if url.number("top") in TOPS else _USUAL_TOP
        return cls(subject, relation, object_, top, url.text("new") == "True")

    def listed(self, scene: Scene) -> tuple[Forecast, ...]:
        entities, relations = scene.dataset.entities, scene.dataset.relations
        one, other = (entities.find(name, "entity") if name else None for name in (self.subject, self.object))
        kind = relations.find(self.relation, "relation") if self.relation else None
        return scene.kept.likeliest(scene.sight, one, kind, other, self.top, self.new)


def read_scene(kept: Outlooks, origin: int) -> Scene:
    """A what-if that does not fit is named and left out."""
    with problems_shown():
        without, added = (linked_facts(kept.dataset, name) for name in ("without", "with"))
        kept.at(sight := Sight(origin, without, added))
        return Scene(kept, sight)
    return Scene(kept, Sight(origin))


def choose_window(kept: Outlooks, closed: bool = False) -> int:
    """Its origin. The latest comes first."""
    dataset, horizon, (coming, *past) = kept.dataset, kept.fitted.horizon, sorted(kept.fitted.issued, reverse=True)
    origins = {str(dataset.label(origin)): origin for origin in (past if closed else [coming, *past])}

    def words(label: str) -> str:
        window = Window(origins[label], origins[label] + horizon)
        return f"{'Next' if window.origin == coming else 'Past'}: {window_words(dataset, window)}"

    labels = list(origins)
    width = 70 + 7 * len(words(labels[0]))  # pixels
    chosen = url.choice(st.selectbox, "Window", "origin", labels, resets=OF_ONE_WINDOW, format_func=words, width=width)
    return origins[chosen]


def chosen_fact(dataset: Dataset, name: str, listed: Sequence[Forecast]) -> Triple:
    """The one that the address has under `name`, else the first."""
    with problems_shown():
        for numbers in linked_numbers(dataset, name, len(Triple._fields)):
            return Triple(*numbers)
    return listed[0].triple
