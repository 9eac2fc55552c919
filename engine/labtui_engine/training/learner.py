"""One optimisation step, for a single network or for a stack of them."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor, nn
from torch.func import functional_call, stack_module_state, vmap

from labtui_engine.arrays import Arrays
from labtui_engine.models.network import channels_last
from labtui_engine.spec.recipe import Training
from labtui_engine.training.optimisers import SGD, Adam, Optimiser, RMSprop


class Learner:
    """Trains a list of objectives. Batches and outputs have a first axis over networks.

    Several networks run as one stack under `vmap`. Each keeps its own weights,
    batch statistics and momentum, so a stack learns what its members would alone.
    """

    def __init__(
        self, objectives: Sequence[nn.Module], training: Training, lengths: Sequence[int]
    ) -> None:
        """`lengths` are the steps that each network will take."""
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
        trained = {name: each for name, each in weights.items() if each.requires_grad}
        kinds = {"adam": Adam, "rmsprop": RMSprop, "sgd": partial(SGD, lengths=lengths)}
        self._optimiser: Optimiser = kinds[training.optimiser](trained, training)  # type: ignore[operator]

    def step(self, *batch: Tensor) -> tuple[Tensor, Tensor]:
        """Learn from one batch. Nothing here waits for the device, so it can be a CUDA graph."""
        if self._stacked:
            loss, outputs = vmap(partial(functional_call, self._first))(self._tensors, batch)
            self._optimiser.learn(loss.sum())
            return loss.detach(), outputs
        loss, outputs = self._first(*(part[0] for part in batch))
        self._optimiser.learn(loss)
        return loss.detach()[None], outputs[None]

    @torch.no_grad()
    def test(self, *batch: Tensor) -> tuple[Tensor, Tensor]:
        """The same outputs without learning, for one batch that all the networks share."""
        learning = [part for part in self._first.modules() if part.training]
        self._first.eval()
        if self._stacked:
            each = vmap(partial(functional_call, self._first), in_dims=(0, None))
            loss, outputs = each(self._tensors, batch)
        else:
            loss, outputs = (each[None] for each in self._first(*batch))
        for part in learning:
            part.training = True
        return loss, outputs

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
        return {"steps": self._optimiser.steps} | {
            name: tensor.detach()[place] if self._stacked else tensor.detach()
            for name, tensor in (self._tensors | self._optimiser.state).items()
        }
