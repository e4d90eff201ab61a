"""Adam on torch's own fused step. Making a `torch.optim.Adam` imports torch's compiler, which takes seconds."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adam import adam


class Adam:
    """With `weight_decay` it is AdamW."""

    def __init__(
        self, weights: Iterable[Tensor], rate: float, second_decay: float = 0.999, weight_decay: float = 0.0
    ) -> None:
        self.rate, self.second_decay, self.weight_decay = rate, second_decay, weight_decay
        self._state = [(each, torch.zeros_like(each), torch.zeros_like(each), each.new_zeros(())) for each in weights]

    def descend(self, loss: Tensor, share: float = 1.0) -> Tensor:
        """One step down this loss, which is returned without its gradient."""
        loss.backward()
        self.step(share)
        return loss.detach()

    @torch.no_grad()
    def step(self, share: float = 1.0) -> None:
        """Follow the gradients, at this share of the rate, and clear them."""
        moved = [(weight, weight.grad, *rest) for weight, *rest in self._state if weight.grad is not None]
        weights, gradients, means, squares, steps = map(list, zip(*moved, strict=True))
        adam(
            weights,
            gradients,
            means,
            squares,
            [],
            steps,
            fused=True,
            decoupled_weight_decay=True,
            amsgrad=False,
            beta1=0.9,
            beta2=self.second_decay,
            lr=self.rate * share,
            weight_decay=self.weight_decay,
            eps=1e-8,
            maximize=False,
        )
        for weight in weights:
            weight.grad = None
