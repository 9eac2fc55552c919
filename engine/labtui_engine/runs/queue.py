"""A run's jobs in Slurm's queue. They are found by name, so any login node can end them."""

import subprocess
from contextlib import suppress

from labtui_engine.runs.folder import Run


def job_name(run: Run) -> str:
    return f"labtui-{run.whole.id}"


def queued_jobs(run: Run) -> list[str] | None:
    """The ids of those that wait or run, or None if Slurm does not answer just now."""
    options = ["--me", "--noheader", "--array", "--format=%i", f"--name={job_name(run)}"]
    listed = subprocess.run(["squeue", *options], capture_output=True, text=True, check=False)
    return None if listed.returncode else listed.stdout.split()


def cancel_jobs(run: Run) -> None:
    with suppress(FileNotFoundError):  # a copy of the run, on a machine without Slurm
        if run.about.slurm and (jobs := queued_jobs(run)):
            subprocess.run(["scancel", *jobs], capture_output=True, check=False)
