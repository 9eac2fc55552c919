"""One optimisation step, for a single network or for a stack of them."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor, nn
from torch.func import functional_call, stack_module_state, vmap

from labtui_engine.arrays import Arrays
from labtui_engine.models.network import channels_last


class Learner:
    """Adam on a list of objectives. Batches and outputs have a first axis over networks.

    Several networks run as one stack under `vmap`. Each keeps its own weights,
    batch statistics and Adam moments, so a stack learns what its members would alone.
    """

    def __init__(self, objectives: Sequence[nn.Module], learning_rate: float) -> None:
        self._first, self._stacked = objectives[0], len(objectives) > 1
        if self._stacked:
            weights, buffers = stack_module_state(list(objectives))
        else:
            channels_last(self._first)
            weights, buffers = (
                dict(self._first.named_parameters()),
                dict(self._first.named_buffers()),
            )
        self._tensors: dict[str, Tensor] = weights | buffers
        self._trained = {name: each for name, each in weights.items() if each.requires_grad}
        self._means = {name: torch.zeros_like(each) for name, each in self._trained.items()}
        self._squares = {name: torch.zeros_like(each) for name, each in self._trained.items()}
        self._steps = torch.zeros((), device=next(iter(weights.values())).device)
        self._learning_rate = learning_rate

    def step(self, *batch: Tensor) -> tuple[Tensor, Tensor]:
        """Learn from one batch. Nothing here waits for the device, so it can be a CUDA graph."""
        weights = list(self._trained.values())
        for weight in weights:
            weight.grad = None
        if self._stacked:
            loss, outputs = vmap(partial(functional_call, self._first))(self._tensors, batch)
            loss.sum().backward()
        else:
            loss, outputs = self._first(*(part[0] for part in batch))
            loss.backward()
        self._steps += 1
        # The kernel of Adam(fused=True), without the optimiser class, which imports
        # torch's compiler (over a second) and counts steps for every tensor apart.
        with torch.no_grad():
            torch._fused_adam_(
                weights,
                [weight.grad for weight in weights],
                list(self._means.values()),
                list(self._squares.values()),
                [],
                [self._steps] * len(weights),
                lr=self._learning_rate,
                beta1=0.9,
                beta2=0.999,
                eps=1e-8,
                weight_decay=0.0,
                amsgrad=False,
                maximize=False,
            )
        return (loss.detach(), outputs) if self._stacked else (loss.detach()[None], outputs[None])

    def weights(self, place: int) -> Arrays:
        """The state dict of the network at that place in the stack."""
        return {
            name.removeprefix("network."): tensor.to("cpu", copy=True).numpy()
            for name, tensor in self._state(place).items()
            if name.startswith("network.")
        }

    def checkpoint(self, place: int) -> Arrays:
        state = self._state(place)
        return {name: tensor.to("cpu", copy=True).numpy() for name, tensor in state.items()}

    def restore(self, place: int, checkpoint: Arrays) -> None:
        for name, tensor in self._state(place).items():
            tensor.copy_(torch.tensor(checkpoint[name]))

    def _state(self, place: int) -> dict[str, Tensor]:
        groups = {"": self._tensors, "adam.mean.": self._means, "adam.square.": self._squares}
        return {"steps": self._steps} | {
            prefix + name: tensor.detach()[place] if self._stacked else tensor.detach()
            for prefix, group in groups.items()
            for name, tensor in group.items()
        }
