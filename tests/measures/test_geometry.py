import numpy as np
import pytest
from scipy.stats import linregress, multivariate_normal, norm

from labtui_engine import fit_meta_d
from labtui_engine.measures.ideal import Gaussians
from labtui_engine.measures.networks import fixed_counts
from labtui_engine.measures.planes import Plane, r_squared
from labtui_engine.measures.statistics import bootstrap, mean


def leaning(degrees, ratio):
    angle = np.radians(degrees)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    return turn @ np.diag([0.2 * ratio, 0.2]) @ turn.T


def test_the_shape_of_sampled_classes_is_recovered():
    rng = np.random.default_rng(0)
    classes = [rng.multivariate_normal([0, 0], leaning(*at), 50_000) for at in ((20, 2), (150, 4))]
    fitted = Gaussians.fit(*classes)
    assert (fitted.ratio, fitted.angle) == pytest.approx((3, 50), rel=0.03)


def test_the_integrals_agree_with_simulated_trials():
    means, covariances = (
        np.array([[-0.7, 0], [0.7, 0]]),
        np.array([leaning(115, 3), leaning(65, 2)]),
    )
    shown = Gaussians(np.array([[-0.3, 0.4], [0.3, 0.4]]), np.array([0.25 * np.eye(2)] * 2))
    stimulus = np.arange(200_000) % 2
    points = np.random.default_rng(0).normal(shown.means[stimulus], 0.5)
    s1, s2 = (
        multivariate_normal(*each).pdf(points) for each in zip(means, covariances, strict=True)
    )
    confidence, right = np.maximum(s1, s2) / (s1 + s2), (points[:, 0] > 0) == stimulus
    expected = {"accuracy": norm.cdf(0.6), "confidence": confidence.mean()}
    expected |= {"on_correct": confidence[right].mean(), "on_error": confidence[~right].mean()}
    assert Gaussians(means, covariances).performance(shown) == pytest.approx(expected, abs=0.004)


@pytest.mark.parametrize("seed", range(4))
def test_a_planted_v_is_found_the_right_way_up(seed):
    rng = np.random.default_rng(seed)
    evidence = rng.normal(size=2000)
    axes = np.linalg.qr(rng.normal(size=(30, 2))).Q.T
    z = 5 + np.column_stack([evidence, abs(evidence)]) @ axes + rng.normal(0, 0.01, (2000, 30))
    plane = Plane(z, evidence, abs(evidence))
    assert np.diag(plane.loadings @ axes.T) == pytest.approx([1, 1], abs=0.02)
    fits = plane.describe(evidence > 0, abs(evidence) > 0.5)
    assert fits.pop("signed.r2") < 1e-9
    assert min(fits.values()) > 0.85


def test_r_squared_is_a_regressions():
    x, y = np.random.default_rng(0).normal(size=(2, 50)).cumsum(0)
    assert r_squared(np.column_stack([x, 0 * x]), y) == pytest.approx(
        [linregress(x, y).rvalue ** 2, 0]
    )


def test_fixed_ratings_put_an_edge_in_the_higher_one():
    confidence = np.array([0.1, 0.62, 0.63, 0.75, 0.87, 0.88, 0.99])
    counts = fixed_counts(np.ones(7, int), np.ones(7, bool), np.log(confidence / (1 - confidence)))
    assert counts[1].tolist() == [0, 0, 0, 0, 2, 1, 2, 2]


def test_the_worked_example_of_response_specific_fits():
    fit = fit_meta_d([[300, 220, 170, 110, 80, 60, 40, 20], [20, 35, 45, 50, 70, 110, 170, 500]])
    found = [fit.d_prime, fit.meta_d, fit.meta_d_s1, fit.meta_d_s2]
    assert found == pytest.approx([1.875, 1.785, 1.247, 2.170], abs=0.001)


def test_the_bootstrap_of_a_difference_is_the_paired_interval():
    values = np.random.default_rng(0).normal(size=(30, 2))
    found = bootstrap(lambda means: means[:, 1] - means[:, 0], values)
    assert found == pytest.approx(mean(values[:, 1] - values[:, 0]), abs=0.03)
