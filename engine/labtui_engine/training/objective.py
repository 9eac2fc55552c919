"""What a network is trained to do."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from labtui_engine.models.network import Network


class ConfidenceObjective(nn.Module):
    """Decide, and predict whether that same decision is right."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: Tensor, classes: Tensor) -> tuple[Tensor, Tensor]:
        """The loss, and the logits from which `curves` are drawn."""
        logits = self.network(images)
        correct = (logits.detach()[:, 0] > 0) == classes
        targets = torch.stack([classes, correct], dim=1)
        # The mean runs over both heads; the recipe adds their means.
        return 2 * binary_cross_entropy_with_logits(logits, targets), logits.detach()

    @staticmethod
    def curves(logits: Tensor, classes: Tensor) -> dict[str, Tensor]:
        """Measures to watch, for each trial."""
        return {
            "accuracy": ((logits[..., 0] > 0) == classes).float(),
            "confidence": logits[..., 1].sigmoid(),
        }
