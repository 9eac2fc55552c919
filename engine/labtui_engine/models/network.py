"""The network of Webb et al. (2023): an encoder with a decision and a confidence head."""

from collections import OrderedDict
from typing import cast

import torch
from torch import Tensor, nn

from labtui_engine.spec.recipe import Model

_MOMENTUM, _EPSILON = 0.1, 1e-5  # of batch norm; torch's defaults


class Block(nn.Module):
    """A layer, batch norm and a leaky ReLU.

    It calls torch's operators directly: at this size, going through modules costs 5% of a step.
    """

    def __init__(self, layer: nn.Conv2d | nn.Linear) -> None:
        super().__init__()
        self.weight = layer.weight
        # Batch norm subtracts the bias, so its gradient is 0.
        self.bias = cast(Tensor, layer.bias).requires_grad_(False)
        self.scale = nn.Parameter(torch.ones_like(self.bias))
        self.shift = nn.Parameter(torch.zeros_like(self.bias))
        self.running_mean = nn.Buffer(torch.zeros_like(self.bias))
        self.running_var = nn.Buffer(torch.ones_like(self.bias))
        self._geometry = (layer.stride, layer.padding) if isinstance(layer, nn.Conv2d) else None
        self._folded = False

    def forward(self, x: Tensor) -> Tensor:
        if self._geometry:
            x = torch.conv2d(x, self.weight, self.bias, *self._geometry)  # type: ignore[arg-type]
        else:
            flat = x.permute(0, 2, 3, 1).flatten(1) if x.dim() == 4 else x  # as maps lie in memory
            x = nn.functional.linear(flat, self.weight, self.bias)
        if not self._folded:
            norm = (self.scale, self.shift, self.running_mean, self.running_var)
            x = torch.batch_norm(x, *norm, self.training, _MOMENTUM, _EPSILON, True)
        return nn.functional.leaky_relu_(x)

    @torch.no_grad()
    def fold(self) -> None:
        """Merge the stored batch statistics into the layer, for testing."""
        gain = self.scale / (self.running_var + _EPSILON).sqrt()
        self.weight.mul_(gain.view(-1, *[1] * (self.weight.dim() - 1)))
        self.bias.sub_(self.running_mean).mul_(gain).add_(self.shift)
        self._folded = True


class Network(nn.Module):
    """The encoder's children are the sites. The output is two logits: S2, and being right."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        width = model.channels
        self.encoder = nn.Sequential(
            OrderedDict(
                conv1=Block(nn.Conv2d(1, width, 3, stride=2, padding=1)),
                conv2=Block(nn.Conv2d(width, width, 3, stride=2, padding=1)),
                conv3=Block(nn.Conv2d(width, width, 3, stride=2, padding=1)),
                fc1=Block(nn.Linear(width * 4 * 4, 256)),
                fc2=Block(nn.Linear(256, 128)),
                z=nn.Linear(128, model.latent),
            )
        )
        self.heads = nn.Linear(model.latent, 2)

    def forward(self, images: Tensor) -> Tensor:
        logits: Tensor = self.heads(self.encoder(images))
        return logits

    def freeze(self) -> None:
        """Make the network ready for testing; it cannot be trained again."""
        self.eval().requires_grad_(False)
        for block in self.encoder:
            if isinstance(block, Block):
                block.fold()
        channels_last(self)


def channels_last(module: nn.Module) -> None:
    """Lay convolutions out the way that CPUs and GPUs compute them fastest."""
    module.to(memory_format=torch.channels_last)  # type: ignore[call-overload]


def initial_network(model: Model, seed: int) -> Network:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return Network(model)
