"""`labtui metad` on simulated files with the Confidence Database's nine usual columns."""

import numpy as np
import pandas as pd

from labtui_engine import paths, read_trials
from tests.benchmarks.timing import command_seconds, seconds, watched
from tests.helpers import LABTUI


def simulated_file(rows, slider=False):
    rng = np.random.default_rng(rows)
    stimulus = rng.integers(0, 2, rows)
    evidence = rng.normal(1.5 * (stimulus - 0.5))
    sure = np.abs(rng.normal(evidence, 0.5))
    columns = {"Subj_idx": np.arange(rows) // 500, "Stimulus": stimulus, "Response": evidence > 0}
    columns["Confidence"] = sure.round(7) if slider else np.searchsorted([0.5, 1, 1.5], sure) + 1
    columns |= {name: rng.random(rows).round(9) for name in ("RT_dec", "RT_conf", "Contrast")}
    columns |= {name: rng.integers(1, 3, rows) for name in ("Condition", "Block")}
    path = paths.home() / "trials.csv"
    pd.DataFrame(columns).astype({"Response": int}).to_csv(path, index=False)
    return path


def measure():
    file = simulated_file(30_000)
    yield f"30,000 rows: {command_seconds(*LABTUI, 'metad', file, repeats=5):.2f} s"
    taken = command_seconds(*LABTUI, "metad", file, "--resamples", "1000", repeats=3)
    yield f"the same, with 1,000 resamples for each of 60 subjects: {taken:.1f} s"
    yield f"the same file through read_trials: {seconds(lambda: read_trials(file), 3):.2f} s"
    for rows, slider in ((10**6, False), (4 * 10**6, False), (4 * 10**6, True)):
        kind = "continuous confidence" if slider else "4 ratings"
        time, memory = watched(*LABTUI, "metad", simulated_file(rows, slider))
        yield f"{rows:,} rows, {kind}: {time:.1f} s, {memory / 1e9:.2f} GB"
