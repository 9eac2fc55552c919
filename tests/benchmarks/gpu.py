"""100 networks with the paper's 1,900 steps, on the digits that install with labtui."""

import torch

from tests.benchmarks.training import cohort_seconds, plain_seconds


def measure():
    if not torch.cuda.is_available():
        yield "no GPU, so no figure"
        return
    ours, plain = cohort_seconds(100, 76, "cuda:0", 0), plain_seconds(76, "cuda:0")
    yield f"{torch.cuda.get_device_name(0)}: 100 networks in {ours:.1f} s"
    yield f"plain loop {plain:.1f} s a network; ratio {100 * plain / ours:.0f}"
