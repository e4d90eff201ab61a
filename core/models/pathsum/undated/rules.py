"""Each relation's rules: mined, tried on facts that were taken out of the graph, and kept if worth the work."""

import numpy as np

from ....graph.facts import RELATION, Floats, Ints, Mask, Singles
from ....graph.kernel import lean, single, wide
from ....graph.view import View
from ....rules.rule import NO_STEP
from ...threads import ahead, usable_threads
from . import UndatedPathSumSettings
from .folds import FOLDS, Questions
from .graph import ANY, Graph, graph_of, whole_graph
from .mining import LONGEST, mine_bodies
from .sources import KNOWN, SOURCES, UNMET, Rules, Workspace, follow_rules, mark_known

_MINED, _TRIED = 10_000, 8_000  # facts, shared among the relations
_FEWEST = 40  # of one relation, if it has them
_NEAR = np.where(np.tri(LONGEST, dtype=np.bool_), ANY, NO_STEP)
_FOUND, _OFFERED, _REACHED = range(3)
_SUREST, _RULE_COST = 2, 10  # the shortest chains along ANY are always kept; a rule costs as much as ten entities


def learn_rules(
    view: View, weight: Floats, fold: Ints, settings: UndatedPathSumSettings, random: np.random.Generator
) -> tuple[Ints, Singles]:
    """`Rules.body`, and each fold's part of `Rules.record` [FOLDS, ...], for facts [n] of this `weight` and `fold`."""
    facts, graph = view.facts, whole_graph(view)
    mined, tried = (_sample(facts[:, RELATION], weight + 1e-3, total, random) for total in (_MINED, _TRIED))
    body = _mine(graph, facts[random.permutation(mined)], settings.rules)
    blank = Rules(body, np.zeros((*body.shape[:2], 2), dtype=np.float32))

    def record(each: int) -> Singles:
        hidden, out = tried[fold[tried] == each], np.zeros((*body.shape[:2], 3), dtype=np.float32)
        rest, questions = graph_of(np.delete(facts, hidden, axis=0), view), Questions.of(facts[hidden])
        _try(rest, blank, Workspace.empty(rest, body.shape[1], settings.reads), questions, out)
        return out

    records = np.stack(list(ahead(record, range(FOLDS), usable_threads())))
    queries = np.bincount(facts[tried, RELATION], minlength=view.relations).repeat(2)
    kept = _affordable(body, records.sum(axis=0), settings.effort * queries)
    order = np.argsort(~kept, axis=1, kind="stable")[:, :, None]
    body = np.where(kept[:, :, None], body, NO_STEP)
    return np.take_along_axis(body, order, axis=1), np.take_along_axis(records[..., :_REACHED], order[None], axis=2)


def _sample(relation: Ints, weight: Floats, total: int, random: np.random.Generator) -> Ints:
    """About `total` facts, by their `weight` [n], with more than their share from rare relations."""
    mass = np.bincount(relation, weight)
    wanted = np.maximum(total * np.sqrt(mass) / np.sqrt(mass).sum(), _FEWEST)
    return np.flatnonzero(random.random(len(relation)) * mass[relation] < weight * wanted[relation])


def _mine(graph: Graph, facts: Ints, most: int) -> Ints:
    """`Rules.body`, from sample facts [n, 4]."""
    facts = facts[np.argsort(facts[:, RELATION], kind="stable")]
    parts = np.split(facts, np.searchsorted(facts[:, RELATION], np.arange(1, len(graph.common) // 2)))
    bodies = np.concatenate(list(ahead(lambda part: mine_bodies(graph, part, most), parts, usable_threads())))
    bodies = np.concatenate([bodies, np.broadcast_to(_NEAR, (len(bodies), *_NEAR.shape))], axis=1)
    order = np.lexsort(np.where(bodies == NO_STEP, ANY - 1, bodies).transpose(2, 0, 1)[::-1])
    return np.take_along_axis(bodies, order[:, :, None], axis=1)


def _affordable(body: Ints, record: Singles, budget: Ints) -> Mask:
    """Which rules [relations, rules] to keep: the best for their cost, until a relation's budget is spent."""
    cost = record[..., _REACHED] + 1
    worth = (record[..., _FOUND] + 0.1) ** 2 / (record[..., _OFFERED] + 5) / np.sqrt(cost)
    worth[(body[..., 0] == ANY) & (body[..., _SUREST] == NO_STEP)] = np.inf
    order = np.argsort(-worth, axis=1, kind="stable")
    spent = np.take_along_axis(np.take_along_axis(cost, order, axis=1).cumsum(axis=1), order.argsort(axis=1), axis=1)
    return np.asarray((spent - cost <= np.where(budget, budget, np.inf)[:, None]) & (body[..., 0] != NO_STEP))


@lean
def _try(graph: Graph, rules: Rules, work: Workspace, questions: Questions, record: Singles) -> None:
    for query in range(len(questions.queries)):
        subject, relation = questions.queries[query, 0], questions.queries[query, 1]
        follow_rules(graph, rules, work, subject, relation, mark_known(graph, work, subject, relation, wide(KNOWN)))
        answers, start = questions.answers[questions.offsets[query] : questions.offsets[query + 1]], 0
        for answer in answers:
            work.mass[answer, 0] = 1 / len(answers)
        for source in work.source[: work.used[SOURCES]]:
            found = offered = single(0)
            for item in range(start, source[3]):
                found += work.mass[work.met[work.item_row[item]], 0]
                offered += np.sqrt(work.item_share[item, 0])
            record[relation, source[1], _FOUND] += found
            record[relation, source[1], _OFFERED] += offered
            record[relation, source[1], _REACHED] += (source[3] - start + _RULE_COST) * len(answers)
            start = source[3]
        for answer in answers:
            work.mass[answer, 0] = 0
        mark_known(graph, work, subject, relation, wide(UNMET))
