"""A cohort on an executor: train what is missing, then run tests on each network."""

import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from labtui_engine.probing.observer import Observer
from labtui_engine.runs.cost import record_rate, training_flops
from labtui_engine.runs.events import EventLog
from labtui_engine.runs.executor import Executor
from labtui_engine.stimuli.digits import load_digits
from labtui_engine.training.cohort import Cohort
from labtui_engine.training.trainer import train

T = TypeVar("T")


class CohortLab:
    def __init__(self, cohort: Cohort, size: int, executor: Executor, events: EventLog) -> None:
        self._cohort, self._networks = cohort, range(size)
        self._executor, self._events = executor, events

    def train(self) -> None:
        self._events.stage("loading data", device=self._executor.description)
        load_digits(self._cohort.recipe.stimuli.data)  # once, for the workers to inherit
        missing = [network for network in self._networks if not self._cohort.has(network)]
        if damaged := [str(each) for each in missing if self._cohort.path(each).exists()]:
            self._events.note(f"retraining damaged cache entry: network {', '.join(damaged)}")
        if missing:
            self._events.stage("training", len(missing), cached=len(self._networks) - len(missing))
            started = time.monotonic()
            trained = self._executor.map(partial(_train_shard, self._cohort, self._events), missing)
            seconds = time.monotonic() - started
            if seconds > 5 and sum(trained) == len(missing):  # a fair sample of this machine's pace
                work = len(missing) * training_flops(self._cohort.recipe)
                workers = min(self._executor.workers, len(missing))
                record_rate(self._executor.device, work / seconds / workers)

    def test(self, task: Callable[[Observer], T]) -> list[T]:
        self._events.stage("testing", len(self._networks))
        shard_task = partial(_test_shard, self._cohort, self._events, task)
        return [each for shard in self._executor.map(shard_task, self._networks) for each in shard]


def _train_shard(cohort: Cohort, events: EventLog, networks: list[int]) -> int:
    """Returns how many it trained from scratch."""
    resumed = sum(cohort.checkpoint_path(network).exists() for network in networks)
    trained = cohort.fill(networks, partial(train, cohort, reporter=events))
    for network in networks:
        events.done(network)
    return len(trained) - resumed


def _test_shard(
    cohort: Cohort, events: EventLog, task: Callable[[Observer], T], networks: list[int]
) -> list[T]:
    results = []
    for network in networks:
        results.append(task(Observer(cohort, network)))
        events.done(network)
    return results
