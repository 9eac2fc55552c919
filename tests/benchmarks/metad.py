"""meta-d' beside metadpy, on the same simulated tables."""

import numpy as np
from metadpy.mle import metad

from labtui_engine import fit_meta_d
from labtui_engine.measures.simulate import cell_probabilities
from tests.benchmarks.timing import seconds


def measure():
    rng = np.random.default_rng(0)
    observers = zip(rng.uniform(0.8, 2.2, 10_000), rng.uniform(-0.3, 0.3, 10_000), strict=True)
    cells = [cell_probabilities(d, 0.8 * d, [0.5, 1, 1.5], c) for d, c in observers]
    tables = rng.multinomial(200, cells)

    def theirs(table):
        try:
            return metad(nR_S1=table[0], nR_S2=table[1], nRatings=4)["meta_d"].iloc[0]
        except ZeroDivisionError:
            return np.nan

    gap = np.nanmax(np.abs([theirs(t) for t in tables[:5]] - fit_meta_d(tables[:5]).meta_d))
    peer = np.median([seconds(lambda t=t: theirs(t)) for t in tables[:20]])
    ours = seconds(lambda: fit_meta_d(tables).flags, 5) / len(tables)
    yield f"a fit: metadpy {peer * 1e3:.0f} ms, labtui {ours * 1e6:.1f} us in a batch of 10,000"
    yield f"ratio {peer / ours:,.0f}; the answers differ by at most {gap:.0e}"
    guessing = rng.multinomial(200, cell_probabilities(0.05, 0, [0.5, 1, 1.5], 0.5), (10_000, 2))
    worst = seconds(lambda: fit_meta_d(guessing).flags) / len(guessing)
    yield f"biased guessers, whose likelihood may have several peaks: {worst * 1e6:.0f} us"
    yield f"one table alone: {seconds(lambda: fit_meta_d(tables[0]), 20) * 1e3:.1f} ms"
