"""Each pattern against a pixel-by-pixel version, and against an observer who knows the design."""

import math

import numpy as np
import pytest
import torch
from scipy.stats import norm

from labtui_engine.spec.library import load_preset
from labtui_engine.stimuli.display import Display, generator
from labtui_engine.stimuli.patterns import draw
from tests.training.tools import lesson

TASKS = ("array", "gratings", "gabor", "colour")
CPU = torch.device("cpu")


def recipe(task, scale="paper", **overrides):
    return load_preset(f"shekhar-energy-{task}", scale, overrides).recipe


def shown(task, display, trials=2, **changes):
    patterns = recipe(task, **changes).stimuli
    return draw(patterns, display, torch.arange(trials) % 2, generator(0, CPU))


def slow_stripes(side, clockwise_from_horizontal, period, envelope=math.inf):
    image, angle = np.empty((side, side)), math.radians(clockwise_from_horizontal)
    for row, column in np.ndindex(side, side):
        right, up = column - (side - 1) / 2, (side - 1) / 2 - row
        off_the_stripe = right * math.sin(angle) + up * math.cos(angle)
        window = math.exp(-(right**2 + up**2) / (2 * envelope**2))
        image[row, column] = math.cos(2 * math.pi * off_the_stripe / period) * window
    return image


def cells(images):
    """The nine of each image, along the second axis."""
    corners = [(30 * row, 30 * column) for row in range(3) for column in range(3)]
    return torch.stack([images[..., r : r + 30, c : c + 30] for r, c in corners], 1)


def test_s2_is_a_gabor_whose_top_leans_right():
    s1, s2 = shown("gabor", Display(0.3, 0.0)).images[:, 0].numpy()
    assert s2 == pytest.approx(0.3 * slow_stripes(100, 135, 10, 10), abs=1e-5)
    assert s1 == pytest.approx(s2[:, ::-1], abs=1e-5)
    assert s2[np.arange(45, 55), np.arange(54, 44, -1)].min() > 0.2  # bright from the top right


def test_gratings_add():
    s1, s2 = shown("gratings", Display(0.4, 0.1)).signal[:, 0].numpy()
    clockwise, counter = slow_stripes(100, 135, 10), slow_stripes(100, 45, 10)
    assert s2 == pytest.approx(0.4 * clockwise + 0.1 * counter, abs=1e-5)
    assert s1 == pytest.approx(0.1 * clockwise + 0.4 * counter, abs=1e-5)


def test_in_training_the_dominant_grating_leads_by_a_uniform_amount():
    display = Display.as_trained(recipe("gratings").stimuli)._replace(contrast=0.5)
    batch = shown("gratings", display, 1000, tilt=[45, 45])
    templates = np.stack([slow_stripes(100, angle, 10).ravel() for angle in (45, 135)], 1)
    contrasts = np.linalg.lstsq(templates, batch.signal.flatten(1).T)[0].T
    lead = np.diff(contrasts)[:, 0] * (2 * batch.classes.numpy() - 1)
    assert np.quantile(lead, [0, 0.5, 1]) == pytest.approx([0.01, 0.255, 0.5], abs=0.02)
    assert lead.min() > 0.0099


def test_eight_gabors_scatter_around_exactly_their_mean_tilt():
    batch = shown("array", Display(1.0, 12.0), 200, tilt=[5, 5])
    patches, angles = cells(batch.signal[:, 0]).numpy(), np.arange(-60, 60, 0.5)
    assert not patches[:, 4].any()
    templates = np.stack([slow_stripes(30, angle, 6, 5) for angle in angles])
    tilts = angles[np.tensordot(np.delete(patches, 4, 1), templates, [(2, 3), (1, 2)]).argmax(-1)]
    assert tilts.mean(1) == pytest.approx(10 * batch.classes.numpy() - 5, abs=0.25)
    assert np.sqrt(tilts.var(1, ddof=1).mean()) == pytest.approx(12, rel=0.05)


def test_eight_discs_scatter_around_exactly_their_mean_colour():
    batch = shown("colour", Display(0.02, 0.4), 200)
    patches = cells(batch.images)
    red, green, blue = np.delete(patches[..., 15, 15].numpy(), 4, 1).transpose(2, 0, 1)
    assert (green.max(), *np.unique((red + blue).round(5))) == (0, 1)
    assert blue.mean(1) == pytest.approx(0.48 + 0.04 * batch.classes.numpy(), abs=1e-6)
    assert np.sqrt(blue.var(1, ddof=1).mean()) == pytest.approx(0.4 / math.sqrt(12), rel=0.05)
    assert (patches[0, 0].sum(0) > 0).sum() == pytest.approx(math.pi * 13**2, rel=0.02)


@pytest.mark.parametrize(
    ("task", "display", "pixel_sd"),
    [("gabor", Display(0.1, 0.82), 0.82), ("gratings", Display(0.4, 0.39), 1)],
)
@pytest.mark.parametrize("zoom", [1, 0.5])
def test_an_ideal_observer_scores_what_theory_says_at_any_zoom(task, display, pixel_sd, zoom):
    distance = shown(task, display).signal.diff(dim=0).norm() / pixel_sd
    batch = shown(task, display, 4000, zoom=zoom)
    evidence = batch.images.flatten(1) @ batch.signal[:2].diff(dim=0).flatten()
    accuracy = ((evidence > 0) == batch.classes).float().mean()
    assert accuracy == pytest.approx(norm.cdf(distance / 2), abs=0.025)


@pytest.mark.parametrize("task", TASKS)
def test_only_s2_takes_its_own_contrast(task):
    both = shown(task, Display(0.2, 0.1, s2_contrast=0.3)).images
    torch.testing.assert_close(both[0], shown(task, Display(0.2, 0.1)).images[0])
    torch.testing.assert_close(both[1], shown(task, Display(0.3, 0.1)).images[1])


@pytest.mark.parametrize("task", TASKS)
def test_it_is_drawn_on_the_device(task):
    patterns, classes = recipe(task).stimuli, torch.zeros(4, device="meta")
    images = draw(patterns, Display.as_trained(patterns), classes, None).images
    assert (images.device.type, images.shape[-1]) == ("meta", 100 - 10 * ("array" in patterns.data))


def test_networks_share_their_training_set_but_not_its_order_or_their_tests():
    small = recipe("gabor", "quick", images=320, validation_images=20)
    one, other = (lesson(small, network).source for network in (0, 1))
    epochs = [source.training_block(0, 10).images.flatten(0, 1) for source in (one, other)]
    sums = [each.sum((1, 2, 3)) for each in epochs]
    assert torch.equal(sums[0].sort().values, sums[1].sort().values)
    assert not torch.equal(*sums)
    assert not torch.isin(one.validation()[0].sum((1, 2, 3)), sums[0]).any()
    tests = [next(source.batches(Display(0.1, 1.0), 4, 4, "test")) for source in (one, other)]
    assert not torch.equal(tests[0].images, tests[1].images)
