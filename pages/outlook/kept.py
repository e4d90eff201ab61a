"""One horizon's outlooks kept in memory, so that a click asks the model nothing twice."""

from functools import cached_property, lru_cache
from typing import NamedTuple

from core.graph.facts import Fact
from core.runs.run import Run
from core.tasks.outlook.forecasts import Forecast, Grounds, Triple
from core.tasks.outlook.outlook import FollowUp, Outlook, Surprises
from core.tasks.outlook.stored import current, last_outlook


class Sight(NamedTuple):
    """The facts that an outlook sees: those up to an origin, as a what-if has changed them."""

    origin: int
    without: tuple[Fact, ...] = ()
    added: tuple[Fact, ...] = ()

    @property
    def is_what_if(self) -> bool:
        return bool(self.without or self.added)


class Outlooks:
    """Each `Outlook` indexes the facts, so few are kept. Their answers are small."""

    def __init__(self, run: Run, horizon: int) -> None:
        fitted = current(run, horizon)
        assert fitted
        self.run, self.dataset, self.fitted = run, run.dataset, fitted
        self.at = lru_cache(3)(self._at)
        self.likeliest = lru_cache(64)(self._likeliest)
        self.explain = lru_cache(64)(self._explain)
        self.surprises = lru_cache(16)(self._surprises)

    @cached_property
    def follow_up(self) -> FollowUp | None:
        return last_outlook(self.run, self.fitted.horizon)

    def _at(self, sight: Sight) -> Outlook:
        if sight.is_what_if:
            return self.at(Sight(sight.origin)).edited(sight.without, sight.added)
        return Outlook(self.fitted, self.dataset, sight.origin)

    def _likeliest(
        self, sight: Sight, subject: int | None, relation: int | None, object: int | None, top: int, new: bool
    ) -> tuple[Forecast, ...]:
        return self.at(sight).likeliest(subject, relation, object, top, new)

    def _explain(self, sight: Sight, *triples: Triple) -> tuple[Grounds, ...]:
        return self.at(sight).explain(triples)

    def _surprises(self, origin: int, top: int) -> Surprises:
        return self.at(Sight(origin)).surprises(top)
