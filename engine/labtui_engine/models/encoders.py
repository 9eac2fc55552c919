"""From images to z. An encoder's children are its sites."""

from collections import OrderedDict
from typing import TypeVar, cast

import torch
from torch import Tensor, nn

from labtui_engine.models.block import Block, flattened
from labtui_engine.spec.patterns import Convnet, Patterns
from labtui_engine.spec.recipe import Model

L = TypeVar("L", bound=nn.Conv2d | nn.Linear)


def image_encoder(model: Model, colours: int) -> nn.Sequential:
    return (resnet if model.kind == "resnet" else small_encoder)(model, colours)


def small_encoder(model: Model, colours: int) -> nn.Sequential:
    width = model.channels
    return nn.Sequential(
        OrderedDict(
            conv1=Block(nn.Conv2d(colours, width, 3, stride=2, padding=1)),
            conv2=Block(nn.Conv2d(width, width, 3, stride=2, padding=1)),
            conv3=Block(nn.Conv2d(width, width, 3, stride=2, padding=1)),
            fc1=Block(nn.Linear(width * 4 * 4, 256)),
            fc2=Block(nn.Linear(256, 128)),
            z=nn.Linear(128, model.latent),
        )
    )


def resnet(model: Model, colours: int) -> nn.Sequential:
    """A stack widens in its first block and, unlike He et al.'s, halves its maps in its last."""

    def stack(inputs: int, outputs: int, stride: int) -> nn.Sequential:
        strides = [1] * (model.blocks - 1) + [stride]
        return nn.Sequential(
            *(Residual(outputs if at else inputs, outputs, s) for at, s in enumerate(strides))
        )

    width = model.channels
    return nn.Sequential(
        OrderedDict(
            conv1=_convolution(colours, width, 3, stride=1, slope=0),
            stack1=stack(width, width, stride=2),
            stack2=stack(width, 2 * width, stride=2),
            stack3=stack(2 * width, model.latent, stride=1),
            z=nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten()),
        )
    )


class Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.first = _convolution(inputs, outputs, 3, stride, slope=0)
        self.second = _convolution(outputs, outputs, 3, stride=1, slope=1)
        reshapes = stride > 1 or inputs != outputs
        self.shortcut = _convolution(inputs, outputs, 1, 1, slope=1) if reshapes else nn.Identity()
        self._stride = stride

    def forward(self, x: Tensor) -> Tensor:
        # The same as a strided 1 x 1 convolution, whose CPU gradient crashes on few channels.
        thinned = x[..., :: self._stride, :: self._stride]
        summed: Tensor = self.second(self.first(x)) + self.shortcut(thinned)
        return summed.relu_()


def four_layers(model: Convnet, patterns: Patterns) -> nn.Sequential:
    """All but the output of Shekhar & Rahnev's CNN."""
    width, side = model.channels, ((patterns.side - 2) // 2 - 2) // 2
    return nn.Sequential(
        OrderedDict(
            conv1=glorot(_Pooled(patterns.colours, width, 3)),
            conv2=glorot(_Pooled(width, 2 * width, 3)),
            z=glorot(_Dense(2 * width * side**2, model.latent)),
        )
    )


class _Pooled(nn.Conv2d):
    """The bias and the ReLU commute with the maximum, and after it have a quarter of the work."""

    def forward(self, x: Tensor) -> Tensor:
        maps = torch.conv2d(x, self.weight)
        pooled = torch.max_pool2d(maps, 2) if self.training else _maxima(maps)
        return (pooled + cast(Tensor, self.bias).view(-1, 1, 1)).relu_()


def _maxima(maps: Tensor) -> Tensor:
    """What `max_pool2d` gives, without the search for indices that only its gradient needs."""
    rows = maps[:, :, :-1:2].maximum(maps[:, :, 1::2])
    return rows[..., :-1:2].maximum(rows[..., 1::2])


class _Dense(nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        return super().forward(flattened(x)).relu_()


def glorot(layer: L) -> L:
    """As Keras starts a layer."""
    nn.init.xavier_uniform_(layer.weight)
    nn.init.zeros_(cast(Tensor, layer.bias))
    return layer


def _convolution(inputs: int, outputs: int, size: int, stride: int, slope: float) -> Block:
    layer = nn.Conv2d(inputs, outputs, size, stride, padding=size // 2)
    nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
    nn.init.zeros_(cast(Tensor, layer.bias))
    return Block(layer, slope)
