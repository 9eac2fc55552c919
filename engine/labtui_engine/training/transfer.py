"""What a deep network's frozen layers make of the training set, computed once for a cohort."""

from functools import lru_cache, partial

import torch
from filelock import FileLock, Timeout
from torch import Tensor, nn

from labtui_engine.arrays import Arrays, cached
from labtui_engine.models.pretrained import cut
from labtui_engine.spec.patterns import PatternRecipe
from labtui_engine.stimuli.pattern_source import chunk, gathered, starts
from labtui_engine.training.cohort import Cohort


def features(cohort: Cohort[PatternRecipe], kind: str) -> Tensor:
    """`maps` go into the top layers; `pooled` come out of them while they are still frozen."""
    return _features(cohort)[kind]


@lru_cache(maxsize=1)
def _features(cohort: Cohort[PatternRecipe]) -> dict[str, Tensor]:
    patterns = cohort.recipe.stimuli
    for start in starts(patterns):  # each process takes the chunks that no other is working on
        try:
            _stored(cohort, start, patience=0)
        except Timeout:
            continue

    def part(kind: str, start: int) -> Tensor:
        return torch.tensor(_stored(cohort, start)[kind], device=cohort.device)

    return {kind: gathered(patterns, partial(part, kind)) for kind in ("maps", "pooled")}


def _stored(cohort: Cohort[PatternRecipe], start: int, patience: float = -1) -> Arrays:
    path = cohort.folder / "features" / f"{start:05}.safetensors"
    with FileLock(path.with_suffix(".lock"), timeout=patience):
        return cached(path, partial(_compute, cohort, start))


@torch.no_grad()
def _compute(cohort: Cohort[PatternRecipe], start: int) -> Arrays:
    device = torch.device(cohort.device)
    base, top = (
        nn.Sequential(*(layer.module for layer in layers)).to(device)
        for layers in cut(cohort.recipe.model)
    )
    maps = base(chunk(cohort.recipe.stimuli, cohort.seed, device, start))
    return {"maps": maps.cpu().numpy(), "pooled": top(maps).mean((2, 3)).cpu().numpy()}
