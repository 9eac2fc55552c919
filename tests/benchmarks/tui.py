"""The TUI on a real 80x24 pseudo-terminal."""

import time
from statistics import median

import psutil

import labtui_engine
from labtui_engine.runs import launch
from labtui_engine.runs.catalogue import new_run
from labtui_engine.runs.request import study_request
from tests.benchmarks.timing import command_seconds, seconds
from tests.helpers import LABTUI
from tests.terminal import DOWN, LEFT, RIGHT, Terminal


def answer(terminal, keys, pattern):
    terminal.read(0.3)
    return seconds(lambda: (terminal.press(keys), terminal.expect(pattern)))


def idle(terminal):
    terminal.read(2)
    process = psutil.Process(terminal.process.pid)
    before = sum(process.cpu_times()[:2])
    sent = terminal.read(10)
    return f"{(sum(process.cpu_times()[:2]) - before) * 10:.1f}% of a core, {sent} bytes in 10 s"


def first_paint():
    with Terminal(*LABTUI) as terminal:
        return seconds(lambda: terminal.expect("webb-blindsight"))


def lesion(terminal, keys):
    """Seconds to the first estimate, and to the final answer."""
    first = answer(terminal, keys, "first estimate|done")
    return first, first + seconds(lambda: terminal.expect("done"))


def measure():
    labtui_engine.lesion(site="conv1", gain=0.01)
    yield f"first paint: {median(first_paint() for _ in range(5)):.2f} s"

    with Terminal(*LABTUI) as terminal:
        terminal.expect("webb-blindsight")
        yield f"idle on Presets: {idle(terminal)}"
        for screen, keys, sign in [
            ("the form", "e", "recipe.stimuli"),
            ("Presets, back from it", "\x1b", "Scale"),
            ("Runs", "3", "finished"),
            ("a result", "\r", "Summary"),
            ("its next tab", RIGHT, "within each network"),
            ("Data", "4", "file"),
        ]:
            yield f"{screen}: {answer(terminal, keys, sign):.2f} s"
    with Terminal(*LABTUI) as terminal:
        terminal.expect("webb-blindsight")
        yield f"bench, from opening to its first answer: {answer(terminal, '2', 'done'):.1f} s"
        for name, keys in [
            ("conv2 gain", RIGHT),
            ("conv1 gain", LEFT),
            ("conv1 noise", DOWN + RIGHT),
            ("conv1 ablate", RIGHT),
        ]:
            first, final = lesion(terminal, keys)
            yield f"bench, {name}: first estimate {first:.2f} s, final {final:.2f} s"
        yield f"idle on Bench: {idle(terminal)}"

    for size in ((24, 80), (48, 160)):
        run = launch.start(study_request("webb-blindsight", networks=40, seed=99 + size[0]))
        with Terminal(*LABTUI, size=size) as terminal:
            terminal.expect("webb-blindsight")
            answer(terminal, "3", "running")
            answer(terminal, "\r", "training 2/40")
            yield f"training at {size[1]}x{size[0]}: {terminal.read(10) / 1e4:.1f} kB/s"
            keys = [
                answer(terminal, *each)
                for each in [("x", "y: yes"), ("n", "training"), ("?", "Esc closes"), ("?", "ETA")]
                * 5
            ]
            usual, worst = median(keys) * 1e3, max(keys) * 1e3
            yield f"keys while training: median {usual:.0f} ms, worst {worst:.0f} ms"
        launch.stop(run)

    for _ in range(1000):
        with new_run(command="run", preset="webb-blindsight", seed=0) as run:
            run.write_status("stopped")
    time.sleep(1)
    with Terminal(*LABTUI) as terminal:
        terminal.expect("webb-blindsight")
        terminal.read(1)
        yield f"1,000 runs: the list opens in {answer(terminal, '3', 'stopped'):.2f} s"
        yield f"idle on Runs: {idle(terminal)}"
    yield f"1,000 runs: `runs` takes {command_seconds(*LABTUI, 'runs', repeats=3):.2f} s"
