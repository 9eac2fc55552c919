"""Updates that never wait for the device, for one network's weights or a stack's.

torch's optimiser classes import its compiler, which takes over a second.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from labtui_engine.spec.recipe import Training


class Optimiser:
    state: dict[str, Tensor]
    """What a checkpoint must keep. Each tensor has the shape of a weight."""

    def __init__(self, weights: dict[str, Tensor], training: Training) -> None:
        self._named, self._training = weights, training
        self.weights, self.state = list(weights.values()), {}
        self.steps = torch.zeros((), device=self.weights[0].device)

    def learn(self, loss: Tensor) -> None:
        for weight in self.weights:
            weight.grad = None
        loss.backward()
        self.steps += 1
        with torch.no_grad():
            self._update([torch.zeros_like(w) if w.grad is None else w.grad for w in self.weights])

    def _update(self, gradients: list[Tensor]) -> None:
        raise NotImplementedError

    def _zeros(self, prefix: str) -> list[Tensor]:
        zeros = {f"{prefix}.{name}": torch.zeros_like(each) for name, each in self._named.items()}
        self.state |= zeros
        return list(zeros.values())


class Adam(Optimiser):
    def __init__(self, weights: dict[str, Tensor], training: Training) -> None:
        super().__init__(weights, training)
        self._means, self._squares = self._zeros("adam.mean"), self._zeros("adam.square")
        self._betas, self._epsilon, self._age = (0.9, 0.999), 1e-8, self.steps

    def _update(self, gradients: list[Tensor]) -> None:
        torch._fused_adam_(
            self.weights,
            gradients,
            self._means,
            self._squares,
            [],
            [self._age] * len(gradients),
            lr=self._training.learning_rate,
            beta1=self._betas[0],
            beta2=self._betas[1],
            eps=self._epsilon,
            weight_decay=self._training.weight_decay,
            amsgrad=False,
            maximize=False,
        )


class RMSprop(Adam):
    """Adam with no momentum and, since it stands at a late step, no correction of its bias."""

    def __init__(self, weights: dict[str, Tensor], training: Training) -> None:
        super().__init__(weights, training)
        self._betas, self._epsilon = (0.0, 0.9), 1e-7
        self._age = torch.full_like(self.steps, 1e6)


class SGD(Optimiser):
    """With momentum, and a rate that falls tenfold at half and at three quarters of the way."""

    def __init__(
        self, weights: dict[str, Tensor], training: Training, lengths: Sequence[int]
    ) -> None:
        """`lengths` are the steps that each network will take."""
        super().__init__(weights, training)
        self._velocities = self._zeros("sgd.velocity")
        self._falls = self.weights[0].new_tensor([[n // 2, 3 * n // 4] for n in lengths])

    def _update(self, gradients: list[Tensor]) -> None:
        fallen = (self.steps > self._falls).sum(1, dtype=self._falls.dtype)
        rates = self._training.learning_rate * 0.1**fallen
        torch._foreach_add_(gradients, self.weights, alpha=self._training.weight_decay)
        torch._foreach_mul_(self._velocities, 0.9)
        torch._foreach_add_(self._velocities, gradients)
        for weight, velocity in zip(self.weights, self._velocities, strict=True):
            weight.addcmul_(velocity, rates.view(-1, *[1] * (weight.dim() - 1)), value=-1)
