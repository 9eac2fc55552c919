"""The cohort cache: each network of a recipe is trained once and kept."""

import fcntl
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic

from filelock import FileLock
from typing_extensions import TypeVar

from labtui_engine import paths
from labtui_engine.arrays import Arrays, DamagedFileError, load_arrays, save_arrays
from labtui_engine.files import write_text
from labtui_engine.models.imagenet import weights_name
from labtui_engine.seeds import Seeds
from labtui_engine.spec.patterns import PatternRecipe
from labtui_engine.spec.recipe import DATA_SETS, ImageRecipe, Recipe
from labtui_engine.stimuli.data import checksum

TRAINING_VERSION = 1
"""Raise this with any change to the weights that a recipe and seed give."""
USERS_LOCK = ".users.lock"

Train = Callable[[Sequence[int]], Iterable[tuple[int, Arrays]]]
"""From network indices to each one's weights, as they finish."""
R_co = TypeVar("R_co", bound=Recipe, covariant=True, default=ImageRecipe | PatternRecipe)


@dataclass(frozen=True)
class Cohort(Generic[R_co]):
    recipe: R_co
    seed: int
    device: str
    """The type of device: cpu or cuda."""

    @property
    def identity(self) -> dict[str, Any]:
        """Files are known by their checksum, wherever they lie."""
        recipe, data = self.recipe.model_dump(mode="json", exclude_defaults=True), "drawn"
        if isinstance(self.recipe, ImageRecipe):
            data = checksum(self.recipe.data)
            if self.recipe.data not in DATA_SETS:
                recipe["stimuli"]["data"] = "images"
        elif isinstance(self.recipe, PatternRecipe) and self.recipe.model.is_pretrained:
            recipe["model"]["weights"] = weights_name(self.recipe.model)
        if own := self.recipe.own:
            recipe["model"]["own"] = own.model_dump(include={"name", "checksum", "latent"})
        return {
            "recipe": recipe,
            "seed": self.seed,
            "data": data,
            "device": self.device,
            "training_version": TRAINING_VERSION,
        }

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(json.dumps(self.identity, sort_keys=True).encode()).hexdigest()[:16]

    @property
    def folder(self) -> Path:
        return paths.cohorts() / self.key

    def seeds(self, network: int) -> Seeds:
        return Seeds(self.seed, network)

    def path(self, network: int) -> Path:
        return self.folder / f"{network:05}.safetensors"

    def checkpoint_path(self, network: int) -> Path:
        return self.folder / f"{network:05}.checkpoint"

    def has(self, network: int) -> bool:
        """Whether the network is stored, and undamaged."""
        try:
            load_arrays(self.path(network))
        except (FileNotFoundError, DamagedFileError):
            return False
        return True

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Keeps the cohort from being cleaned away."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / USERS_LOCK).open("a+b") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH)
            if not (description := self.folder / "cohort.json").exists():
                write_text(description, json.dumps(self.identity, indent=2))
            yield

    def fill(self, networks: Sequence[int], train: Train) -> list[int]:
        """Train, store and return those of `networks` that no other process has meanwhile."""
        with ExitStack() as locks:
            for network in sorted(networks):  # one order for all, so no two wait on each other
                locks.enter_context(FileLock(self.folder / f".{network:05}.lock"))
            missing = [network for network in networks if not self.has(network)]
            for network, weights in train(missing):
                save_arrays(self.path(network), weights)
                self.checkpoint_path(network).unlink(missing_ok=True)
        return missing
