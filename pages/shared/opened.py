"""Runs and data sets kept in memory, shared by all tabs, and read again when their folder changes."""

import gc
from collections.abc import Callable
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakSet

from core.graph.facts import Fact
from core.rules.census import Census
from core.rules.listing import RuleList
from core.runs.run import Run
from core.tasks.pairs.findings import Findings
from core.tasks.ranking.breakdown import Breakdown
from core.tasks.ranking.prediction import Prediction
from core.tasks.ranking.results import RankingResults
from core.tasks.rules import census, listed_rules

from ..explain.starters import Starter, likely_missing, starting_queries

if TYPE_CHECKING:
    from core.tasks.pairs.explorer import Explorer
    from core.tasks.ranking.missing import Missing, Suggestion
    from core.tasks.ranking.predictor import Predictor

    from ..outlook.kept import Outlooks

_EVERY_OPENED: "WeakSet[Opened]" = WeakSet()


class Opened:
    """A run and whatever has been worked out from it."""

    def __init__(self, folder: Path) -> None:
        self.run = Run(folder)
        self.dataset = self.run.dataset
        self.window = self.run.config.window
        _EVERY_OPENED.add(self)

    @cached_property
    def predictor(self) -> "Predictor":
        from core.tasks.ranking.predictor import Predictor  # loads torch

        _forget_libraries()
        return Predictor(self.run)

    @cached_property
    def explorer(self) -> "Explorer":
        from core.tasks.pairs.explorer import Explorer  # loads torch

        return Explorer(self.run)

    @cached_property
    def predict(self) -> Callable[..., Prediction]:
        """Changing the selection or the tab asks the model nothing."""
        return lru_cache(32)(self.predictor.predict)

    @cached_property
    def missing(self) -> "Missing":
        from core.tasks.ranking.missing import Missing  # loads torch

        return Missing(self.predictor)

    @cached_property
    def suggest(self) -> Callable[[int, str | None, str | None], list["Suggestion"]]:
        return lru_cache(16)(self.missing.suggest)

    @cached_property
    def explore(self) -> Callable[[Fact], Findings]:
        return lru_cache(16)(self.explorer.explore)

    @cached_property
    def outlooks(self) -> Callable[[int], "Outlooks"]:
        """By horizon, once it is fitted."""
        from ..outlook.kept import Outlooks  # loads torch

        _forget_libraries()
        return lru_cache(2)(partial(Outlooks, self.run))

    @cached_property
    def starters(self) -> dict[str, list[Starter]]:
        """A user's own graph hides no fact from its queries, so its test facts would be no questions."""
        sees_all = not self.dataset.clock and self.run.has_own_facts()
        return (likely_missing(self.missing) if sees_all else {}) or starting_queries(self.predictor)

    @cached_property
    def rules(self) -> RuleList:
        return listed_rules(self.run)

    @cached_property
    def census(self) -> Census:
        return census(self.run, self.run.checked_snapshot(None))


@cache
def _forget_libraries() -> None:
    """The garbage collector would walk all of torch's objects again and again, each time holding up a query."""
    gc.freeze()


def _version(run: Run) -> tuple[int, int]:
    return run.config_file.stat().st_mtime_ns, run.learned()


def opened(run: Run) -> Opened:
    return _opened(run.folder, _version(run))


@lru_cache(3)
def _opened(folder: Path, _: tuple[int, int]) -> Opened:
    return Opened(folder)


def close_all() -> None:
    """Free their indexes, which are as large as those that a worker is about to build.

    Tabs' callbacks still hold the objects, so each is emptied, and works things out again if it is asked.
    """
    for each in list(_EVERY_OPENED):
        for name in ("predictor", "predict", "missing", "suggest", "census", "outlooks"):
            vars(each).pop(name, None)
    gc.collect()


def breakdown_of(run: Run) -> Breakdown:
    return _breakdown(run.folder, _version(run))


@lru_cache(64)
def _breakdown(folder: Path, _: tuple[int, int]) -> Breakdown:
    return RankingResults(Run(folder)).breakdown
