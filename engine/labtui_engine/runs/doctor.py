"""Whether this machine is ready: devices, data, folders, and a short computation."""

import json
import shutil
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any

from labtui_engine import devices, paths
from labtui_engine.errors import InputError
from labtui_engine.runs.processes import spawn
from labtui_engine.runs.provenance import versions
from labtui_engine.stimuli.digits import FILES, load_digits, missing_files


def examine(device: str = "auto") -> dict[str, Any]:
    targets = [f"cuda:{gpu}" for gpu in devices.choose_gpus(device)] or ["cpu"]
    data = {name: _data(name) for name in FILES}
    outcomes = [_self_check(target) for target in targets]
    checks = [check for outcome in outcomes for check in outcome["checks"]]
    return {
        "healthy": all(c["passed"] for c in checks) and all(ok for ok, _ in data.values()),
        "versions": versions(),
        "cores": devices.usable_cores(),
        "workers": devices.default_workers(),
        "gpus": [gpu._asdict() for gpu in devices.visible_gpus()],
        "paths": {"LABTUI_HOME": str(paths.home()), "LABTUI_DATA": str(paths.data())},
        "free_bytes": shutil.disk_usage(_existing(paths.home())).free,
        "data": {name: state for name, (_, state) in data.items()},
        "checks": checks,
        "notes": [note for outcome in outcomes for note in outcome["notes"]],
    }


def _data(name: str) -> tuple[bool, str]:
    if name == "mnist" and missing_files():
        return True, "not here yet; the paper scale downloads it"
    try:
        digits = load_digits(name)
    except InputError as error:
        return False, str(error)
    return True, f"{len(digits.train.labels):,} + {len(digits.test.labels):,} images, checked"


def _self_check(device: str) -> dict[str, Any]:
    check = spawn("labtui_engine.runs.self_check", device, stdin=DEVNULL, stdout=PIPE, stderr=PIPE)
    output, errors = check.communicate()
    if output:
        outcome: dict[str, Any] = json.loads(output.splitlines()[-1])
        return outcome
    crashed = {"check": f"running on {device}", "difference": None, "tolerance": None}
    return {"checks": [crashed | {"passed": False}], "notes": errors.splitlines()[-1:]}


def _existing(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if folder.exists())
