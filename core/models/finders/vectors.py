"""TransE (Bordes et al., 2013), whose vectors are the agents' states (Eq. 3). They are learned once and cached."""

import hashlib
from collections.abc import Generator
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from ...errors import ChronopathError
from ...graph.facts import OBJECT, RELATION, SUBJECT, Ints
from ...graph.kernel import inlined, kernel
from ...graph.view import View
from ...storage import Arrays, home, load_arrays, save_arrays
from .finder import Phase, PhaseProgress
from .settings import VectorSettings

Vectors = NDArray[np.float32]
_MARGIN, _FIRST_STEP = 1.5, 0.06
_FEWEST_FACTS = 20_000  # in an epoch; a small graph is gone through several times


def learn_vectors(
    view: View, settings: VectorSettings, near_misses: float, seed: int, phase: Phase = "vectors"
) -> Generator[PhaseProgress, None, Arrays]:
    """Returns `entity` [entities, dimension], of unit length, and `relation` [relations, dimension]."""
    recipe = [view.entities, view.relations, seed, _MARGIN, _FIRST_STEP]
    recipe += [settings.dimension, settings.vector_epochs, near_misses]
    digest = hashlib.sha256(view.facts.tobytes() + repr(recipe).encode()).hexdigest()
    cached = home() / "cache" / f"transe-{digest[:32]}.safetensors"
    with suppress(ChronopathError):
        return load_arrays(cached)

    random = np.random.default_rng(seed)
    entity, relation = (
        random.standard_normal((rows, settings.dimension), dtype=np.float32) for rows in (view.entities, view.relations)
    )
    entity /= np.linalg.norm(entity, axis=1, keepdims=True)
    relation /= settings.dimension
    for epoch in range(settings.vector_epochs):
        facts = view.facts[random.permutation(max(len(view.facts), _FEWEST_FACTS)) % len(view.facts)]
        false_facts = corrupted(view, facts, near_misses, random)
        loss = _descend(entity, relation, facts, false_facts, _FIRST_STEP * (1 - epoch / settings.vector_epochs))
        relation /= np.maximum(np.linalg.norm(relation, axis=1, keepdims=True), 1)
        yield PhaseProgress(phase, (epoch + 1) / settings.vector_epochs, {"loss": loss})
    vectors: Arrays = {"entity": entity, "relation": relation}
    with suppress(OSError):  # a run does not depend on the cache
        cached.parent.mkdir(parents=True, exist_ok=True)
        save_arrays(cached, vectors)
    return vectors


def corrupted(view: View, facts: Ints, near_misses: float, random: np.random.Generator) -> Ints:
    """Facts [n, 4] with one end replaced: by any entity or, in a near miss, by one that has that place elsewhere."""
    ends, first = view.derived(_ranges)
    inverse = random.integers(2, size=len(facts))
    directed = 2 * facts[:, RELATION] + inverse
    near = ends[random.integers(first[directed], first[directed + 1])]
    anyone = random.integers(view.entities, size=len(facts))
    false_facts, is_near = facts.copy(), random.random(len(facts)) < near_misses
    false_facts[np.arange(len(facts)), np.where(inverse, SUBJECT, OBJECT)] = np.where(is_near, near, anyone)
    return false_facts


def _ranges(view: View) -> tuple[Ints, Ints]:
    """The distinct targets of each directed relation, and where each relation's begin."""
    pairs = np.unique(view.edges[:, RELATION] * view.entities + view.edges[:, OBJECT])
    relation, ends = np.divmod(pairs, view.entities)
    return ends, np.searchsorted(relation, np.arange(2 * view.relations + 1))


@kernel
def _descend(entity: Vectors, relation: Vectors, facts: Ints, false_facts: Ints, step: float) -> float:
    """One pass of SGD on max(0, margin + ‖h + r - t‖² - ‖h' + r - t'‖²). Returns its mean."""
    true, false, total, rate = np.empty_like(entity[0]), np.empty_like(entity[0]), 0.0, np.float32(step)
    for row in range(len(facts)):
        h, r, t = entity[facts[row, SUBJECT]], relation[facts[row, RELATION]], entity[facts[row, OBJECT]]
        false_h, false_t = entity[false_facts[row, SUBJECT]], entity[false_facts[row, OBJECT]]
        for i in range(len(true)):
            true[i] = h[i] + r[i] - t[i]
        for i in range(len(true)):
            false[i] = false_h[i] + r[i] - false_t[i]
        loss = _MARGIN + np.dot(true, true) - np.dot(false, false)
        if loss > 0:
            total += loss
            for vector, sign, change in ((h, -1, true), (r, -1, true), (t, 1, true)):
                _add(vector, np.float32(sign * rate), change)
            for vector, sign, change in ((false_h, 1, false), (r, 1, false), (false_t, -1, false)):
                _add(vector, np.float32(sign * rate), change)
            for vector in (h, t, false_h, false_t):
                vector *= np.float32(1) / np.sqrt(np.dot(vector, vector))
    return total / len(facts)


@inlined
def _add(vector: Vectors, scale: np.float32, change: Vectors) -> None:
    for i in range(len(vector)):
        vector[i] += scale * change[i]
