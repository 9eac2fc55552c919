"""Shekhar & Rahnev's presets on detection-theory observers, whose answers are known."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy import stats
from torch import nn

from labtui_engine.measures.statistics import exact
from labtui_engine.probing.observer import Observer
from labtui_engine.spec.architectures import ARCHITECTURES
from labtui_engine.spec.library import load_document, load_preset
from labtui_engine.spec.overrides import is_key
from labtui_engine.spec.sources import built_in
from labtui_engine.stimuli.display import Batch, generator
from labtui_engine.studies import calibration
from labtui_engine.studies.protocol import Lab, find_protocol
from labtui_engine.studies.verdicts import judge
from labtui_engine.training.cohort import Cohort
from tests.studies.findings import assert_complete

NAMES = [name for name in built_in() if name.startswith("shekhar")]
SENSITIVITY = 0.25


class Detector(Observer):
    """Its evidence is the signed contrast plus the noise, read through `readout`."""

    def __init__(self, recipe, index, readout=lambda x, _: 50 * x, learning=0.3, unequal=0):
        self.cohort, self.index, self.device = Cohort(recipe, 0, "cpu"), index, torch.device("cpu")
        self.seeds, self._readout, self._unequal = self.cohort.seeds(index), readout, unequal
        self.source = SimpleNamespace(batches=self._batches, grey=lambda x: x[:, 0], pair=None)
        self.network = SimpleNamespace(encoder=nn.Flatten())
        self.validation = np.array([[0, 0.6], [0, 0.6 + learning + index / 1000]])

    def _batches(self, display, trials, size, stream, **_):
        classes, draws = torch.arange(trials) % 2, generator(self.seeds.of(stream), self.device)
        s1, s2 = display.contrast, display.s2_contrast or display.contrast
        contrast = torch.where(classes == 1, s2, s1)
        noise = torch.randn(trials, generator=draws) * display.noise
        x = (2 * classes - 1) * SENSITIVITY * contrast
        x = x + noise * (contrast / display.contrast) ** self._unequal
        seen = SimpleNamespace(contrast=display.contrast, noise=display.noise + 1e-9, stream=stream)
        images = self._readout(x, seen).view(-1, 1, 1, 1)
        yield Batch(images, classes, images, draws)

    def logits(self, z):
        return torch.cat([z, z.abs()], 1)


class DetectorLab(Lab):
    def __init__(self, arm, **traits):
        super().__init__(arm, seed=0)
        self._observers = [Detector(arm.recipe, index, **traits) for index in range(arm.networks)]

    def test(self, task, stage="", first=None):
        return [task(observer) for observer in self._observers[:first]]


def study(name, traits, overrides):
    changes = {key: v for key, v in overrides.items() if is_key(key, load_document(name))}
    preset = load_preset(name, overrides=changes)
    return preset, find_protocol(preset)(DetectorLab(preset.arms()[0], **traits))


def claims(name):
    """Of every architecture, by id."""
    presets = (load_document(name, overrides={"architecture": each}) for each in ARCHITECTURES)
    chosen = [p.get("recipe", {}).get("model", {}).get("architecture") for p in presets]
    loaded = (load_preset(name, overrides=each and {"architecture": each}) for each in chosen)
    return {claim.id: claim for preset in loaded for claim in preset.claims}


def power(contrast=0, noise=0, gain=1):
    return {"readout": lambda x, seen: gain * x * seen.contrast**contrast * seen.noise**noise}


WIDE = {"contrasts": [0.1, 0.15, 0.2, 0.25, 0.3]}
DRIFTING = {"readout": lambda x, seen: x * (50 if seen.stream == "test" else 2)}
CONTROLS = {
    "train frozen": ({"learning": -0.1}, {}),
    "acc colour.acc": (power(), {"uncalibrated": True}),
    "conf sep spread temp colour.conf colour.evidence": (power(noise=-2, gain=0.05), {}),
    "resolution": ({"readout": lambda x, seen: x.sign() / (0.5 + x.abs() / seen.noise)}, {}),
    "overconf": (power(gain=0.01), {}),
    "sham": (DRIFTING, {}),
    "contrast.sep var.spread contrast.spread.e3": (power(contrast=-2, noise=-2), {}),
    "var.sep contrast.spread.e1 contrast.spread.e2": (power(contrast=1, noise=1), {}),
    "t2.cross": ({}, WIDE),
    "t2.absent": ({"unequal": 0.8}, WIDE),
    "baserate": ({}, {"signal_gain": 1, "noise_gain": 1}),
}


def controlled(control, name):
    stems = tuple(f"shekhar.{stem}." for stem in control.split())
    return [claim for claim in claims(name).values() if f"{claim.id}.".startswith(stems)]


def test_every_claim_has_a_control():
    everything = [claim for name in NAMES for claim in claims(name)]
    covered = [c.id for control in CONTROLS for name in NAMES for c in controlled(control, name)]
    assert sorted(covered) == sorted(everything)
    kinds = {".".join(claim.split(".")[1:-1]) for claim in everything} - {"train.colour"}
    assert len({kind.removesuffix(kind[-3:] * kind[-1:].isdigit()) for kind in kinds}) == 20


@pytest.mark.parametrize("control", CONTROLS)
def test_claims_fail_under_their_control(control, monkeypatch):
    traits, overrides = CONTROLS[control]
    if "uncalibrated" in overrides:
        monkeypatch.setattr(calibration, "calibrate", lambda *_: exact(0.5))
    for name in (name for name in NAMES if controlled(control, name)):
        # A detector stands in for any architecture; a deep one reports its frozen stage too.
        deep = {"architecture": "vgg19"} if "frozen" in control else {}
        _, findings = study(name, traits, overrides | deep)
        for claim in controlled(control, name):
            result = judge(claim, findings.quantities, "quick", None)
            assert result.verdict == "not replicated", result


@pytest.mark.parametrize("name", [name for name in NAMES if "gabor" in name or "rate" in name])
def test_findings_are_complete(name):
    assert_complete(*study(name, {}, {}))


def test_a_linear_detector_gives_the_values_of_detection_theory():
    preset, findings = study("shekhar-energy-gabor", {}, {})
    found = findings.tables["summary"]
    separation = 50 * 2 * SENSITIVITY * found["contrast"].to_numpy()
    spread = separation / (2 * stats.norm.ppf(0.7))
    assert found["separation"].to_numpy() == pytest.approx(separation, rel=0.05)
    assert found["spread"].to_numpy() == pytest.approx(spread, rel=0.05)
    assert found["accuracy"].to_numpy() == pytest.approx([0.7] * 3, abs=0.015)
    assert found["scaled"].mean() == pytest.approx(0.7, abs=0.02)
    verdicts = {judge(claim, findings.quantities, "quick", None).verdict for claim in preset.claims}
    assert verdicts == {"replicated"}

    confidence = findings.tables["networks"]["confidence"].to_numpy().reshape(-1, 3)
    test = findings.tables["tests"].set_index("measure").loc["confidence"]
    residual = confidence - confidence.mean(0) - confidence.mean(1, keepdims=True)
    f = 12 * confidence.mean(0).var(ddof=1) / (residual.var() * 36 / 22)
    assert (test["F"], test["df_levels"], test["df_error"]) == pytest.approx((f, 2, 22))
    paired = stats.ttest_rel(confidence[:, 2], confidence[:, 0])
    assert test["p"] == pytest.approx(paired.pvalue, rel=1e-6, abs=0)
    areas = findings.tables["evidence"].groupby(["level", "shown"])
    assert [np.trapezoid(g["density"], g["evidence"]) for _, g in areas] == pytest.approx(
        [1] * 6, abs=0.05
    )


def test_fewer_than_eight_networks_show_only_a_direction():
    preset, findings = study("shekhar-energy-gabor", {}, {"networks": 3})
    (claim,) = (claim for claim in preset.claims if claim.id == "shekhar.conf.e3.cnn")
    result = judge(claim, findings.quantities, "quick", None)
    assert (result.verdict, result.observed > 0) == ("inconclusive", True)
    assert result.reason == "networks should first be at least 8"


def test_the_base_rate_effect_is_the_shift_over_the_noise():
    _, findings = study("shekhar-base-rate", {}, {"shift": [0.4, 0], "separation": [1, 0]})
    found = findings.tables["summary"][["d_prime", "bias_index"]].to_numpy()
    assert found == pytest.approx(np.array([[1, 0.8], [1, 0.4]]), abs=0.01)
