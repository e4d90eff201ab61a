"""Evidence from entities that share a *trait*: the same relation with the same entity."""

import numpy as np

from ....graph.kernel import inlined, lean, single, unsigned, wide
from .graph import Graph, edges_of, fan_of, keep_best, size_of, spaced
from .sources import ANSWERS_READ, KNOWN, LIKE_ANSWERS, LIKE_SUBJECT, TRAITS, Workspace, offer, settle

_MEMBERS, _PEERS = 128, 32  # read of one trait, and used of those


@inlined
def _quota(left: int, fans: int) -> int:
    """Of an entity's edges, those of a rare relation are all read, and the others share what is left."""
    return min(max(2 * left // (fans + 1), 1), left)


@lean
def like_subject(graph: Graph, work: Workspace, subject: int, relation: int, known: int) -> None:
    """For each trait (R′, M) of the subject's: the answers of others who have it."""
    left, front = TRAITS, work.front[1]
    for fan in range(graph.first_fan[subject], graph.first_fan[subject + 1]):
        if not left:
            break
        traits = spaced(wide(graph.start[fan]), size_of(graph, fan), _quota(left, graph.first_fan[subject + 1] - fan))
        for trait in traits:
            members, peers, count, unread = wide(graph.mirror[trait]), 0, 0, work.reads
            for member in spaced(wide(graph.start[members]), size_of(graph, members), wide(_MEMBERS)):
                first, size = edges_of(graph, wide(graph.target[member]), relation)
                if size and graph.target[member] != subject:
                    peers += 1
                    for edge in spaced(first, size, min(unread, work.reads // 4)):
                        target = unsigned(graph.target[unsigned(edge)])
                        front[unsigned(count)] = target
                        count += work.mass[target, 0] == 0
                        work.mass[target, 0] += 1
                        work.mass[target, 1] += graph.back[unsigned(edge)]
                        unread -= 1
                    if peers == _PEERS or unread < _PEERS:
                        break
            work.width[1] = settle(work, wide(1), count, subject, single(1 / (peers + 2)))
            left -= count > 0
            having, middle = wide(graph.relation[fan]), wide(graph.target[trait])
            offer(work, wide(1), wide(LIKE_SUBJECT), having, middle, 1.0, float(peers), known)


@lean
def like_answers(graph: Graph, work: Workspace, subject: int, relation: int, known: int) -> None:
    """The traits (R′, M) that known answers have out of the ordinary, and who else has them."""
    answers, count = spaced(edges_of(graph, subject, relation)[0], known, wide(ANSWERS_READ)), 0
    for answer in answers:
        entity, left = graph.target[answer], TRAITS
        for fan in range(graph.first_fan[entity], graph.first_fan[entity + 1]):
            if left:
                quota = _quota(left, graph.first_fan[entity + 1] - fan)
                for trait in spaced(wide(graph.start[fan]), size_of(graph, fan), quota):
                    if graph.target[trait] != subject:
                        work.voted[count] = trait
                        count += work.votes[graph.mirror[trait]] == 0
                        work.votes[graph.mirror[trait]] += 1
                        left -= 1
    for place in range(TRAITS):
        work.best_score[place] = 0
    for trait in work.voted[:count]:
        votes, size = work.votes[graph.mirror[trait]], size_of(graph, wide(graph.mirror[trait]))
        work.votes[graph.mirror[trait]] = 0
        if size > votes:
            keep_best(work.best, work.best_score, trait, single(votes * np.sqrt(votes) / (size + 4)))
    front, carried = work.front[1], work.carried[1]
    for place in range(TRAITS):
        if not work.best_score[place]:
            break
        members = wide(graph.mirror[work.best[place]])
        count = answering = agreeing = 0
        for member in spaced(wide(graph.start[members]), size_of(graph, members), wide(work.reads // 2)):
            entity = front[count] = graph.target[member]
            carried[count, 1] = graph.back[member]
            answering += fan_of(graph, wide(entity), relation ^ 1) != len(graph.relation) - 1
            agreeing += work.row[entity] == KNOWN
            count += entity != subject
        work.width[1] = count
        for each in range(count):
            carried[each, 0] = (agreeing + 0.1) / (answering + 2)
        having, middle = wide(graph.relation[members] ^ 1), wide(graph.target[work.best[place]])
        offer(work, wide(1), wide(LIKE_ANSWERS), having, middle, 1.0, float(agreeing), known)
