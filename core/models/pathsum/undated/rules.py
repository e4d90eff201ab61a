"""Each relation's rules, with their record on facts that were taken out of the graph."""

import numpy as np

from ....graph.facts import RELATION, Ints, Singles
from ....graph.kernel import lean, wide
from ....rules.rule import NO_STEP
from ...threads import ahead, usable_threads
from .folds import FOLDS, Questions
from .graph import ANY, Graph, graph_of
from .mining import LONGEST, mine_bodies
from .sources import KNOWN, UNMET, Rules, Workspace, follow_rules, mark_known

_MINED, _TRIED = 20_000, 20_000  # facts, shared among the relations
_FEWEST = 60  # of one relation, if it has them
_NEAR = np.where(np.tri(LONGEST, dtype=np.bool_), ANY, NO_STEP)


def sample(relation: Ints, weight: np.ndarray, total: int, random: np.random.Generator) -> Ints:
    """About `total` facts, by their `weight` [n], with more than their share from rare relations."""
    mass = np.bincount(relation, weight)
    wanted = np.maximum(total * np.sqrt(mass) / np.sqrt(mass).sum(), _FEWEST)
    return np.flatnonzero(random.random(len(relation)) * mass[relation] < weight * wanted[relation])


def mine(graph: Graph, facts: Ints, most: int) -> Ints:
    """`Rules.body`, from sample facts [n, 4]."""
    relations = len(graph.common) // 2
    facts = facts[np.argsort(facts[:, RELATION], kind="stable")]
    parts = np.split(facts, np.searchsorted(facts[:, RELATION], np.arange(1, relations)))
    bodies = np.concatenate(list(ahead(lambda part: mine_bodies(graph, part, most), parts, usable_threads())))
    bodies = np.concatenate([bodies, np.broadcast_to(_NEAR, (len(bodies), *_NEAR.shape))], axis=1)
    order = np.lexsort(np.where(bodies == NO_STEP, ANY - 1, bodies).transpose(2, 0, 1)[::-1])
    return np.take_along_axis(bodies, order[:, :, None], axis=1)


def records(facts: Ints, entities: int, body: Ints, tried: Ints, fold: Ints) -> Singles:
    """`Rules.record` for each fold [FOLDS, ...], on the `tried` facts that lie in it."""
    blank = Rules(body, np.zeros((*body.shape[:2], 2), dtype=np.float32))

    def record(each: int) -> Singles:
        hidden, out = tried[fold[tried] == each], np.zeros_like(blank.record)
        graph = graph_of(np.delete(facts, hidden, axis=0), entities, len(body))
        _try(graph, blank, Workspace.empty(graph, body.shape[1]), Questions.of(facts[hidden]), out)
        return out

    return np.stack(list(ahead(record, range(FOLDS), usable_threads())))


@lean
def _try(graph: Graph, rules: Rules, work: Workspace, questions: Questions, record: Singles) -> None:
    for query in range(len(questions.queries)):
        subject, relation = questions.queries[query, 0], questions.queries[query, 1]
        follow_rules(graph, rules, work, subject, relation, mark_known(graph, work, subject, relation, wide(KNOWN)))
        answers, start = questions.answers[questions.offsets[query] : questions.offsets[query + 1]], 0
        for answer in answers:
            work.mass[answer, 0] = 1 / len(answers)
        for source in work.source[: work.count[0]]:
            for item in range(start, source[3]):
                record[relation, source[1], 0] += work.mass[work.met[work.item_row[item]], 0]
                record[relation, source[1], 1] += np.sqrt(work.item_share[item, 0])
            start = source[3]
        for answer in answers:
            work.mass[answer, 0] = 0
        mark_known(graph, work, subject, relation, wide(UNMET))
