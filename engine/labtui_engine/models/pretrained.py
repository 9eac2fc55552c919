"""ResNet-50 and VGG-19, cut into a frozen base that a cohort shares and a top that learns."""

from collections import OrderedDict
from copy import deepcopy
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from labtui_engine.errors import InputError, UnavailableError
from labtui_engine.models.imagenet import INSTALL, weights_file
from labtui_engine.models.network import Decider, channels_last
from labtui_engine.spec.patterns import Convnet

_FEATURES = {"resnet50": 2048, "vgg19": 512}


class Layer(NamedTuple):
    """The smallest piece that has one input and one output."""

    site: str
    module: nn.Module
    convolutions: int


class Transferred(Decider):
    """While it learns, its input is the base's output. `freeze` puts the base under it."""

    dropout = 0.2

    def __init__(self, model: Convnet) -> None:
        top = deepcopy(cut(model)[1])
        pool = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten())
        encoder = nn.Sequential(*(layer.module for layer in top), pool)
        super().__init__(encoder, _FEATURES[model.architecture])
        self._model, self._layers = model, [*top, Layer("z", pool, 0)]

    def freeze(self) -> None:
        self.eval().requires_grad_(False)
        _fold(self.encoder)
        layers = groupby([*cut(self._model)[0], *self._layers], lambda layer: layer.site)
        sites = {site: nn.Sequential(*(each.module for each in some)) for site, some in layers}
        self.encoder = nn.Sequential(OrderedDict(sites)).to(self.heads.weight.device)
        channels_last(self)


class _AsImageNet(nn.Module):
    """One fixed map for all images, in which 0 is mid grey."""

    def __init__(self, white: float) -> None:
        super().__init__()
        mean, sd = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]]).view(2, 3, 1, 1)
        self.gain, self.offset = nn.Buffer(0.5 / white / sd), nn.Buffer((0.5 - mean) / sd)

    def forward(self, images: Tensor) -> Tensor:
        return self.offset.addcmul(images, self.gain)


@lru_cache(maxsize=1)
def cut(model: Convnet) -> tuple[list[Layer], list[Layer]]:
    """The base, and the top as ImageNet left it. Batch statistics stay frozen in both."""
    layers = _load(model)
    counts = [0, *accumulate(layer.convolutions for layer in reversed(layers))]
    depth = next(at for at, count in enumerate(counts) if count >= model.unfrozen)
    base, top = layers[: len(layers) - depth], layers[len(layers) - depth :]
    for layer in layers:
        layer.module.requires_grad_(layer in top)
    if surplus := counts[depth] - model.unfrozen:  # the cut runs through a residual block
        below = [f"{kind}{at + 1}" for kind in ("conv", "bn") for at in range(surplus)]
        for name, part in top[0].module.named_children():
            part.requires_grad_(name not in (*below, "downsample"))
    for layer in base:
        _fold(layer.module)
        channels_last(layer.module)
    return [Layer(layers[0].site, _AsImageNet(model.white), 0), *base], top


def _load(model: Convnet) -> list[Layer]:
    file = weights_file(model)
    try:
        import timm
    except (ImportError, RuntimeError) as error:
        raise UnavailableError(
            f"timm does not load ({error}); its torchvision must match torch, so {INSTALL}"
        ) from None
    with torch.device("meta"):
        network: Any = timm.create_model(model.architecture, num_classes=0).eval()
    network.pre_logits = None  # VGG's dense layers, which the paper leaves out
    wanted = [name for name in network.state_dict() if "num_batches" not in name]
    try:
        with safe_open(file, framework="torch") as stored:
            state = {name: stored.get_tensor(name).to(torch.float32, copy=True) for name in wanted}
        network.load_state_dict(state, assign=True)
    except (SafetensorError, RuntimeError) as error:
        raise InputError(
            f"{file} does not hold {model.architecture}'s weights ({str(error).splitlines()[0]}); "
            "give a safetensors file in the layout of timm or torchvision"
        ) from None
    return _vgg_layers(network) if model.architecture == "vgg19" else _resnet_layers(network)


def _resnet_layers(network: Any) -> list[Layer]:
    stem = nn.Sequential(network.conv1, network.bn1, network.act1, network.maxpool)
    sites = [f"layer{at}" for at in (1, 2, 3, 4)]
    blocks = (Layer(site, block, 3) for site in sites for block in getattr(network, site))
    return [Layer("stem", stem, 1), *blocks]


def _vgg_layers(network: Any) -> list[Layer]:
    modules, layers, block = list(network.features), [], 1
    starts = [at for at, module in enumerate(modules) if isinstance(module, nn.Conv2d)]
    for start, stop in pairwise([*starts, len(modules)]):
        layers.append(Layer(f"block{block}", nn.Sequential(*modules[start:stop]), 1))
        block += isinstance(modules[stop - 1], nn.MaxPool2d)
    return layers


def _fold(module: nn.Module) -> None:
    """Merge each batch norm into the convolution before it."""
    for parent in list(module.modules()):
        for (first, layer), (second, norm) in pairwise(list(parent.named_children())):
            if isinstance(layer, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                setattr(parent, first, fuse_conv_bn_eval(layer, norm))
                setattr(parent, second, nn.Identity())
