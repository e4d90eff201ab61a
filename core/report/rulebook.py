"""Reading a run's rules: filters, groups, drift across snapshots, and the demo's planted rules beside their counts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.demo import CHANGE_DAY, PLANTED, PlantedRule
from ..graph.facts import Floats, Ints
from ..rules.census import Census
from ..rules.counter import Occasion
from ..rules.listing import RuleList
from ..rules.rule import Body
from .rule_sentences import conclusion_words, rule_words
from .words import chain_words, fact_words, interval_words, percent

INDENT = "\N{EM SPACE}" * 2


def filter_rules(rules: RuleList, head: int | None, lengths: list[int], support: int, confidence: float) -> RuleList:
    """`head` is a relation, in either direction."""
    kept = (rules.support >= support) & (np.nan_to_num(rules.confidence) >= confidence)
    if head is not None:
        kept &= rules.head // 2 == head
    if lengths:
        kept &= np.isin(rules.length, lengths)
    return rules.select(kept)


def by_pattern(rules: RuleList) -> dict[Body, list[int]]:
    """The rows of the rules that share each body. A group stands where its first rule does."""
    groups: dict[Body, list[int]] = {}
    for row, (_, body) in enumerate(rules.signatures()):
        pattern = (body[0] & ~1,) if len(body) == 1 else body  # one hop is the same pattern from either end
        groups.setdefault(pattern, []).append(row)
    return groups


def rules_table(dataset: Dataset, rules: RuleList) -> pd.DataFrame:
    judged = np.where(rules.body_support, 1, np.nan)
    return pd.DataFrame(
        {
            "rule": [rule_words(dataset, *signature) for signature in rules.signatures()],
            "head": [dataset.relations[head // 2] for head in rules.head],
            "hops": rules.length,
            "support": rules.support,
            "occasions": rules.body_support,
            "confidence": rules.confidence,
            "lowest": rules.interval[0] * judged,
            "highest": rules.interval[1] * judged,
            "estimated": rules.coverage < 1,
            "pairs": rules.pairs,
            "before": rules.before,
            "after": rules.after,
        }
    )


def group_table(dataset: Dataset, group: RuleList, figures: Sequence[str]) -> pd.DataFrame:
    """Rules that share a body, which is said once. `figures` are columns of `rules_table`, or "before → after"."""
    table = rules_table(dataset, group)
    table.loc[1:, "rule"] = [f"{INDENT}and that {conclusion_words(dataset, *each)}" for each in group.signatures()[1:]]
    table["before → after"] = [
        "" if np.isnan(before) else f"{percent(before)} → {percent(after)}"
        for before, after in zip(group.before, group.after, strict=True)
    ]
    early = group.body_support == 0
    table.loc[early, "rule"] += "\nToo early to judge"
    return table[["rule"]].join(table.loc[~early, list(figures)])


def drift_table(rules: RuleList, row: int = 0) -> pd.DataFrame:
    """One rule's confidence among the occasions of each snapshot that has any."""
    rule = rules.select(np.array([row]))
    rows = [
        (at + 1, rule.confirmed[0, at], rule.examined[0, at], *np.ravel(rule.during(slice(at, at + 1))))
        for at in np.flatnonzero(rule.examined[0])
    ]
    columns = ["snapshot", "confirmed", "occasions examined", "confidence", "lowest", "highest"]
    return pd.DataFrame(rows, columns=columns)


def judged_snapshots(rules: RuleList) -> int:
    """The latest ones may hold no closed window."""
    return len(np.trim_zeros(rules.examined.sum(axis=0), "b"))


def movers(dataset: Dataset, rules: RuleList, middle: int, limit: int = 8) -> tuple[RuleList, pd.DataFrame]:
    """The rules that rose or fell most from the first `middle` snapshots to the others.

    They are ranked by the gap between the two intervals, which chance alone seldom opens.
    """

    def widest(gap: Floats) -> Ints:
        return np.argsort(-gap, kind="stable")[: min(limit, int(np.count_nonzero(gap > 1e-9)))]

    earlier, low_earlier, high_earlier = rules.during(slice(middle))
    later, low_later, high_later = rules.during(slice(middle, None))
    rows = np.concatenate([widest(low_earlier - high_later), widest(low_later - high_earlier)])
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


def planted_table(dataset: Dataset, census: Census) -> tuple[RuleList, pd.DataFrame]:
    """The rule that changes has a row for the snapshots before its change, and one for those after."""
    wanted = [planted_signature(dataset, planted) for planted in PLANTED]
    rules = census.table([(body, [head]) for head, body in wanted])
    change, day = dataset.snapshot_at(CHANGE_DAY), dataset.label(CHANGE_DAY)
    owners, rows = [], []
    for row, planted in enumerate(PLANTED):
        spells = [("", planted.probability, slice(None))]
        if planted.later_probability is not None:
            spells = [
                (f"\nbefore {day}", planted.probability, slice(change)),
                (f"\nfrom {day}", planted.later_probability, slice(change, None)),
            ]
        for when, probability, snapshots in spells:
            mined, *interval = (float(column[row]) for column in rules.during(snapshots))
            if not np.isnan(mined):
                owners.append(row)
                rows.append((rule_words(dataset, *wanted[row]) + when, probability, mined, interval_words(interval)))
    table = pd.DataFrame(rows, columns=["rule", "planted", "mined", "95% interval"])
    return rules.select(np.array(owners, dtype=np.int64)), table
