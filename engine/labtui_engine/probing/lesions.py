"""Applying lesions, and running a network under many conditions of them at once."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor

from labtui_engine.probing.observer import Observer
from labtui_engine.seeds import Seeds
from labtui_engine.spec.lesion import Condition, Lesion, at_site
from labtui_engine.stimuli.display import generator


class Lesions:
    """Each site has one stream of noise and one order of units to ablate, whatever the severity."""

    def __init__(self, seeds: Seeds, stream: str) -> None:
        self._seeds, self._stream = seeds, stream
        self._draws: dict[str, torch.Generator] = {}
        self._masks: dict[Lesion, Tensor] = {}
        self.noise: dict[str, Tensor] = {}
        """For the present batch; clear it before the next."""
        self.spread: dict[str, float] = {}
        """The SD of each site's intact activity, if a lesion is measured in those."""

    def apply(self, lesions: Condition, x: Tensor) -> Tensor:
        for lesion in lesions:
            if lesion.kind == "noise":
                unit = self.spread[lesion.site] if lesion.relative else 1.0
                x = x.add(self._noise(lesion.site, x), alpha=lesion.amount * unit)
            else:
                x = x * (lesion.amount if lesion.kind == "gain" else self._mask(lesion, x))
        return x

    def _noise(self, site: str, x: Tensor) -> Tensor:
        if site not in self._draws:
            seed = self._seeds.of("lesion noise", site, self._stream)
            self._draws[site] = generator(seed, x.device)
        if site not in self.noise:
            flat = torch.randn(x.numel(), generator=self._draws[site], device=x.device)
            self.noise[site] = flat.as_strided(x.shape, x.stride())
        return self.noise[site]

    def _mask(self, lesion: Lesion, x: Tensor) -> Tensor:
        if lesion not in self._masks:
            units = x.shape[1]
            rank = self._seeds.rng("ablation", lesion.site).permutation(units)
            spared = torch.as_tensor(rank >= round(lesion.amount * units)).to(x)
            self._masks[lesion] = spared.view(units, *[1] * (x.dim() - 2))
        return self._masks[lesion]


class LesionedNetwork:
    """The conditions form a tree: layers that two of them share are computed once.

    What a condition gives does not depend on the others beside it.
    """

    def __init__(
        self, observer: Observer, conditions: Sequence[Condition], sample: Tensor, stream: str
    ) -> None:
        """`sample` is a batch of the images to come, on which each site's SD is measured."""
        self._observer, self._conditions = observer, conditions
        self._stages = list(observer.network.encoder.named_children())
        self._lesions, self._stream, self._batches = Lesions(observer.seeds, stream), stream, 0
        observer.reseed(stream)
        # The sites within a user's own model are reached by hooks, and share no work.
        self._within: dict[Condition, list[int]] = defaultdict(list)
        for index, condition in enumerate(conditions):
            within = tuple(each for each in condition if each.site not in dict(self._stages))
            self._within[within].append(index)
        if relative := {each.site for some in conditions for each in some if each.relative}:
            with observer.watching(relative, self._measure):
                observer.network.encoder(sample)

    def __call__(self, images: Tensor) -> Tensor:
        """Logits, with the axes (condition, trial, head)."""
        self._lesions.noise.clear()
        logits: dict[int, Tensor] = {}
        self._batches += 1
        for within, members in self._within.items():
            self._observer.reseed(self._stream, self._batches)
            sites = {lesion.site for lesion in within}
            with self._observer.watching(sites, partial(self._hook, within)):
                logits |= self._descend(images, 0, members)
        return torch.stack([logits[index] for index in sorted(logits)])

    def _measure(self, site: str, x: Tensor) -> None:
        self._lesions.spread[site] = float(x.std())

    def _hook(self, within: Condition, site: str, x: Tensor) -> Tensor:
        return self._lesions.apply(at_site(within, site), x.contiguous())

    def _descend(self, x: Tensor, depth: int, members: Sequence[int]) -> dict[int, Tensor]:
        if depth == len(self._stages):
            return dict.fromkeys(members, self._observer.answer(x))
        site, stage = self._stages[depth]
        x = stage(x)
        branches: dict[Condition, list[int]] = defaultdict(list)
        for index in members:
            branches[at_site(self._conditions[index], site)].append(index)
        logits: dict[int, Tensor] = {}
        for here, branch in branches.items():
            logits |= self._descend(self._lesions.apply(here, x), depth + 1, branch)
        return logits
