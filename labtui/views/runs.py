"""Runs as rows, and their progress in words."""

import time

from rich.text import Text

from labtui.views.text import counted, duration, plain, state
from labtui_engine.runs.folder import About, Run, Status
from labtui_engine.runs.progress import Progress

RUN_COLUMNS = ("run", "status", "what", "scale", "nets", "seed", "started")


def described(about: About) -> str:
    if about.topic:
        return f"{about.topic} on {about.preset}"
    return about.preset if about.command == "run" else f"{about.command} {about.preset}"


def run_row(run: Run, status: Status) -> list[Text]:
    about = run.about
    what = _cut(described(about), 24)
    if about.topic:  # the end of a preset's name says more than its paper does
        what = f"{_cut(about.topic, 15)} {_cut(about.preset.split('-', 1)[-1], 10)}"
    started = time.strftime("%m-%d %H:%M", time.localtime(about.created))
    rest = (what, about.scale or "", about.n_networks or "", about.seed, started)
    return [plain(run.id), state(status.status), *map(plain, rest)]


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"


def stage(progress: Progress) -> str:
    doing = f"{progress.part}: " * bool(progress.part) + progress.stage
    doing += f" {progress.cohort}" * bool(progress.cohort)
    if not progress.networks:
        return doing
    cached = f" ({progress.cached} cached)" if progress.cached else ""
    networks = counted(progress.networks, "network")
    return f"{doing} {progress.networks_done}/{networks}{cached}"


def pace(progress: Progress) -> str:
    left, rate = progress.seconds_left, progress.steps_per_second
    parts = [left is not None and f"ETA {duration(left)}", rate and f"{rate:,.0f} steps/s"]
    return ", ".join(part for part in parts if part)


def asked(about: About) -> Text:
    networks = f"{counted(about.n_networks, 'network')}, " if about.n_networks else ""
    return plain(f"{about.preset}, {about.scale} scale, {networks}seed {about.seed}")
