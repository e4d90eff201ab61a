"""Reading a run's rules: filters, drift across snapshots, and the demo's planted rules beside the mined ones."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.demo import PLANTED, PlantedRule
from ..data.splits import TRAIN
from ..graph.facts import Floats, Ints
from ..rules.counter import Occasion, RuleCounter
from ..rules.rule import Body, RuleTable, wilson
from .words import chain_words, fact_words, interval_words, rule_words


def filter_rules(
    rules: RuleTable,
    head: int | None = None,
    lengths: Sequence[int] = (),
    support: int = 0,
    confidence: float = 0.0,
) -> RuleTable:
    """`head` is a relation, in either direction. A one-hop rule read from its other end is the same rule."""
    kept = (rules.support >= support) & (rules.confidence >= confidence) & ((rules.length > 1) | (rules.head % 2 == 0))
    if head is not None:
        kept &= rules.head // 2 == head
    if lengths:
        kept &= np.isin(rules.length, lengths)
    return rules.select(kept)


def signatures(rules: RuleTable) -> list[tuple[int, Body]]:
    """Each rule's head and body."""
    columns = rules.head.tolist(), rules.body.tolist(), rules.length.tolist()
    return [(head, tuple(body[:length])) for head, body, length in zip(*columns, strict=True)]


def rules_table(dataset: Dataset, rules: RuleTable) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "rule": [rule_words(dataset, *signature) for signature in signatures(rules)],
            "head": [dataset.relations[head // 2] for head in rules.head],
            "hops": rules.length,
            "support": rules.support,
            "occasions": rules.body_support,
            "confidence": rules.confidence,
            "lowest": rules.interval[0],
            "highest": rules.interval[1],
            "estimated": rules.coverage < 1,
        }
    )


def drift_table(rules: RuleTable, row: int = 0) -> pd.DataFrame:
    """One rule's confidence among the occasions of each snapshot that has any."""
    snapshots = np.flatnonzero(rules.examined[row])
    confirmed, examined = rules.confirmed[row, snapshots], rules.examined[row, snapshots]
    lowest, highest = wilson(confirmed / examined, examined)
    counts = {"snapshot": snapshots + 1, "confirmed": confirmed, "occasions examined": examined}
    return pd.DataFrame(counts | {"confidence": confirmed / examined, "lowest": lowest, "highest": highest})


def movers(dataset: Dataset, rules: RuleTable, limit: int = 8) -> tuple[RuleTable, pd.DataFrame]:
    """The rules that rose or fell most from the earlier half of the snapshots to the later.

    They are ranked by the gap between the two halves' intervals, which chance alone seldom opens.
    """

    def half(columns: slice) -> tuple[Floats, Floats, Floats]:
        examined = rules.examined[:, columns].sum(axis=1)
        confidence = rules.confirmed[:, columns].sum(axis=1) / np.maximum(examined, 1)
        return confidence, *wilson(confidence, examined)

    def widest(gap: Floats) -> Ints:
        return np.argsort(-gap, kind="stable")[: min(limit, int(np.count_nonzero(gap > 0)))]

    middle = rules.examined.shape[1] // 2
    (earlier, low_before, high_before), (later, low_after, high_after) = half(slice(middle)), half(slice(middle, None))
    rows = np.concatenate([widest(low_before - high_after), widest(low_after - high_before)])
    moved = rules.select(rows)
    table = rules_table(dataset, moved)[["rule"]].assign(
        moved=np.where(later[rows] > earlier[rows], "▲ rose", "▼ fell"), earlier=earlier[rows], later=later[rows]
    )
    return moved, table


def occasions_table(dataset: Dataset, occasions: Sequence[Occasion]) -> pd.DataFrame:
    rows = [
        (
            bool(each.confirmation),
            chain_words(dataset, each.chain[::-1] if dataset.clock else each.chain),
            each.confirmation and fact_words(dataset, each.confirmation.fact),
        )
        for each in occasions
    ]
    return pd.DataFrame(rows, columns=["confirmed", "the pattern", "confirmed by"])


def planted_signature(dataset: Dataset, planted: PlantedRule) -> tuple[int, Body]:
    ids = dataset.relations.ids
    return 2 * ids[planted.head], tuple(2 * ids[name] + backwards for name, backwards in planted.body)


def has_planted_rules(dataset: Dataset) -> bool:
    names = {name for rule in PLANTED for name in (rule.head, *(name for name, _ in rule.body))}
    return dataset.name == "demo" and names <= dataset.relations.ids.keys()


def planted_table(dataset: Dataset, counter: RuleCounter) -> tuple[RuleTable, pd.DataFrame]:
    """A confirming fact counts only if it is a training fact, so the planted probability shrinks by their share."""
    wanted = [planted_signature(dataset, planted) for planted in PLANTED]
    mined = counter.table([(body, [head]) for head, body in wanted])
    starts, rows = dataset.starts[: mined.examined.shape[1]], []
    # Under forecast, whole days are held out, so an occasion's confirmation is nearly always kept with it.
    visible = np.mean(dataset.split == TRAIN) if dataset.protocol == "completion" else 1.0
    for row, planted in enumerate(PLANTED):
        chance = np.average([planted.probability_at(start) for start in starts], weights=mined.examined[row] + 1e-9)
        later = "" if planted.later_probability is None else f", then {planted.later_probability:.2f}"
        rows.append(
            {
                "rule": rule_words(dataset, *wanted[row]),
                "planted": f"{planted.probability:.2f}{later}",
                "expected": float(chance * visible),
                "mined": mined[row].confidence,
                "95% interval": interval_words(mined[row].interval),
            }
        )
    return mined, pd.DataFrame(rows)
