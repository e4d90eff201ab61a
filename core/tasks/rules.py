"""A run's rules as a person reads them, counted from its own facts when they are first asked for."""

from typing import get_args

from ..errors import ChronopathError
from ..rules.census import Census
from ..rules.listing import RuleList, RuleOrder
from ..rules.rule import RuleTable
from ..runs.run import Run
from ..storage import Arrays, cached_arrays
from .registry import task_of

_COUNTING = 3  # raise it when the same facts would give another list


def census(run: Run, snapshot: int) -> Census:
    """It counts on every fact up to the snapshot's end, held out or not, so no model may be given it."""
    return Census(run.dataset.whole_view(snapshot), run.config.window, run.dataset.starts[: snapshot + 1])


def listed_rules(run: Run, snapshot: int | None = None, head: str | None = None, order: RuleOrder = "rise") -> RuleList:
    """`head` is a relation's name."""
    if order not in get_args(RuleOrder):
        raise ChronopathError(f"There is no order {order!r}. Choose rise, confidence or support.")
    snapshot = run.checked_snapshot(snapshot)
    relation = None if head is None else run.dataset.relations.find(head, "relation")
    rules = _counted(census(run, snapshot), task_of(run).learned_rules(snapshot)).ordered(order)
    return rules if relation is None else rules.select(rules.head // 2 == relation)


def _counted(facts: Census, learned: RuleTable | None) -> RuleList:
    wanted = None if learned is None else [(body, [head]) for head, body in learned.signatures()]
    terms = repr((_COUNTING, facts.window, facts.view.same_time, facts.periods, wanted))

    def count() -> Arrays:
        return (facts.mine() if wanted is None else facts.table(wanted)).arrays()

    return RuleList(**cached_arrays("rules", [facts.view.facts.tobytes(), terms.encode()], count))
