"""Shards as a Slurm job array. Its nodes must share LABTUI_HOME and LABTUI_DATA with this one."""

import os
import shutil
import signal
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import submitit
import torch

from labtui_engine import paths
from labtui_engine.errors import InputError, LabError
from labtui_engine.runs.events import EventLog
from labtui_engine.runs.executor import shards
from labtui_engine.runs.folder import Run
from labtui_engine.runs.options import Place
from labtui_engine.runs.queue import cancel_jobs, job_name, queued_jobs, submitting
from labtui_engine.spec.cluster import Slurm

T = TypeVar("T")
ATTEMPTS = 5
_ASK_EVERY = 5.0  # seconds; results are looked for more often, on the disk


class SlurmExecutor:
    description = "slurm"

    def __init__(self, run: Run, slurm: Slurm, place: Place, events: EventLog, cores: int = 1):
        self.device, self.workers = place
        self._run, self._events = run, events
        # submitit pickles its tasks, and a run folder holds no pickle.
        self._folder = paths.scratch() / "slurm" / run.whole.id
        self._slurm = submitit.SlurmExecutor(self._folder)
        self._slurm.update_parameters(
            job_name=job_name(run),
            partition=slurm.partition,
            time=slurm.time,
            cpus_per_task=cores,
            gres="gpu:1" if self.device == "cuda" else None,
            use_srun=False,
            additional_parameters={"requeue": True},
        )

    def map(
        self, task: Callable[[list[int]], T], networks: Sequence[int], together: int = 1
    ) -> list[T]:
        """Each job takes every so-manyth shard. One that ends early is submitted again."""
        cut = shards(self, networks, together)
        count = min(self.workers, len(cut))
        work = [partial(_job, task, cut[first::count]) for first in range(count)]
        done = self._gather(work)
        shutil.rmtree(self._folder, ignore_errors=True)  # the logs of a failure stay
        return [done[at % count][at // count] for at in range(len(cut))]

    def close(self) -> None:
        cancel_jobs(self._run)

    def _gather(self, work: list[Any]) -> dict[int, list[Any]]:
        waiting, done = dict(enumerate(self._submit(work))), {}
        attempts, gone, asked = Counter(waiting.keys()), set[str](), time.monotonic()
        unanswered = 0
        while waiting:
            time.sleep(0.2)
            alive = None
            if time.monotonic() - asked > _ASK_EVERY:
                alive, asked = queued_jobs(self._run), time.monotonic()
                unanswered = unanswered + 1 if alive is None else 0
                if unanswered == 10:
                    self._events.note("squeue does not answer, so a job that dies would go unseen")
            for at, job in list(waiting.items()):
                if job.paths.result_pickle.exists():
                    done[at] = _outcome(waiting.pop(at))
                elif alive is not None and job.job_id not in alive:
                    if job.job_id in gone:  # twice, since a shared disk can show a result late
                        attempts[at] += 1
                        waiting[at] = self._again(job, work[at], attempts[at])
                    gone.add(job.job_id)
        return done

    def _again(self, job: Any, work: Any, attempt: int) -> Any:
        if attempt > ATTEMPTS:
            raise LabError(
                f"a Slurm job ended early {ATTEMPTS} times; see {job.paths.stderr}. If it ran "
                "out of time or memory, run again with more; finished networks are cached"
            )
        self._events.note(f"Slurm job {job.job_id} ended early; its finished networks are kept")
        return self._submit([work])[0]

    def _passes_on(self, variable: str) -> bool:
        """sbatch's own variables would override what we ask for."""
        ours = ["JOB_NAME", "TIMELIMIT", "OUTPUT", "ERROR", "ARRAY_INX", "NO_REQUEUE"]
        ours += ["PARTITION"] * bool(self._slurm.parameters["partition"])
        is_theirs = variable.startswith("SBATCH_") and variable.removeprefix("SBATCH_") not in ours
        return is_theirs or variable == "SLURM_CONF"

    def _submit(self, work: list[Any]) -> list[Any]:
        # A job must not inherit the allocation that we may be in, but it needs the same cluster.
        cluster = {name: value for name, value in os.environ.items() if self._passes_on(name)}
        try:
            with submitting, submitit.helpers.clean_env():
                os.environ |= cluster
                jobs = self._slurm.submit_array(work)
        except submitit.core.utils.FailedJobError as error:
            reasons = [line for line in str(error).splitlines() if "error" in line] or [str(error)]
            raise InputError(f"Slurm refused the job ({reasons[0]}); check its options") from None
        self._events.note(f"submitted Slurm job {', '.join(job.job_id for job in jobs)}")
        return jobs


def _job(task: Callable[[list[int]], T], some: list[list[int]]) -> list[T] | LabError:
    # Everything done so far is on disk, so a job can simply die, and start over when requeued.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGUSR2, signal.SIG_IGN)
    torch.set_num_threads(1)
    torch.backends.cudnn.benchmark = True
    try:
        return [task(shard) for shard in some]
    except LabError as error:
        return error


def _outcome(job: Any) -> list[Any]:
    try:
        result: list[Any] | LabError = job.result()
    except submitit.core.utils.FailedJobError:
        raise LabError(f"Slurm job {job.job_id} failed; see {job.paths.stderr}") from None
    if isinstance(result, LabError):
        raise result
    return result
