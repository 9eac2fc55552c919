import json
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import ndtr, ndtri

from labtui_engine import InputError, fit_meta_d
from labtui_engine.measures.simulate import cell_probabilities

# Optima found by an independent search, and confirmed in 40-digit arithmetic.
CASES = json.loads(Path(__file__).with_name("metad_cases.json").read_text())


def cases(*expected):
    return [pytest.param(case, id=case["id"]) for case in CASES if case["expect"] in expected]


def random_tables(seed, n_ratings, size=40, trials=300):
    rng = np.random.default_rng(seed)
    cells = [
        cell_probabilities(
            rng.uniform(0.5, 2.5),
            rng.uniform(-0.5, 2.5),
            rng.uniform(0.2, 2 / n_ratings + 0.2, n_ratings - 1).cumsum(),
            rng.uniform(-0.5, 0.5),
        )
        for _ in range(size)
    ]
    return rng.multinomial(trials // 2, cells)


def slow_meta_d(table):
    """The textbook likelihood under a general-purpose optimiser."""
    k = table.shape[1] // 2
    padded = table + 1 / (2 * k)
    z_false_alarm, z_hit = ndtri(padded[:, k:].sum(1) / padded.sum(1))
    relative_criterion = -(z_hit + z_false_alarm) / 2 / (z_hit - z_false_alarm)

    def loss(x):
        below, above = np.exp(x[1:]).reshape(2, -1).cumsum(1)
        edges = x[0] * relative_criterion + np.r_[-np.inf, -below[::-1], 0, above, np.inf]
        mass = np.diff(ndtr(edges - np.array([[-x[0] / 2], [x[0] / 2]]))).reshape(2, 2, k)
        return -(padded.reshape(2, 2, k) * np.log(mass / mass.sum(2, keepdims=True))).sum()

    bounds = [(-4, 4)] + [(-8, 1)] * (2 * k - 2)
    start = np.r_[1.0, np.full(2 * k - 2, -1.0)]
    with np.errstate(all="ignore"):
        return minimize(loss, start, method="SLSQP", bounds=bounds, tol=1e-11).x[0]


@pytest.mark.parametrize("case", cases("match", "warn"))
def test_reference_optima(case):
    fit = fit_meta_d(case["counts"], case["pad"])
    tolerances = {"d_prime": 1e-6, "criterion": 1e-6, "log_likelihood": 1e-5}
    for name in case.keys() - {"id", "expect", "counts", "pad"}:
        assert getattr(fit, name) == pytest.approx(case[name], abs=tolerances.get(name, 1e-3)), name


@pytest.mark.parametrize("case", cases("warn", "undefined"))
def test_doubtful_fits_are_flagged(case):
    fit = fit_meta_d(case["counts"], case["pad"])
    assert set(fit.flags.item()) - {"few_trials"}
    assert np.isnan(fit.meta_d) == np.isnan(fit.m_ratio) == (case["expect"] == "undefined")


def test_healthy_tables_are_not_flagged():
    cells = cell_probabilities(1.5, 1.2, [0.5, 1, 1.5])
    assert not fit_meta_d(np.random.default_rng(0).multinomial(200, cells, (500, 2))).flagged.any()


@pytest.mark.parametrize("n_ratings", [2, 3, 4, 6])
def test_agrees_with_a_slow_fit(n_ratings):
    tables = random_tables(n_ratings, n_ratings, size=8)
    assert fit_meta_d(tables).meta_d == pytest.approx(list(map(slow_meta_d, tables)), abs=2e-3)


@pytest.mark.parametrize("seed", range(10))
def test_recovers_a_simulated_observer(seed):
    rng = np.random.default_rng(seed)
    d_prime, meta_d, criterion = rng.uniform([0.7, -0.5, -0.4], [2.5, 2.5, 0.4])
    offsets = rng.uniform(0.2, 0.5, rng.integers(1, 7)).cumsum()
    fit = fit_meta_d(
        rng.multinomial(10**7, cell_probabilities(d_prime, meta_d, offsets, criterion))
    )
    found = [fit.d_prime, fit.criterion, fit.meta_d, fit.meta_d_s1, fit.meta_d_s2]
    assert found == pytest.approx([d_prime, criterion, meta_d, meta_d, meta_d], abs=0.03)


@pytest.mark.parametrize("n_ratings", [2, 4, 10])
def test_swapping_the_labels_mirrors_the_fit(n_ratings):
    tables = random_tables(1, n_ratings)
    fit, swapped = fit_meta_d(tables), fit_meta_d(tables[:, ::-1, ::-1])
    assert swapped.meta_d == pytest.approx(fit.meta_d, abs=1e-4)
    assert swapped.criterion == pytest.approx(-fit.criterion)
    assert swapped.meta_d_s1 == pytest.approx(fit.meta_d_s2, abs=1e-4)


def test_a_table_fits_alike_in_any_batch():
    tables = random_tables(2, 4, size=1500).reshape(3, 500, 2, 8)
    fit = fit_meta_d(tables)
    assert fit.meta_d.shape == fit.flags.shape == (3, 500)
    assert fit.meta_d[2, 499] == pytest.approx(fit_meta_d(tables[2, 499]).meta_d, abs=1e-12)
    assert fit_meta_d(tables[0, :0]).meta_d.shape == (0,)


@pytest.mark.parametrize("pad", [None, 0])
def test_any_table_gives_a_number_or_a_flag(pad):
    fit = fit_meta_d(np.random.default_rng(3).integers(0, 12, (400, 2, 6)) ** 3 // 100, pad)
    assert (np.isfinite(fit.meta_d) | fit.flagged).all()
    assert "undefined" in fit_meta_d([[0, 0, 0, 0], [1, 2, 3, 4]], pad).flags.item()


@pytest.mark.parametrize(
    "counts",
    [
        [1, 2, 3, 4],
        [[1, 2], [3, 4]],
        [[1, 2, 3, 4], [1, 2]],
        [[1, 2, 3, -4]] * 2,
        [[np.nan] * 4] * 2,
    ],
)
def test_bad_counts_are_refused(counts):
    with pytest.raises(InputError, match="counts"):
        fit_meta_d(counts)
