"""The state of a batch of walks, and one query's beam search read back as paths and steps."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress
from math import exp
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ...graph.facts import Edge, Floats, Ints, Query
from ...graph.view import View
from ..answers import Action, Path, Scores, SearchState
from ..links import counts_as_answer
from .actions import Actions, Moves
from .policy import Candidates, Memory

_FLOOR = 1e-30  # of the mass that all entities share, so that none is impossible


class WalkStates(NamedTuple):
    """States s_m [S]."""

    entity: Tensor
    time: Tensor
    asked: Tensor  # t_q
    horizon: Tensor  # the latest time that the query may see
    crossed: Tensor  # the fact of the last real step, or NO_FACT
    query: Tensor  # as `PolicyNetwork.read` gives it
    memory: Memory
    steps: int = 0  # m


class Decision(NamedTuple):
    """Walks, their actions, and what the policy makes of those [S, K]."""

    walks: WalkStates
    actions: Actions
    candidates: Candidates
    log_probability: Tensor
    mix: Tensor


BeamTrace = list[tuple[Decision, Tensor, Tensor]]  # each hop, with the places and log probabilities that were kept
Beam = list[tuple[tuple[Edge | None, ...], float]]  # each entry's steps and probability


def beams(view: View, moves: Moves, trace: BeamTrace) -> Iterator[Beam]:
    """The beam before the first hop, and after each. Entries that only pad it have probability 0."""
    beam: Beam = [((), 1.0)]
    yield beam
    for hop, place, log_probability in trace:
        parents = (place[0] // hop.mix.shape[1]).tolist()
        edges = moves.edge[hop.actions.move.view(-1)[place[0]]].tolist()
        beam = [
            ((*beam[parent][0], view.edge(edge) if edge >= 0 else None), exp(value))
            for parent, edge, value in zip(parents, edges, log_probability[0].tolist(), strict=True)
        ]
        yield beam


def walk_scores(view: View, queries: Ints, owner: Ints, end: Ints, mass: Floats) -> Scores:
    """An entity's probability is the sum over its query's walks [n] that end there. All share what found nobody."""
    mass = mass * counts_as_answer(view, queries, owner, end)
    unspent, real = np.maximum(1 - np.bincount(owner, mass), _FLOOR), mass != 0
    return Scores.from_weights(owner[real], end[real], mass[real], unspent, np.ones(view.entities))


def walk_paths(view: View, query: Query, answers: list[int], beam: Beam) -> list[Path]:
    """Those to the answers. Walks that differ only in where they wait are one path. Never moving is no path."""
    merged: dict[tuple[Edge, ...], float] = defaultdict(float)
    for steps, probability in beam:
        merged[tuple(edge for edge in steps if edge)] += probability
    paths = [Path(edges[-1].target, mass, "chain", edges) for edges, mass in merged.items() if edges and mass]
    ends = np.array([path.answer for path in paths], dtype=np.int64)
    return list(compress(paths, np.isin(ends, answers) & counts_as_answer(view, np.array([query]), 0 * ends, ends)))


def beam_states(view: View, moves: Moves, trace: BeamTrace) -> list[list[SearchState]]:
    steps = []
    for beam, (hop, place, _) in zip(beams(view, moves, trace), trace, strict=False):
        kept, width = set(place[0].tolist()), hop.mix.shape[1]
        columns = (moves.edge[hop.actions.move], hop.log_probability.exp(), hop.mix, hop.actions.allowed)
        edges, probabilities, mixes, allowed = (column.tolist() for column in columns)
        states = []
        for row, (walked, mass) in enumerate(beam):
            time, actions = int(hop.walks.time[row]), []
            for column in range(width if mass else 0):
                if allowed[row][column]:
                    edge = view.edge(edges[row][column]) if column else None
                    gap, chance = time - edge.time if edge else 0, probabilities[row][column]
                    actions.append(Action(edge, gap, chance, mixes[row][column], row * width + column in kept))
            actions.sort(key=lambda action: -action.probability)
            states.append(SearchState(walked, int(hop.walks.entity[row]), time, mass, tuple(actions)))
        steps.append(sorted((state for state in states if state.probability), key=lambda state: -state.probability))
    return steps
