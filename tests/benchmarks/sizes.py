"""Python's entry points and the TUI's screens, at the usual size and at ten times that."""

import sys

import labtui_engine
from tests.benchmarks.files import simulated_file
from tests.benchmarks.timing import memory, seconds, watched
from tests.benchmarks.tui import answer, lesion
from tests.helpers import LABTUI, PRESET, TABLE
from tests.terminal import DOWN, LEFT, RIGHT, Terminal


def python(networks, file, tables):
    """Each in a fresh interpreter, with its imports."""
    for call in [
        f"lesion(site='conv1', gain=0.1, networks={networks})",
        f"run({PRESET!r}, networks={networks})",
        "load_run('last').trials",
        f"read_trials({str(file)!r})",
        f"fit_meta_d(np.random.default_rng(0).poisson({TABLE}, ({tables}, 2, 8)))",
    ]:
        code = f"import numpy as np, labtui_engine; labtui_engine.{call}"
        time, peak = watched(sys.executable, "-c", code)
        yield f"Python, {call.split('(')[0]}: {time:.2f} s, {peak / 1e9:.2f} GB"


def screens(networks, file, views):
    with Terminal(*LABTUI) as terminal:
        terminal.expect(PRESET)
        answer(terminal, "3", "finished")
        yield f"a result: {answer(terminal, chr(13), 'An early lesion'):.2f} s"
        tabs = {tab: answer(terminal, RIGHT, rf"\[{tab}\]") for tab in views}
        yield f"its slowest tab, {max(tabs, key=tabs.get)}: {max(tabs.values()):.2f} s"
        answer(terminal, LEFT, r"\[Networks\]")
        yield f"sorting it: {answer(terminal, 'o', '↑'):.2f} s"
        answer(terminal, "\x1b", "Compare")
        answer(terminal, "c", "Marked")
        yield f"Compare: {answer(terminal, DOWN + 'c', 'Comparison'):.2f} s"
        answer(terminal, "4", "file")
        terminal.press(str(file))
        terminal.read(1)
        yield f"Data, to the fit: {answer(terminal, chr(13), 'How it was read'):.2f} s"
        yield f"memory: {memory(terminal.process.pid) / 1e9:.2f} GB"
    with Terminal(*LABTUI) as terminal:
        terminal.expect(PRESET)
        answer(terminal, "e", "recipe.stimuli")
        answer(terminal, f"{DOWN * 3}\x05\x15{networks}", "cached")
        yield f"the bench's first answer: {answer(terminal, chr(27) + 'OQ', 'done'):.1f} s"
        first, final = lesion(terminal, RIGHT)
        yield f"conv2 gain: first estimate {first:.2f} s, final {final:.2f} s"
        yield f"memory, with the bench's workers: {memory(terminal.process.pid) / 1e9:.2f} GB"


def measure():
    for times in (1, 10):
        networks, rows, tables = 8 * times, 30_000 * times, 10_000 * times
        yield f"{networks} networks, {rows:,} rows, {tables:,} tables"
        cold = seconds(lambda: labtui_engine.run(PRESET, networks=networks))  # noqa: B023
        yield f"filling the cache: {cold:.0f} s"
        file = simulated_file(rows)
        yield from python(networks, file, tables)
        views = [view.name for view in labtui_engine.load_run("last").result.views]
        yield from screens(networks, file, views)
