import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from labtui_engine import fit_meta_d
from labtui_engine.measures import battery
from labtui_engine.measures.simulate import cell_probabilities
from tests.helpers import TABLE, as_trials

ASSOCIATIONS = ("roc_area", "gamma", "phi", "confidence_gap")


def test_associations_agree_with_their_definitions_on_trials():
    trials = as_trials(TABLE)
    rating, right = trials["Confidence"], trials["Stimulus"] == trials["Response"]
    pairs = np.sign(np.subtract.outer(rating[right].to_numpy(), rating[~right].to_numpy()))
    expected = [
        roc_auc_score(right, rating),
        pairs.sum() / np.abs(pairs).sum(),
        stats.pearsonr(right, rating).statistic,
        rating[right].mean() - rating[~right].mean(),
    ]
    found = battery.measures(fit_meta_d(TABLE))
    assert [found[name] for name in ASSOCIATIONS] == pytest.approx(expected)


@pytest.mark.parametrize("criterion", ["relative", "fixed"])
@pytest.mark.parametrize("sd_ratio", [0.6, 1, 1.4])
def test_an_ideal_observer_scores_one_on_every_ratio(sd_ratio, criterion):
    edges = [-np.inf, -0.9, -0.1, 0.4, 0.8, 1.7, 2.2, 3, np.inf]
    table = 1e6 * np.diff([stats.norm.cdf(edges), stats.norm.cdf(edges, 2, 1 / sd_ratio)])
    found = battery.measures(fit_meta_d(table, 0, sd_ratio=sd_ratio, criterion=criterion))
    assert found["d_prime"] == pytest.approx(2 / np.sqrt((1 + sd_ratio**-2) / 2))
    for name, value in found.items():
        if "ratio" in name or "diff" in name:
            assert value == pytest.approx(1 if "ratio" in name else 0, abs=1e-5), name


def test_a_noisy_observer_falls_short_on_every_ratio():
    found = battery.measures(fit_meta_d(1e4 * cell_probabilities(1.5, 0.7, [0.5, 1, 1.5])))
    assert all(found[f"{name}_ratio"] < 0.9 and found[f"{name}_diff"] < 0 for name in ASSOCIATIONS)


def test_the_two_criterion_conventions_part_when_the_observer_is_biased():
    """Participant 3 of statConfR's MaskOri data (Hellmann et al. 2023), whose c is -1."""
    table = [[350, 34, 45, 15, 2, 2, 56, 172, 86, 49], [0, 2, 10, 1, 0, 4, 34, 173, 110, 475]]
    found = [fit_meta_d(table, criterion=each).meta_d for each in ("relative", "fixed")]
    assert found == pytest.approx([1.51, 1.40], abs=0.005)


def test_intervals_cover_the_truth():
    """2,000 observers with 400 trials, d' 1.5 and 4 ratings."""
    cells = cell_probabilities(1.5, 1.2, [0.5, 1, 1.5])
    tables = np.random.default_rng(0).multinomial(200, cells, (2000, 2))
    ends = battery.bootstrap(tables, range(2000), 399, everything=False)
    for name, truth in (("d_prime", 1.5), ("meta_d", 1.2), ("m_ratio", 0.8)):
        covered = np.mean((ends[f"{name}_low"] <= truth) & (truth <= ends[f"{name}_high"]))
        assert 0.93 <= covered <= 0.97, name
