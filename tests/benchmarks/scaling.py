"""Time, disk and memory against the size of a cohort of short networks."""

from labtui_engine import paths
from tests.benchmarks.timing import watched
from tests.helpers import LABTUI, PRESET


def disk():
    folders = (paths.runs(), paths.cohorts())
    return sum(path.stat().st_size for folder in folders for path in folder.rglob("*"))


def measure():
    for networks in (10, 100, 1000):
        short = ["--set", "epochs=1", "--set", "channels=8", "--set", "trials=2000"]
        size, before = ["--networks", str(networks), "--seed", str(networks)], disk()
        time, memory = watched(*LABTUI, "run", PRESET, *short, *size, "--device", "cpu")
        used = (disk() - before) / 1e6
        yield f"{networks} networks: {time:.1f} s, {used:.1f} MB on disk, {memory / 1e9:.2f} GB"
