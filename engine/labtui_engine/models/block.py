from typing import cast

import torch
from torch import Tensor, nn

_MOMENTUM, _EPSILON = 0.1, 1e-5  # of batch norm; torch's defaults


def flattened(x: Tensor) -> Tensor:
    """Maps are flattened as they lie in memory, with their channels last."""
    return x.permute(0, 2, 3, 1).flatten(1) if x.dim() == 4 else x


class Block(nn.Module):
    """A layer, batch norm and a leaky ReLU, which is a ReLU at slope 0 and nothing at slope 1.

    It calls torch's operators directly: at this size, going through modules costs 5% of a step.
    """

    def __init__(
        self, layer: nn.Conv2d | nn.ConvTranspose2d | nn.Linear, slope: float = 0.01
    ) -> None:
        super().__init__()
        self.weight = layer.weight
        # Batch norm subtracts the bias, so its gradient is 0.
        self.bias = cast(Tensor, layer.bias).requires_grad_(False)
        self.scale = nn.Parameter(torch.ones_like(self.bias))
        self.shift = nn.Parameter(torch.zeros_like(self.bias))
        self.running_mean = nn.Buffer(torch.zeros_like(self.bias))
        self.running_var = nn.Buffer(torch.ones_like(self.bias))
        self._geometry = None if isinstance(layer, nn.Linear) else (layer.stride, layer.padding)
        self._transposed = isinstance(layer, nn.ConvTranspose2d)
        self._slope, self._folded = slope, False

    def forward(self, x: Tensor) -> Tensor:
        if self._geometry:
            convolve = torch.conv_transpose2d if self._transposed else torch.conv2d
            x = convolve(x, self.weight, self.bias, *self._geometry)  # type: ignore[arg-type]
        else:
            x = nn.functional.linear(flattened(x), self.weight, self.bias)
        if not self._folded:
            norm = (self.scale, self.shift, self.running_mean, self.running_var)
            x = torch.batch_norm(x, *norm, self.training, _MOMENTUM, _EPSILON, True)
        return x if self._slope == 1 else nn.functional.leaky_relu_(x, self._slope)

    @torch.no_grad()
    def fold(self) -> None:
        """Merge the stored batch statistics into an encoder's layer, for testing."""
        gain = self.scale / (self.running_var + _EPSILON).sqrt()
        self.weight.mul_(gain.view(-1, *[1] * (self.weight.dim() - 1)))
        self.bias.sub_(self.running_mean).mul_(gain).add_(self.shift)
        self._folded = True
