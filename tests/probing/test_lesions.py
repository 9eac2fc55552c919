from unittest.mock import Mock

import numpy as np
import pytest
import torch
from scipy.stats import multivariate_normal

from labtui_engine.arrays import load_arrays
from labtui_engine.probing import probe as probing
from labtui_engine.probing.lesions import LesionedNetwork
from labtui_engine.probing.observer import Observer
from labtui_engine.probing.recording import record
from labtui_engine.runs.self_check import small_recipe
from labtui_engine.spec.lesion import parse_condition
from labtui_engine.stimuli.display import Display
from labtui_engine.training import trainer
from labtui_engine.training.cohort import Cohort
from tests.plain import plain_copy
from tests.training.tools import trained

# Where each site's output is in the plain network.
LAYERS = {"conv1": 2, "conv2": 5, "conv3": 8, "fc1": 12, "fc2": 15, "z": 16}


@pytest.fixture
def observer(recipe):
    cohort = Cohort(recipe, 0, "cpu")
    with cohort.in_use():
        cohort.fill([0], lambda networks: trainer.train(cohort, networks, Mock()))
    return Observer(cohort, 0)


@pytest.fixture
def images(observer):
    return next(observer.source.batches(Display(0.7, 4.0), 200, 200, "test")).images


def lesioned(observer, images, *texts):
    return LesionedNetwork(observer, [parse_condition(t) for t in texts], images, "test")(images)


def reaching(observer, images, stage, text):
    """What the next stage receives."""
    seen = []
    with stage.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0])):
        lesioned(observer, images, text)
    return seen[-1]


def test_gain_agrees_with_a_hook_on_the_plain_network(observer, images):
    plain = plain_copy(load_arrays(observer.cohort.path(0))).eval()[:-1]
    found = lesioned(observer, images, *(f"{site}:gain=0.3" for site in LAYERS))
    for logits, layer in zip(found, LAYERS.values(), strict=True):
        with plain[layer].register_forward_hook(lambda _, __, x: 0.3 * x), torch.no_grad():
            torch.testing.assert_close(logits, plain(images), atol=2e-5, rtol=0)


def test_noise_is_an_sd_in_plain_units_or_the_sites_own(observer, images):
    stage = observer.network.encoder.conv2
    clean = reaching(observer, images, stage, "conv1:gain=1")
    for amount, expected in (("2", 2), ("2sd", 2 * float(clean.std()))):
        added = reaching(observer, images, stage, f"conv1:noise={amount}") - clean
        assert float(added.std()) == pytest.approx(expected, rel=0.01)
        assert float(added.mean(0).std()) == pytest.approx(expected / 200**0.5, rel=0.05)


def test_ablation_silences_whole_channels_in_nested_sets(observer, images):
    stage, silent = observer.network.encoder.conv2, []
    for share in (0.25, 0.5):
        maps = reaching(observer, images, stage, f"conv1:ablate={share}")
        silent.append(set(np.flatnonzero(maps.abs().sum((0, 2, 3)) == 0)))
    assert list(map(len, silent)) == [8, 16]
    assert silent[0] < silent[1]


def test_a_condition_does_not_depend_on_its_company(observer, images):
    texts = ["conv1:noise=1", "conv1:noise=1+z:noise=2sd", "fc1:ablate=0.5", "z:noise=1"]
    for text, together in zip(texts, lesioned(observer, images, *texts), strict=True):
        assert torch.equal(together, lesioned(observer, images, text)[0])


def test_layers_before_a_site_run_once(observer, images):
    calls = []
    observer.network.encoder.conv3.register_forward_hook(lambda *_: calls.append(1))
    lesioned(observer, images, "conv3:gain=0.1", "conv3:noise=1", "fc2:ablate=0.5")
    assert len(calls) == 1


def test_intact_answers_are_cached_and_share_the_lesions_noise(observer, monkeypatch):
    arguments = (observer, [parse_condition("conv1:gain=1")], [0.5, 0.9], 4.0, 200)
    cold = probing.probe(*arguments)
    assert cold.logits.dtype == np.float32
    assert np.array_equal(cold.logits[0], cold.logits[1])

    asked, respond = [], probing.respond
    monkeypatch.setattr(probing, "respond", lambda *a: asked.extend(a[1]) or respond(*a))
    assert np.array_equal(probing.probe(*arguments).logits, cold.logits)
    assert () not in asked


@pytest.mark.parametrize("kind", ["ten", "agent", "autoencoder", "resnet"])
def test_every_kind_of_network_answers_under_a_lesion_as_it_does_alone(kind):
    cohort = Cohort(small_recipe(kind), 0, "cpu")
    observer = Observer(cohort, 0, trained(cohort, [0], torch.float32)[0][0])
    conditions = [parse_condition(f"{site}:gain=1") for site in cohort.recipe.sites]
    found = probing.respond(observer, [*conditions, parse_condition("z:gain=0")], 0.7, 1, 100, "")
    batches = observer.source.batches(Display(0.7, 1), 100, 50, "", classes=observer.source.pair)
    images = torch.cat([batch.images for batch in batches])
    network = observer.network

    if kind == "agent":
        s1, s2, opt_out = network(images)[0].softmax(1).T
        expected = [(s2 / s1).log(), (1 - opt_out).logit()]
        seen = record(observer, Display(0.7, 1), 100, "")
        assert seen.opted_out.tolist() == (opt_out > s1.maximum(s2)).tolist()
    elif kind == "autoencoder":
        classes = zip(observer.ideal.means, observer.ideal.covariances, strict=True)
        s1, s2 = (multivariate_normal(*each).logpdf(network.encoder(images)) for each in classes)
        expected = [s2 - s1, abs(s2 - s1)]
    elif kind == "ten":
        s1, s2 = network(images).T[observer.source.pair]
        expected = [s2 - s1, network(images)[:, 10]]
    else:
        expected = network(images).T
    for logits in found.logits[:-1, 0]:
        np.testing.assert_allclose(logits, np.column_stack(list(expected)), atol=1e-4)
    assert np.ptp(found.logits[-1, 0], axis=0).max() < 1e-6
