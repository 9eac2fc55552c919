"""What a network is trained to do.

An objective's `forward` takes one step's `inputs`, and returns the loss and the outputs from
which `curves` are drawn. It draws nothing at random, since that would depend on the stack.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from labtui_engine.models.network import Decider, Network
from labtui_engine.stimuli.display import Batch

OPT_OUT, MOST_FOR_OPTING_OUT = 2, 0.75


class Objective(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def inputs(self, batch: Batch) -> tuple[Tensor, ...]:
        return batch.images, batch.classes

    def curves(self, outputs: Tensor, classes: Tensor) -> dict[str, Tensor]:
        """Measures to watch, for each trial."""
        return {}


class Confidence(Objective):
    """Decide, and predict whether that same decision is right."""

    def forward(self, images: Tensor, classes: Tensor) -> tuple[Tensor, Tensor]:
        logits = self.network(images)
        correct = (decision(logits.detach()) == classes).to(logits.dtype)
        if logits.shape[1] == 2:
            # The mean runs over both heads; the recipe adds their means.
            loss = 2 * binary_cross_entropy_with_logits(logits, torch.stack([classes, correct], 1))
        else:
            chosen = logits[:, :-1].log_softmax(1).gather(1, classes.long()[:, None])
            loss = binary_cross_entropy_with_logits(logits[:, -1], correct) - chosen.mean()
        return loss, logits.detach()

    def curves(self, outputs: Tensor, classes: Tensor) -> dict[str, Tensor]:
        return {
            "accuracy": (decision(outputs) == classes).float(),
            "confidence": outputs[..., -1].sigmoid(),
        }


class Decision(Objective):
    """Decide, and nothing more. Confidence is the probability that the decision was given."""

    def __init__(self, network: Decider, dropout: float = 0) -> None:
        super().__init__(network)
        self._dropout, self._features = dropout, network.heads.in_features

    def inputs(self, batch: Batch) -> tuple[Tensor, ...]:
        if not self._dropout:
            return super().inputs(batch)
        kept = batch.images.new_empty(*batch.classes.shape, self._features)
        kept.bernoulli_(1 - self._dropout, generator=batch.draws).div_(1 - self._dropout)
        return batch.images, batch.classes, kept

    def forward(self, images: Tensor, classes: Tensor, *kept: Tensor) -> tuple[Tensor, Tensor]:
        logits = self.network(images, *kept)
        return binary_cross_entropy_with_logits(logits, classes), logits.detach()

    def curves(self, outputs: Tensor, classes: Tensor) -> dict[str, Tensor]:
        correct = (outputs > 0) == classes
        return {"accuracy": correct.to(outputs.dtype), "confidence": outputs.abs().sigmoid()}


class Reward(Objective):
    """Earn 1 for a right answer, or opt out for as much as answering earned in the last batch."""

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self.accuracy = nn.Buffer(torch.tensor(0.5))

    def inputs(self, batch: Batch) -> tuple[Tensor, ...]:
        luck = torch.rand(batch.classes.shape, generator=batch.draws, device=batch.images.device)
        return batch.images, batch.classes, luck

    def forward(self, images: Tensor, classes: Tensor, luck: Tensor) -> tuple[Tensor, Tensor]:
        logits, value = self.network(images)
        log_policy = logits.log_softmax(1)
        with torch.no_grad():
            action = (luck[:, None] > log_policy.exp().cumsum(1)[:, :OPT_OUT]).sum(1)
            right, answered = (action == classes).to(value.dtype), action != OPT_OUT
            reward = torch.where(answered, right, self.accuracy.clamp(max=MOST_FOR_OPTING_OUT))
            answers = answered.sum()
            self.accuracy.copy_(torch.where(answers > 0, right.sum() / answers, self.accuracy))
        # As published, the actor's term reaches the critic too.
        error = reward - value
        near = error.clamp(-1, 1)
        critic = near * (error - near / 2)  # the smooth L1 loss
        actor = -log_policy.gather(1, action[:, None])[:, 0] * error
        return (actor + critic).sum(), logits.detach()

    def curves(self, outputs: Tensor, classes: Tensor) -> dict[str, Tensor]:
        return {
            "accuracy": (outputs[..., :OPT_OUT].argmax(-1) == classes).float(),
            "confidence": 1 - outputs.softmax(-1)[..., OPT_OUT],
        }


class Reconstruction(Objective):
    """Draw the image again without its noise, from a posterior that stays near a unit normal."""

    def inputs(self, batch: Batch) -> tuple[Tensor, ...]:
        shape, device = (*batch.classes.shape, 2), batch.images.device
        jitter = torch.randn(shape, generator=batch.draws, device=device)
        return batch.images, batch.signal - 1, jitter

    def forward(self, images: Tensor, clean: Tensor, jitter: Tensor) -> tuple[Tensor, Tensor]:
        drawn, mean, log_variance = self.network(images, jitter)
        divergence = (mean.square() + log_variance.exp() - log_variance - 1).sum() / 2
        return ((drawn - clean).square().sum() + divergence) / len(images), mean.detach()


def decision(logits: Tensor) -> Tensor:
    """The class that a classifier's logits choose."""
    return logits[..., 0] > 0 if logits.shape[-1] == 2 else logits[..., :-1].argmax(-1)
