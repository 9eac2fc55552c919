"""The CPUs and GPUs that this job may use, found without torch and without touching CUDA."""

import math
import os
import re
import runpy
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, cast

from labtui_engine.errors import InputError

DEFAULT_WORKER_CAP = 8
"""A shared server's cores are not all ours; `--workers` goes higher."""


class Gpu(NamedTuple):
    number: int
    """As CUDA counts them, among the visible ones."""
    name: str
    load: float
    memory_used: int
    memory: int
    capability: tuple[int, int] | None = None

    @property
    def busyness(self) -> float:
        return self.load + self.memory_used / self.memory


def usable_cores(root: Path = Path("/")) -> int:
    """The cores that affinity allows, or fewer if a control group limits CPU time."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, math.floor(min(cores or 1, *_cgroup_quotas(root), math.inf)))


def default_workers() -> int:
    return min(usable_cores(), DEFAULT_WORKER_CAP)


def _cgroup_quotas(root: Path) -> list[float]:
    """The limit of each group that this process is in, or that contains such a group."""
    membership, quotas = root / "proc/self/cgroup", []
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, name = line.split(":", 2)
        group = Path(name.lstrip("/"))
        files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
        for level in [group, *group.parents]:
            folder = root / "sys/fs/cgroup" / controllers / level
            with suppress(OSError, ValueError):  # no such limit here, or "max"
                quota, period = " ".join((folder / file).read_text() for file in files).split()
                quotas.append(int(quota) / int(period))
    return [quota for quota in quotas if quota > 0]


def visible_gpus() -> list[Gpu]:
    import pynvml as nvml

    try:
        nvml.nvmlInit()
    except nvml.NVMLError:
        return []

    def ask(question: Callable[[Any], Any], subject: Any) -> Any:
        with suppress(nvml.NVMLError):  # MIG slices, for one, do not report their load
            return question(subject)

    try:
        cards = [ask(nvml.nvmlDeviceGetHandleByIndex, i) for i in range(nvml.nvmlDeviceGetCount())]
        handles = cards = [card for card in cards if card is not None]
        if (listed := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
            handles = []
            for name in map(str.strip, listed.split(",")):
                if name.startswith("GPU-"):  # CUDA takes the start of a UUID too
                    found = [c for c in cards if nvml.nvmlDeviceGetUUID(c).startswith(name)]
                elif name.startswith("MIG-"):
                    found = [ask(nvml.nvmlDeviceGetHandleByUUID, name)]
                else:
                    found = cards[int(name) :][:1] if name.isdecimal() else []
                if len(found) != 1 or found[0] is None:
                    break  # as CUDA does, at the first entry that names no card
                handles += found
        gpus = []
        for number, handle in enumerate(handles):
            memory = ask(nvml.nvmlDeviceGetMemoryInfo, handle)
            rates = ask(nvml.nvmlDeviceGetUtilizationRates, handle)
            used, total = (memory.used, memory.total) if memory else (0, 1)
            name = ask(nvml.nvmlDeviceGetName, handle) or "GPU"
            capability = ask(nvml.nvmlDeviceGetCudaComputeCapability, handle)
            load = rates.gpu / 100 if rates else 0.0
            gpus.append(Gpu(number, name, load, used, total, capability))
        return gpus
    finally:
        nvml.nvmlShutdown()


@cache
def torch_cuda() -> str | None:
    """From torch's version file, which takes no seconds to load."""
    package = find_spec("torch")
    version = Path(str(package and package.origin)).with_name("version.py")
    return cast(str | None, runpy.run_path(str(version))["cuda"])


def cuda_obstacle(gpu: Gpu) -> str | None:
    """Why torch cannot use that card, if it cannot."""
    import pynvml as nvml

    if not (needed := torch_cuda()):
        return "this torch has no CUDA"
    nvml.nvmlInit()
    try:
        offered = nvml.nvmlSystemGetCudaDriverVersion() // 1000
    finally:
        nvml.nvmlShutdown()
    # A data centre's compatibility libraries let an old driver run a newer CUDA.
    is_bridged = "compat" in os.environ.get("LD_LIBRARY_PATH", "")
    major = int(needed.split(".")[0])
    if offered < major and not is_bridged:
        return f"this torch needs CUDA {needed}, and the driver has CUDA {offered}"
    if major >= 13 and gpu.capability and gpu.capability < (7, 5):
        return f"this torch needs CUDA {needed}, for which the {gpu.name} is too old"
    return None


def choose_gpus(device: str) -> list[int]:
    """The GPUs that a `--device` value names; none means the CPU."""
    if not re.fullmatch(r"auto|cpu|cuda(:\d+(,\d+)*)?", device):
        raise InputError(f"no device {device!r}; choose from auto, cpu, cuda or cuda:0,1")
    gpus = [] if device == "cpu" else visible_gpus()
    if device.startswith("cuda") and not gpus:
        raise InputError("no GPU is visible here; use --device cpu, or see `labtui doctor`")
    if ":" in device:
        numbers = list(dict.fromkeys(map(int, device.removeprefix("cuda:").split(","))))
        if max(numbers) >= len(gpus):
            raise InputError(f"no GPU {max(numbers)}; choose from cuda:0 to cuda:{len(gpus) - 1}")
        chosen = [gpus[number] for number in numbers]
    else:
        chosen = sorted(gpus, key=lambda gpu: (bool(cuda_obstacle(gpu)), gpu.busyness))[:1]
    if obstacle := next(filter(None, map(cuda_obstacle, chosen)), None):
        if device == "auto":
            return []
        raise InputError(f"{obstacle}; install a torch that fits, or use --device cpu")
    return [gpu.number for gpu in chosen]
