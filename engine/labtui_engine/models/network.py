"""The network of Webb et al. (2023): an encoder with a decision and a confidence head."""

from collections import OrderedDict
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval, fuse_linear_bn_eval

from labtui_engine.spec.recipe import Model


class Block(nn.Module):
    """A layer, batch norm and a leaky ReLU."""

    def __init__(self, layer: nn.Conv2d | nn.Linear) -> None:
        super().__init__()
        norm = nn.BatchNorm2d if isinstance(layer, nn.Conv2d) else nn.BatchNorm1d
        self.layer = layer
        self.norm: nn.Module = norm(len(layer.weight))
        if layer.bias is not None:
            layer.bias.requires_grad_(False)  # batch norm subtracts it, so its gradient is 0

    def forward(self, x: Tensor) -> Tensor:
        if x.dim() == 4 and isinstance(self.layer, nn.Linear):
            x = x.permute(0, 2, 3, 1).flatten(1)  # channels last, as the maps lie in memory
        return nn.functional.leaky_relu_(self.norm(self.layer(x)))

    def fold(self) -> None:
        """Merge the stored batch statistics into the layer, for testing."""
        fuse: Any = fuse_conv_bn_eval if isinstance(self.layer, nn.Conv2d) else fuse_linear_bn_eval
        self.layer, self.norm = fuse(self.layer, self.norm), nn.Identity()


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
