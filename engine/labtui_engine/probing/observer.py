"""A trained network, ready to be shown stimuli."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from labtui_engine.arrays import Arrays, checksum, load_arrays
from labtui_engine.errors import LabError
from labtui_engine.measures.ideal import Gaussians
from labtui_engine.models.network import Agent, Autoencoder, Classifier, Decider
from labtui_engine.models.own import seed_global_streams
from labtui_engine.spec.recipe import ImageRecipe
from labtui_engine.stimuli.display import Display
from labtui_engine.training.cohort import Cohort
from labtui_engine.training.lessons import lessons
from labtui_engine.training.precision import set_gpu_precision
from labtui_engine.training.stack import VALIDATION

Hook = Callable[[str, Tensor], Tensor | None]
_IDEAL_TRIALS = 2000


class Observer:
    ideal: Gaussians
    """Only an autoencoder has one: the observer that answers from its latent space."""

    def __init__(self, cohort: Cohort, index: int, weights: Arrays | None = None) -> None:
        """The weights come from the cohort, unless they are given."""
        self.cohort, self.index = cohort, index
        self.seeds, self.device = cohort.seeds(index), torch.device(cohort.device)
        self.source, objective = lessons(cohort, index)[-1]
        weights = dict(weights or load_arrays(cohort.path(index)))
        self.validation = weights.pop(VALIDATION, np.empty((0, 2)))
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise LabError(f"network {index} diverged in training; lower the learning rate")
        self.fingerprint = checksum(weights)
        self.network = objective.network
        state = {name: torch.tensor(array) for name, array in weights.items()}
        self.network.load_state_dict(state, strict=not cohort.recipe.own)  # it may tie weights
        self.network.to(self.device)
        if isinstance(self.network, Autoencoder):
            self.ideal = self._fit_ideal()
        self.network.freeze()

    @property
    def batch(self) -> int:
        """Test images at a time. On a CPU, their maps should stay in its cache."""
        if self.device.type == "cpu":
            return 50
        return 2000 if isinstance(self.cohort.recipe, ImageRecipe) else 250

    def reseed(self, *purpose: str | int) -> None:
        """So that a user's own model with noise inside repeats its answers."""
        if self.cohort.recipe.own:
            seed_global_streams(self.seeds.of("own draws", *purpose))

    @contextmanager
    def watching(self, sites: Iterable[str], hook: Hook) -> Iterator[None]:
        """Meanwhile `hook` sees the output of those sites, and what it returns takes its place."""
        stages = dict(self.network.encoder.named_children())

        def call(site: str, _: nn.Module, inputs: object, output: Tensor) -> Tensor | None:
            return hook(site, output)

        with ExitStack() as hooks:
            for site in sites:
                module = (
                    stages[site] if site in stages else stages["z"].get_submodule(f"module.{site}")
                )
                hooks.enter_context(module.register_forward_hook(partial(call, site)))
            yield

    def logits(self, z: Tensor) -> Tensor:
        """For S2, or for each of many classes, and last for confidence.

        An agent's confidence is its chance of not opting out. An ideal observer, or a network
        that only decides, is as sure as its decision is probable.
        """
        if isinstance(self.network, Classifier):
            return self.network.heads.forward(z)
        if isinstance(self.network, Agent):
            s1, s2, opt_out = self.network.actor(z).T
            return torch.stack([s2 - s1, s1.logaddexp(s2) - opt_out], 1)
        if isinstance(self.network, Decider):
            evidence = self.network.heads(z)[:, 0]
        else:
            evidence = torch.as_tensor(self.ideal.evidence(z.cpu().numpy())).to(z)
        return torch.stack([evidence, evidence.abs()], 1)

    def answer(self, z: Tensor) -> Tensor:
        """Two logits, whatever the network: for the S2 of its pair, and for confidence."""
        logits = self.logits(z)
        if logits.shape[1] == 2:
            return logits
        s1, s2 = self.source.pair
        return torch.stack([logits[:, s2] - logits[:, s1], logits[:, -1]], 1)

    @torch.no_grad()
    def _fit_ideal(self) -> Gaussians:
        """As published: on held-out images, with batch norm still on batches of 100."""
        set_gpu_precision("ieee")
        display = Display.as_trained(self.cohort.recipe.stimuli)
        batches = list(self.source.batches(display, _IDEAL_TRIALS, 100, "ideal observer"))
        z = torch.cat([self.network.encoder(batch.images) for batch in batches]).cpu().numpy()
        is_s2 = torch.cat([batch.classes for batch in batches]).cpu().numpy() == 1
        return Gaussians.fit(z[~is_s2], z[is_s2])
