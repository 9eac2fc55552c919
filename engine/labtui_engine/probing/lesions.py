"""Running a network under many lesion conditions at once."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor

from labtui_engine.probing.observer import Observer
from labtui_engine.spec.lesion import Condition, Lesion
from labtui_engine.stimuli.display import generator


class LesionedNetwork:
    """The conditions form a tree: layers that two of them share are computed once.

    What a condition gives does not depend on the others beside it. Each site has one
    stream of noise and one order of units to ablate, whatever the severity.
    """

    def __init__(
        self, observer: Observer, conditions: Sequence[Condition], sample: Tensor, stream: str
    ) -> None:
        """`sample` is a batch of the images to come, on which each site's SD is measured."""
        self._observer, self._conditions = observer, conditions
        self._stages = list(observer.network.encoder.named_children())
        self._draws = {
            site: generator(observer.seeds.of("lesion noise", site, stream), observer.device)
            for site, _ in self._stages
        }
        self._noise: dict[str, Tensor] = {}
        self._masks: dict[Lesion, Tensor] = {}
        self._spread: dict[str, float] = {}
        if any(lesion.relative for condition in conditions for lesion in condition):
            for site, stage in self._stages:
                sample = stage(sample)
                self._spread[site] = float(sample.std())

    def __call__(self, images: Tensor) -> Tensor:
        """Logits, with the axes (condition, trial, head)."""
        self._noise.clear()
        logits = self._descend(images, 0, range(len(self._conditions)))
        return torch.stack([logits[index] for index in sorted(logits)])

    def _descend(self, x: Tensor, depth: int, members: Sequence[int]) -> dict[int, Tensor]:
        if depth == len(self._stages):
            return dict.fromkeys(members, self._observer.answer(x))
        site, stage = self._stages[depth]
        x = stage(x)
        branches: dict[Condition, list[int]] = defaultdict(list)
        for index in members:
            branches[tuple(each for each in self._conditions[index] if each.site == site)].append(
                index
            )
        logits: dict[int, Tensor] = {}
        for lesions, branch in branches.items():
            lesioned = x
            for lesion in lesions:
                lesioned = self._apply(lesion, lesioned)
            logits |= self._descend(lesioned, depth + 1, branch)
        return logits

    def _apply(self, lesion: Lesion, x: Tensor) -> Tensor:
        if lesion.kind == "gain":
            return x * lesion.amount
        if lesion.kind == "ablate":
            return x * self._mask(lesion, x)
        if lesion.site not in self._noise:
            flat = torch.randn(x.numel(), generator=self._draws[lesion.site], device=x.device)
            self._noise[lesion.site] = flat.as_strided(x.shape, x.stride())
        unit = self._spread[lesion.site] if lesion.relative else 1.0
        return x.add(self._noise[lesion.site], alpha=lesion.amount * unit)

    def _mask(self, lesion: Lesion, x: Tensor) -> Tensor:
        if lesion not in self._masks:
            units = x.shape[1]
            rank = self._observer.seeds.rng("ablation", lesion.site).permutation(units)
            spared = torch.as_tensor(rank >= round(lesion.amount * units)).to(x)
            self._masks[lesion] = spared.view(units, *[1] * (x.dim() - 2))
        return self._masks[lesion]
