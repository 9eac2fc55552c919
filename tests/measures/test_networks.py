import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from labtui_engine.measures import networks
from labtui_engine.measures.counts import quantile_ratings, tabulate
from labtui_engine.measures.statistics import mean, ratio_of_means
from labtui_engine.measures.type2 import continuous_roc_area


def ideal_trials(observer, shift, trials=40_000):
    rng = np.random.default_rng(observer)
    stimulus = np.arange(trials) % 2
    evidence = rng.normal(1.5 * (stimulus - 0.5))
    return pd.DataFrame(
        {"observer": observer, "condition": "c", "stimulus": stimulus, "evidence": evidence + shift}
        | {"confidence_logit": abs(evidence), "confidence": expit(abs(evidence))}
    )


def test_the_median_cut_undoes_a_bias_that_the_own_cut_shows():
    trials = pd.concat([ideal_trials(0, shift=0), ideal_trials(1, shift=50)], ignore_index=True)
    table = networks.measure(trials.sample(frac=1, random_state=0), "median", 4, ["condition"])
    table = table.sort_values("network")
    assert list(table["d_prime"]) == pytest.approx([1.5, 1.5], abs=0.04)
    assert list(table["meta_d"]) == pytest.approx([1.5, 1.5], abs=0.08)
    assert list(table["accuracy_own_cut"]) == pytest.approx([0.773, 0.5], abs=0.01)
    assert list(table["d_prime_own_cut"]) == pytest.approx([1.5, 0], abs=0.04)


def test_cells_run_from_the_surest_s1_to_the_surest_s2():
    stimulus, decision, rating = np.array([[0, 0, 1, 1], [0, 1, 1, 0], [2, 0, 2, 1]])
    table = tabulate(np.zeros(4), stimulus, decision, rating, 3)
    assert table.tolist() == [[[1, 0, 0, 1, 0, 0], [0, 1, 0, 0, 0, 1]]]


def test_a_value_on_an_edge_goes_up():
    assert quantile_ratings(np.arange(5), 4).tolist() == [0, 1, 2, 3, 3]


def test_roc_area_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    correct = rng.random(500) < 0.7
    confidence = rng.normal(correct).round(1)
    assert continuous_roc_area(confidence, correct) == pytest.approx(
        roc_auc_score(correct, confidence)
    )


def test_the_mean_has_a_t_interval_and_skips_the_undefined():
    values = [1.0, 2.5, 2.0, 4.0]
    expected = (2.375, *stats.ttest_1samp(values, 0).confidence_interval(), 3)
    assert mean([*values, np.nan]) == pytest.approx(expected)


def test_the_interval_of_a_ratio_covers_the_truth_with_eight_networks():
    rng = np.random.default_rng(0)
    covered = 0
    for _ in range(600):
        d_prime = rng.normal(1.4, 0.3, 8)
        _, low, high, _ = ratio_of_means(0.8 * d_prime + rng.normal(0, 0.2, 8), d_prime).estimate()
        covered += low < 0.8 < high
    assert 0.92 < covered / 600 < 0.98
