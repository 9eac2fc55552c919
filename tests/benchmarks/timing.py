import subprocess
import time
from statistics import median


def seconds(action, repeats=1):
    """The median wall time."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return median(times)


def command_seconds(*command, repeats=1):
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True), repeats)
