"""L-TeRo: LKGE's framework around TeRo (Xu et al., COLING 2020), which rotates entities by the time."""

import torch
from torch import Tensor, nn

from ...graph.view import View
from ..tensors import lookup
from .lkge import Lkge, LkgeSettings

TeroSettings = LkgeSettings
_WINDOWS_PER_UNIT = 10


class Tero(Lkge):
    def __init__(self, settings: LkgeSettings, device: torch.device, seed: int) -> None:
        super().__init__(settings, device, seed)
        self.angle = nn.Linear(1, settings.dimension // 2)  # linear in time, so that it extends to any future
        nn.init.zeros_(self.angle.weight)
        self.origin = nn.Buffer(torch.tensor(0))

    def grow(self, view: View) -> None:
        if not len(self.entities):
            self.origin.fill_(view.start)
        self.extend("relations", 2 * view.relations, scale=0.2)  # each direction has its own
        super().grow(view)

    def _relation_rows(self, relation: Tensor) -> Tensor:
        return relation

    def translate(self, subject: Tensor, relation: Tensor, time: Tensor) -> Tensor:
        """TeRo wants s τ + r = conj(o τ), which for |τ| = 1 puts o at conj((s τ + r) τ)."""
        angle = self.angle((time - self.origin)[:, None] / (_WINDOWS_PER_UNIT * self.settings.window))
        cos, sin = angle.cos(), angle.sin()

        def rotate(vector: Tensor) -> Tensor:
            real, imaginary = vector.chunk(2, dim=1)
            return torch.cat([real * cos - imaginary * sin, real * sin + imaginary * cos], dim=1)

        moved = rotate(lookup(self.entities, subject)) + lookup(self.relations, relation)
        real, imaginary = rotate(moved).chunk(2, dim=1)
        return torch.cat([real, -imaginary], dim=1)
