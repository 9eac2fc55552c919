"""The runs in LABTUI_HOME: adding one, listing them, and finding one by name."""

import os
import secrets
import shutil
import sys
import time
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from labtui_engine import paths
from labtui_engine.errors import InputError, LabError, unknown
from labtui_engine.files import PARTIAL
from labtui_engine.paths import typed_path
from labtui_engine.runs.folder import About, Run, Status


@contextmanager
def new_run(**about: Any) -> Iterator[Run]:
    """A folder to fill, which joins the list of runs only once it is whole."""
    name = secrets.token_hex(4)
    run = Run(paths.runs() / f".{name}{PARTIAL}")
    try:
        run.write("run.json", About(run=name, created=time.time(), argv=sys.argv, **about))
        yield run
        run.path = run.path.rename(paths.runs() / name)
    except BaseException:
        shutil.rmtree(run.path, ignore_errors=True)
        raise


_ended: dict[str, tuple[int, Run, Status]] = {}


def list_runs() -> tuple[list[tuple[Run, Status]], list[str]]:
    """The runs, newest first, and a line for each folder that cannot be read.

    A run that has ended is read again only if its folder changes, so polling is cheap.
    """
    runs, problems = [], []
    for entry in os.scandir(paths.runs()) if paths.runs().exists() else ():
        if entry.name.startswith(".") or not entry.is_dir():
            continue
        try:
            changed, known = entry.stat().st_mtime_ns, _ended.get(entry.path)
            if known and known[0] == changed:
                _, run, status = known
            else:
                run = Run(Path(entry.path))
                status = run.status
                # Another host's heartbeat may come back, which changes no folder.
                if not status.active and (status.is_here or status.status != "lost"):
                    _ended[entry.path] = changed, run, status
            runs.append((run.about.created, run, status))
        except (LabError, FileNotFoundError) as error:
            problems.append(str(error))
    runs.sort(key=lambda entry: -entry[0])
    return [(run, status) for _, run, status in runs], problems


def load_run(reference: str | os.PathLike[str], skipping: Container[str] = ()) -> Run:
    """The run with that id, unique prefix or folder, or the newest for "last".

    RUN/PART is a preset of a replication, or a point of a sweep.
    `skipping` names commands whose runs do not count as the last.
    """
    name = os.fspath(reference)
    if (typed_path(name) / "run.json").exists():
        return Run(typed_path(name).absolute())
    whole, _, preset = name.partition("/")
    if preset and whole.isalnum():
        parts = {part.path.name: part for part in load_run(whole, skipping).parts}
        if not parts:
            raise InputError(
                f"run {whole} is no replication or sweep, so it has no parts; leave out /{preset}"
            )
        if preset not in parts:
            raise unknown("part", preset, parts)
        return parts[preset]
    if name == "last":
        matches = [run for run, _ in list_runs()[0] if run.about.command not in skipping][:1]
    else:
        folders = paths.runs().glob("[!.]*/")
        matches = [Run(path) for path in folders if name and path.name.startswith(name)]
    if len(matches) > 1:
        raise InputError(f"{len(matches)} runs begin with {name!r}; type more of the id")
    if not matches:
        raise InputError(f"no run {name!r}; `labtui runs` lists them")
    return matches[0]
