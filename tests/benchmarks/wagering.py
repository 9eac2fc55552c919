"""Pasquali et al.'s presets from a cold cache, beside a loop over networks in NumPy."""

import labtui_engine
from labtui_engine.seeds import Seeds
from labtui_engine.spec.library import load_preset
from tests import plain_wagering
from tests.benchmarks.timing import seconds, training_seconds, watched
from tests.helpers import LABTUI


def measure():
    for task in ("blindsight", "grammar", "iowa"):
        name, plain = f"pasquali-{task}", getattr(plain_wagering, task)
        for seed, size in enumerate((["--networks", "15"], []), start=1):
            time, memory = watched(*LABTUI, "run", name, "--seed", str(seed), *size)
            yield f"run {name} {' '.join(size)}: {time:.1f} s, {memory / 1e9:.2f} GB"
        preset = load_preset(name)
        each = sum(seconds(lambda: plain(a.recipe, Seeds(0, 0)), 5) for a in preset.arms())  # noqa: B023
        ours = training_seconds(labtui_engine.load_run("last")) / preset.networks
        yield f"a network of each: plain {each:.3f} s, ours {ours:.3f} s, {each / ours:.1f} times"
