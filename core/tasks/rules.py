"""A run's rules as a person reads them, counted from its own facts when they are first asked for."""

import hashlib
from contextlib import suppress
from typing import get_args

from ..errors import ChronopathError
from ..rules.census import Census
from ..rules.listing import RuleList, RuleOrder
from ..rules.rule import RuleTable
from ..runs.run import Run
from ..storage import home
from .registry import task_of

_COUNTING = 1  # raise it when the same facts would give another list
_KEPT_LISTS = 30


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
    """The latest lists are kept, outside the runs, under a digest of all that they depend on."""
    wanted = None if learned is None else [(body, [head]) for head, body in learned.signatures()]
    digest = hashlib.sha256(facts.view.facts.data)
    digest.update(repr((_COUNTING, facts.window, facts.view.same_time, facts.periods, wanted)).encode())
    path = home() / "cache" / f"rules-{digest.hexdigest()[:32]}.safetensors"
    with suppress(ChronopathError):
        return RuleList.load(path)
    rules = facts.mine() if wanted is None else facts.table(wanted)
    with suppress(OSError):  # reading a run needs no right to write
        path.parent.mkdir(parents=True, exist_ok=True)
        rules.save(path)
        for old in sorted(path.parent.glob("rules-*"), key=lambda each: each.stat().st_mtime)[:-_KEPT_LISTS]:
            old.unlink()
    return rules
