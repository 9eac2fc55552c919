"""What labtui keeps on disk, and removing the parts that a user names."""

import fcntl
import json
import shutil
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple, get_args

from labtui_engine import paths
from labtui_engine.errors import InputError, unknown
from labtui_engine.runs.catalogue import list_runs, load_run
from labtui_engine.runs.folder import ACTIVE, State
from labtui_engine.training.cohort import USERS_LOCK

_ENDED = [state for state in get_args(State) if state not in ACTIVE]


class Item(NamedTuple):
    kind: str
    name: str
    description: str
    bytes: int


def usage() -> list[Item]:
    runs, _ = list_runs()
    items = []
    for state in get_args(State):
        if folders := [run.path for run, status in runs if status.status == state]:
            items.append(Item("runs", state, str(len(folders)), sum(map(_size, folders))))
    for folder in _cohorts():
        items.append(Item("cohort", folder.name, _describe(folder), _size(folder)))
    return [
        *items,
        Item("scratch", "", "made again when needed", _size(paths.scratch())),
        Item("data", "", "never removed", _size(paths.data())),
    ]


def remove(runs: Sequence[str], cohorts: Sequence[str], scratch: bool) -> list[Item]:
    """Remove all that is named, or nothing if any of it is unknown or in use."""
    doomed = {folder: "run" for name in runs for folder in _runs_named(name)}
    doomed |= {folder: "cohort" for name in cohorts for folder in _cohorts_named(name)}
    if scratch and paths.scratch().exists():
        if busy := [run.id for run, status in list_runs()[0] if status.active and run.about.slurm]:
            raise InputError(f"run {busy[0]} keeps its Slurm jobs in scratch; stop it first")
        doomed[paths.scratch()] = "scratch"
    with ExitStack() as locks:
        for folder in (folder for folder, kind in doomed.items() if kind == "cohort"):
            lock = locks.enter_context((folder / USERS_LOCK).open("ab"))
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(
                    f"cohort {folder.name} is in use; stop its run or close the bench first"
                ) from None
        removed = [Item(kind, folder.name, "", _size(folder)) for folder, kind in doomed.items()]
        for folder in doomed:
            shutil.rmtree(folder)
    return removed


def _runs_named(name: str) -> list[Path]:
    if name in ("all", *_ENDED):
        states = _ENDED if name == "all" else [name]
        return [run.path for run, status in list_runs()[0] if status.status in states]
    run = load_run(name)
    if run.whole is not run:
        raise InputError(f"{name} is a part of run {run.whole.id}; remove the whole run, or none")
    if run.path.resolve().parent != paths.runs().resolve():
        raise InputError(f"{run.path} is outside {paths.runs()}; remove it yourself")
    if any(each.path.name == run.path.name and status.active for each, status in list_runs()[0]):
        raise InputError(f"run {run.id} is running; stop it first")
    return [run.path]


def _cohorts_named(name: str) -> list[Path]:
    if name == "all":
        return _cohorts()
    matches = [folder for folder in _cohorts() if name and folder.name.startswith(name)]
    if len(matches) > 1:
        raise InputError(f"{len(matches)} cohorts begin with {name!r}; type more of the key")
    if not matches:
        raise unknown("cohort", name, ["all", *(folder.name for folder in _cohorts())])
    return matches


def _cohorts() -> list[Path]:
    return sorted(path.parent for path in paths.cohorts().glob("*/cohort.json"))


def _describe(folder: Path) -> str:
    networks = f"{len(list(folder.glob('*.safetensors')))} networks"
    with suppress(OSError, ValueError, KeyError):
        identity = json.loads((folder / "cohort.json").read_text())
        data = identity["recipe"]["stimuli"]["data"]
        return f"{networks}, {data}, seed {identity['seed']}, {identity['device']}"
    return networks


def _size(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(OSError):  # a running job renames files as we look
            total += path.stat().st_size if path.is_file() else 0
    return total
