import numpy as np
import pytest
import torch
from scipy.stats import norm

from labtui_engine import InputError
from labtui_engine.runs.self_check import small_recipe
from labtui_engine.seeds import Seeds
from labtui_engine.stimuli.data import load_data
from labtui_engine.stimuli.display import Display, generator
from labtui_engine.stimuli.image_source import ImageSource, augment, present

CPU = torch.device("cpu")


def shown(display, distractors=None):
    """A black and a white pixel on each trial; even trials are S1."""
    pixels = torch.tensor([0, 255], dtype=torch.uint8).repeat(100_000, 1, 1, 1)
    distractors = distractors and torch.tensor(distractors).expand_as(pixels)
    return present(display, pixels, torch.arange(100_000) % 2, generator(0, CPU), distractors)


def test_contrast_dims_towards_black_and_noise_is_clipped():
    assert shown(Display(0.25, 0.0)).images[0].flatten().tolist() == pytest.approx([-1, -0.5])
    background = shown(Display(1.0, 4.0)).images[..., 0]
    assert (background == -1).float().mean() == pytest.approx(0.5, abs=0.01)
    assert (background == 1).float().mean() == pytest.approx(norm.sf(2 / 4), abs=0.01)


def test_s2_can_have_its_own_contrast_and_noise_can_follow_contrast():
    white = shown(Display(0.4, 9.0, noise_ratio=0.2, s2_contrast=0.6)).images.view(-1, 2, 2)[..., 1]
    assert white.mean(0).tolist() == pytest.approx([-0.2, 0.2], abs=0.002)
    assert white.std(0).tolist() == pytest.approx([0.08, 0.12], abs=0.002)


@pytest.mark.parametrize(("blend", "expected"), [("maximum", [-0.6, 0]), ("sum", [-0.6, 0.4])])
def test_a_distractor_is_blended_after_its_own_contrast(blend, expected):
    images = shown(Display(0.5, 0.0, distractor=0.2, blend=blend), [255, 255]).images
    assert images[0].flatten().tolist() == pytest.approx(expected, abs=1e-6)


def test_the_distractor_is_of_the_other_class():
    source = ImageSource(small_recipe("agent"), Seeds(0, 0), CPU)
    batch = next(source.batches(Display(0.0, 0.0, distractor=1.0), 10, 10, "test"))
    patches = torch.tensor(load_data("gabor").test.images)
    torch.testing.assert_close(batch.signal * 127.5, patches[1 - batch.classes].float())


def test_the_gabors_are_those_of_the_figures():
    patches = load_data("gabor").test.images[:, 0] / 255
    y, x = np.mgrid[:32, :32] - 15.67
    for patch, tilt in zip(patches, np.radians([5, -5]), strict=True):
        stripes = np.cos(2 * np.pi * 0.3 * (x * np.cos(tilt) + y * np.sin(tilt)))
        assert abs(patch - 0.5 - 0.44 * np.exp(-(x**2 + y**2) / 32) * stripes).max() < 0.025
    assert np.linalg.norm(patches[0] - patches[1]) == pytest.approx(1.86, abs=0.02)


@pytest.mark.parametrize("kind", ["pair", "ten"])
def test_an_epoch_shows_each_image_once(kind):
    clean = {"stimuli.contrast": (1, 1), "stimuli.noise": (0, 0)}
    source = ImageSource(small_recipe(kind, **clean), Seeds(0, 3), CPU)
    images, classes, *_ = source.training_block(0, 25)
    pixels = images.flatten(0, 1).add(1).mul(127.5).round().byte().numpy()
    train = load_data("mnist-5k").train
    for place, digit in enumerate(source.classes):
        expected = sorted(image.tobytes() for image in train.images[train.labels == digit])
        assert sorted(image.tobytes() for image in pixels[classes.flatten() == place]) == expected


def test_augmentation_is_every_shift_and_mirror_and_nothing_else():
    image = np.random.default_rng(0).integers(1, 256, (3, 32, 32), dtype=np.uint8)
    padded = np.pad(image, [(0, 0), (4, 4), (4, 4)])
    crops = [padded[:, y : y + 32, x : x + 32] for y in range(9) for x in range(9)]
    found = augment(torch.tensor(image).repeat(5, 500, 1, 1, 1), generator(0, CPU))
    expected = {crop[..., ::way].tobytes() for crop in crops for way in (1, -1)}
    assert {each.numpy().tobytes() for each in found.flatten(0, 1)} == expected


def test_a_pair_must_exist():
    with pytest.raises(InputError, match="no class 10; choose from 0 to 9"):
        ImageSource(small_recipe("pair", pair=[3, 10]), Seeds(0, 0), CPU)
