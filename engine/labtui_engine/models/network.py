"""A network is an encoder, and what its objective puts on top of that."""

import torch
from torch import Tensor, nn

from labtui_engine.models.block import Block
from labtui_engine.models.encoders import glorot
from labtui_engine.models.own import Own
from labtui_engine.spec.recipe import Model


class Network(nn.Module):
    def __init__(self, encoder: nn.Sequential) -> None:
        super().__init__()
        self.encoder = encoder

    def freeze(self) -> None:
        """Make the network ready for testing; it cannot be trained again."""
        self.eval().requires_grad_(False)
        for block in self.encoder.modules():
            if isinstance(block, Block):
                block.fold()
        channels_last(self)


class Classifier(Network):
    """Its logits are for S2, or for each of many classes, and last for being right."""

    def __init__(self, encoder: nn.Sequential, model: Model, classes: int) -> None:
        super().__init__(encoder)
        self.heads = nn.Linear(model.latent, 2 if classes == 2 else classes + 1)
        if model.kind == "resnet":
            nn.init.zeros_(self.heads.bias)
            for head in (self.heads.weight[:-1], self.heads.weight[-1:]):
                nn.init.xavier_normal_(head)

    def forward(self, images: Tensor) -> Tensor:
        logits: Tensor = self.heads(self.encoder(images))
        return logits


class Decider(Network):
    """An ordinary classifier, with one logit, for S2."""

    def __init__(self, encoder: nn.Sequential, features: int) -> None:
        super().__init__(encoder)
        self.heads = glorot(nn.Linear(features, 1))

    def forward(self, images: Tensor, kept: Tensor | None = None) -> Tensor:
        """`kept` multiplies z, for dropout."""
        z = self.encoder(images)
        logits: Tensor = self.heads(z if kept is None else z * kept)
        return logits[:, 0]


class Agent(Network):
    """An actor, with logits for S1, S2 and opting out, and a critic."""

    def __init__(self, encoder: nn.Sequential, model: Model) -> None:
        super().__init__(encoder)
        self.actor, self.critic = nn.Linear(model.latent, 3), nn.Linear(model.latent, 1)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        z = self.encoder(images)
        return self.actor(z), self.critic(z)[:, 0]


class Autoencoder(Network):
    """A variational one, whose site z is the posterior mean."""

    def __init__(self, encoder: nn.Sequential, model: Model, colours: int) -> None:
        super().__init__(encoder)
        width = model.channels
        self.log_variance = nn.Linear(128, model.latent)
        self.expand = nn.Sequential(
            Block(nn.Linear(model.latent, 128)),
            Block(nn.Linear(128, 256)),
            Block(nn.Linear(256, width * 4 * 4)),
        )
        self.draw = nn.Sequential(
            Block(nn.ConvTranspose2d(width, width, 4, stride=2, padding=1)),
            Block(nn.ConvTranspose2d(width, width, 4, stride=2, padding=1)),
            nn.ConvTranspose2d(width, colours, 4, stride=2, padding=1),
            nn.Tanh(),
        )

    def forward(self, images: Tensor, jitter: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The image drawn from the posterior's mean plus `jitter` SDs, and that posterior."""
        *layers, z = self.encoder
        for layer in layers:
            images = layer(images)
        mean, log_variance = z(images), self.log_variance(images)
        maps = self.expand(mean + jitter * (log_variance / 2).exp())
        return self.draw(maps.unflatten(1, (4, 4, -1)).permute(0, 3, 1, 2)), mean, log_variance


def channels_last(module: nn.Module) -> None:
    """Lay convolutions out the way that CPUs and GPUs compute them fastest."""
    if not any(isinstance(part, Own) for part in module.modules()):  # it might call `view`
        module.to(memory_format=torch.channels_last)
