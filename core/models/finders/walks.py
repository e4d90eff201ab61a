"""A batch of finished walks, and the paths that are left when their loops are erased."""

from typing import NamedTuple

import numpy as np

from ...graph.facts import Edge, Ints, Mask
from ...graph.kernel import kernel
from ...rules.rule import NO_STEP


class Walks(NamedTuple):
    entity: Ints  # [n, steps + 1], where each walk stood before and after each step
    action: Ints  # [n, steps], NO_STEP once a walk has ended
    valid: Mask  # [n, steps], whether the entity had the chosen relation
    arrived: Mask  # [n]

    @classmethod
    def unwalked(cls, sources: Ints, steps: int) -> "Walks":
        shape = (len(sources), steps)
        entity = np.repeat(sources[:, None], steps + 1, axis=1)
        return cls(entity, np.full(shape, NO_STEP), np.zeros(shape, np.bool_), np.zeros(len(sources), np.bool_))

    def bodies(self) -> Ints:
        """The relations [n, steps] of each walk's path, padded with NO_STEP."""
        kept = _kept_steps(self)
        return np.where(kept == NO_STEP, NO_STEP, np.take_along_axis(self.action, kept, axis=1))

    def paths(self) -> list[tuple[Edge, ...]]:
        return [
            tuple(Edge(entity[step], action[step], entity[step + 1], 0) for step in kept if step != NO_STEP)
            for entity, action, kept in zip(
                self.entity.tolist(), self.action.tolist(), _kept_steps(self).tolist(), strict=True
            )
        ]


@kernel
def _kept_steps(walks: Walks) -> Ints:
    """Coming back to an entity erases the steps taken since it was left."""
    kept = np.full(walks.action.shape, NO_STEP)
    for walk in range(len(kept)):
        length = 0
        for step in range(walks.action.shape[1]):
            if walks.valid[walk, step]:
                kept[walk, length] = step
                length += 1
                for earlier in range(length):
                    if walks.entity[walk, kept[walk, earlier]] == walks.entity[walk, step + 1]:
                        kept[walk, earlier:length] = NO_STEP
                        length = earlier
                        break
    return kept
