"""A cohort on an executor: train what is missing, then run tests on each network."""

import time
from collections.abc import Callable, Hashable, Iterator
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple, TypeVar

from labtui_engine.arrays import Arrays
from labtui_engine.probing.observer import Observer
from labtui_engine.probing.wagers import Wagerer
from labtui_engine.runs.cost import record_pace
from labtui_engine.runs.events import EventLog
from labtui_engine.runs.executor import Executor, LocalExecutor
from labtui_engine.spec.preset import Arm
from labtui_engine.spec.wagering import WagerRecipe
from labtui_engine.studies.protocol import Lab, Task
from labtui_engine.training import trainer, wagering
from labtui_engine.training.cohort import Cohort

T = TypeVar("T")


class Family(NamedTuple):
    """How a cohort's networks are trained, and made ready for tests."""

    train: Callable[..., Iterator[tuple[int, Arrays]]]
    observer: Callable[[Cohort[Any], int], Observer | Wagerer]
    together: int
    """The most networks that gain from sharing a CPU core."""


def family(cohort: Cohort[Any]) -> Family:
    if isinstance(cohort.recipe, WagerRecipe):
        return Family(wagering.train, Wagerer, wagering.WIDEST_BATCH)
    return Family(trainer.train, Observer, 1)


@lru_cache(maxsize=128)  # a calibration comes back to each many times
def observer(cohort: Cohort[Any], network: int) -> Observer | Wagerer:
    return family(cohort).observer(cohort, network)


@cache
def _scores(cohort: Cohort[Any], networks: int) -> dict[Hashable, list[float]]:
    """The presets of a replication, and the points of a sweep, repeat each other's searches."""
    return {}


class CohortLab(Lab[Any, Any]):
    def __init__(
        self, arm: Arm, seed: int, executor: Executor, events: EventLog, label: str
    ) -> None:
        """`label` tells this cohort's progress from that of the preset's others."""
        super().__init__(arm, seed)
        self.cohort: Cohort[Any] = Cohort(arm.recipe, seed, executor.device)
        self.scores = _scores(self.cohort, self.networks)
        self._executor, self._events = executor, events
        self._stage = partial(events.stage, cohort=label)

    def train(self) -> None:
        cohort = self.cohort
        missing = [network for network in range(self.networks) if not cohort.has(network)]
        if damaged := [str(each) for each in missing if cohort.path(each).exists()]:
            self._events.note(f"retraining damaged cache entry: network {', '.join(damaged)}")
        if missing:
            self._stage(
                "training", len(missing), cached=self.networks - len(missing), key=cohort.key
            )
            started = time.monotonic()
            task = partial(_train_shard, cohort, self._events)
            trained = self._executor.map(task, missing, family(cohort).together)
            seconds = time.monotonic() - started
            is_timed = seconds > 5 and sum(trained) == len(missing)
            if is_timed and isinstance(self._executor, LocalExecutor):  # with no wait in a queue
                workers = min(self._executor.workers, len(missing))
                record_pace(cohort, seconds * workers / len(missing))

    def test(self, task: Task[T], stage: str = "testing", first: int | None = None) -> list[T]:
        networks = range(self.networks)[:first]
        self._stage(stage, len(networks))
        return self._each(task, networks)

    def stream(self, task: Task[T], at_once: int) -> Iterator[dict[int, T]]:
        self._stage("testing", self.networks)
        at_once = max(at_once, 2 * self._executor.workers)
        for first in range(0, self.networks, at_once):
            networks = range(self.networks)[first : first + at_once]
            yield dict(zip(networks, self._each(task, networks), strict=True))

    def _each(self, task: Task[T], networks: range) -> list[T]:
        shard_task = partial(_test_shard, self.cohort, self._events, task)
        shards = self._executor.map(shard_task, networks, family(self.cohort).together)
        return [each for shard in shards for each in shard]


def _train_shard(cohort: Cohort[Any], events: EventLog, networks: list[int]) -> int:
    """Returns how many it trained from scratch."""
    resumed = sum(cohort.checkpoint_path(network).exists() for network in networks)
    trained = cohort.fill(networks, partial(family(cohort).train, cohort, reporter=events))
    for network in networks:
        events.done(network)
    return len(trained) - resumed


def _test_shard(cohort: Cohort, events: EventLog, task: Task[T], networks: list[int]) -> list[T]:
    results = []
    for network in networks:
        results.append(task(observer(cohort, network)))
        events.done(network)
    return results
