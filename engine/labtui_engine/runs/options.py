"""How and where a preset is run."""

import shutil
from importlib.util import find_spec
from typing import NamedTuple

from pydantic import Field

from labtui_engine.devices import choose_gpus, default_workers
from labtui_engine.errors import InputError
from labtui_engine.spec.base import Spec
from labtui_engine.spec.cluster import Slurm
from labtui_engine.spec.preset import Scale
from labtui_engine.spec.recipe import Recipe


class Place(NamedTuple):
    device: str
    """The type of device: cpu or cuda."""
    workers: int


class Options(Spec):
    scale: Scale = "quick"
    seed: int = Field(0, ge=0, lt=2**63)
    device: str = "auto"
    workers: int | None = Field(None, ge=1, le=256)
    slurm: Slurm | None = None

    def check(self) -> None:
        """That this machine has what was asked for."""
        if not self.slurm:
            choose_gpus(self.device)
        elif self.device != "auto" and (self.device != "cpu" or self.slurm.gpus):
            raise InputError("with --slurm, --gpus chooses the device; leave out --device")
        elif not find_spec("submitit"):
            raise InputError("--slurm needs submitit; add the extra, as in pip install '.[slurm]'")
        elif not shutil.which("sbatch"):
            raise InputError("sbatch is not on the PATH; use a login node, or leave out --slurm")

    def place(self, recipe: Recipe) -> Place:
        gpus = self.slurm.gpus if self.slurm else len(choose_gpus(self.device))
        if gpus and recipe.uses_gpu:
            return Place("cuda", gpus)
        return Place("cpu", self.workers or default_workers())
