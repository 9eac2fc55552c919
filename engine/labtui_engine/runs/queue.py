"""A run's jobs in Slurm's queue. They are found by name, so any login node can end them."""

import getpass
import subprocess
import threading

from labtui_engine.runs.folder import Run

submitting = threading.Lock()
"""Held while a job is on its way to the queue, where a cancellation would miss it."""


def job_name(run: Run) -> str:
    return f"labtui-{run.whole.id}"


def queued_jobs(run: Run) -> list[str] | None:
    """The ids of those that wait or run, or None if Slurm does not answer just now."""
    listed = _slurm(run, "squeue", "--noheader", "--array", "--format=%i")
    return None if listed is None else listed.split()


def cancel_jobs(run: Run) -> str | None:
    """Returns what to do, if Slurm does not answer."""
    if run.about.slurm and _slurm(run, "scancel") is None:
        return f"Slurm did not answer; end any jobs with `scancel --name {job_name(run)}`"
    return None


def _slurm(run: Run, *command: str) -> str | None:
    ours = [f"--user={getpass.getuser()}", f"--name={job_name(run)}"]
    try:
        return subprocess.check_output([*command, *ours], text=True, timeout=20)
    except (OSError, subprocess.SubprocessError):
        return None
