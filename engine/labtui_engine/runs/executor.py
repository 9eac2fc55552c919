"""Where shards of work run: a process for each CPU core, or for each GPU."""

import math
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from multiprocessing.queues import SimpleQueue
from typing import Protocol, TypeVar

import torch

from labtui_engine.devices import choose_gpus, default_workers
from labtui_engine.spec.preset import Preset

T = TypeVar("T")
WIDEST_STACK = 128
_gpu: int | None = None  # in a worker, the card that is its own


class Executor(Protocol):
    device: str
    """The type of device: cpu or cuda."""
    description: str
    workers: int

    def map(
        self, task: Callable[[list[int]], T], networks: Sequence[int], together: int = 1
    ) -> list[T]:
        """Cut `networks` into shards, and return what `task` gives for each, in order.

        `together` is the most networks that gain from sharing a CPU core.
        """


def shards(executor: Executor, networks: Sequence[int], together: int) -> list[list[int]]:
    """As few as keep every worker equally busy."""
    widest = together if executor.device == "cpu" else WIDEST_STACK
    rounds = math.ceil(len(networks) / (widest * executor.workers))
    width = math.ceil(len(networks) / (rounds * executor.workers))
    return [list(networks[at : at + width]) for at in range(0, len(networks), width)]


class LocalExecutor:
    def __init__(self, preset: Preset, device: str, workers: int | None) -> None:
        gpus = choose_gpus(device) if preset.recipe.uses_gpu else []
        networks = max(arm.networks for arm in preset.arms())
        self.device = "cuda" if gpus else "cpu"
        self.description = f"cuda:{','.join(map(str, gpus))}" if gpus else "cpu"
        self.workers = min(len(gpus) or workers or default_workers(), networks)

        # Forking spares each worker the import of torch. This process never touches CUDA.
        context = multiprocessing.get_context("fork")
        places: SimpleQueue[int | None] = context.SimpleQueue()
        for worker in range(self.workers):
            places.put(gpus[worker] if gpus else None)
        self._pool = ProcessPoolExecutor(self.workers, context, _prepare_worker, (places,))

    def map(
        self, task: Callable[[list[int]], T], networks: Sequence[int], together: int = 1
    ) -> list[T]:
        futures = [self._pool.submit(_work, task, s) for s in shards(self, networks, together)]
        for future in as_completed(futures):
            future.result()  # the first failure ends the run, without waiting for the rest
        return [future.result() for future in futures]

    def close(self) -> None:
        """Ends the workers wherever they are, so that a failure waits for none of them."""
        for worker in multiprocessing.active_children():
            worker.kill()
        self._pool.shutdown()


def _prepare_worker(places: "SimpleQueue[int | None]") -> None:
    global _gpu
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    torch.set_num_threads(1)
    _gpu = places.get()


def _work(task: Callable[[list[int]], T], shard: list[int]) -> T:
    if _gpu is not None:  # here, and not as the worker starts, so that an error reaches the user
        torch.cuda.set_device(_gpu)
        torch.backends.cudnn.benchmark = True
    return task(shard)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
