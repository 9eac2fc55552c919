"""For every claim of Webb et al., a control under which its own preset finds it not replicated."""

import pytest
import torch

from labtui_engine.measures.statistics import exact
from labtui_engine.spec.library import load_preset
from labtui_engine.spec.sources import built_in
from labtui_engine.studies import calibration
from labtui_engine.studies.verdicts import judge
from labtui_engine.studies.webb import evidence_space
from tests.studies.findings import assert_complete
from tests.studies.templates import Template, study

CALIBRATED = {"confidence": lambda evidence, _: evidence.abs()}
REVERSED = {"confidence": lambda evidence, _: 2.5 - evidence.abs()}
SURE_IF_BRIGHT = {"confidence": lambda _, brightness: 5 * (brightness - 0.6)}
SURE_IF_DIM = {"confidence": lambda _, brightness: 5 * (0.6 - brightness) + 1}
SURE_OF_S1 = {"confidence": lambda evidence, _: -3 * evidence}
ALWAYS_SURE = {"confidence": lambda _, brightness: 5 + brightness}
CLUTTERED = {"clutter": 5}

DIGITS = {"data": "mnist-5k", "noises": [1.0, 1.5], "brightest": 1}
EASY = {"pair": [0, 1]}  # the same digits for all, so that four observers agree
FEW = {"trials": 500}
IN_REACH = EASY | FEW | {"human.d_prime": [1.1, 1.3, 1.5, 2, 2.4]}
ENDS = EASY | {"d_primes": [1.1, 1.5, 2.4]}
NO_LESION = {"lesions": "conv1:gain=1"}
NOT_FIXED = {"cohorts.fixed-contrast.recipe.stimuli.contrast": [0.1, 1]}


def uncalibrated(monkeypatch):
    monkeypatch.setattr(calibration, "calibrate", lambda *_: exact(0.5))


def reversed_ideal(monkeypatch):
    logits, sign, shift = Template.logits, torch.tensor([1, -1]), torch.tensor([0, 2.5])
    monkeypatch.setattr(Template, "logits", lambda self, z: logits(self, z) * sign + shift)


def swapped_maps(monkeypatch):
    draw, names = evidence_space._network_map, {"accuracy": "confidence", "confidence": "accuracy"}
    monkeypatch.setattr(evidence_space, "_network_map", lambda *a: draw(*a).rename(columns=names))


def control(claims, preset, traits, *overrides, tamper=None):
    changes = {key: value for each in overrides for key, value in each.items()}
    return pytest.param(claims.split(), f"webb-{preset}", traits, changes, tamper, id=claims)


CONTROLS = [
    control("clean.mnist pe1.mnist", "pe1-mnist", SURE_IF_DIM),
    control("clean.cifar pe1.cifar", "pe1-cifar", SURE_IF_DIM, DIGITS, {"trials": 5000}),
    control("pe1.rl", "pe1-rl", {"confidence": lambda _, brightness: 5 * (0.45 - brightness)}),
    control("pe2.mnist", "pe2-mnist", SURE_IF_DIM, EASY),
    control("pe2.cifar", "pe2-cifar", SURE_IF_DIM, DIGITS, EASY),
    control("pe2.rl", "pe2-rl", SURE_IF_DIM),
    control("pe.resolution", "pe-resolution", REVERSED, FEW),
    control("t2.cross t2.nonoise", "dissociation", REVERSED, IN_REACH),
    control("t2.calib", "dissociation", CALIBRATED, EASY, FEW, tamper=uncalibrated),
    control("t2.control", "dissociation", CALIBRATED, IN_REACH, {"rule": "congruent"}),
    control("vae.shape vae.fixed", "vae", CALIBRATED, EASY, NOT_FIXED),
    control("io.geometry", "vae", CALIBRATED, {"ratio": 1, "networks": 1}),
    control("io.pe1", "ideal-pe1", CALIBRATED | {"normalise": 2}, EASY),
    control("io.pe2", "ideal-pe2", CALIBRATED | {"normalise": 6}, EASY),
    control("io.t2", "ideal-dissociation", CALIBRATED, IN_REACH, tamper=reversed_ideal),
    control(
        "grid.acc grid.conf grid.ceiling",
        "evidence-space",
        SURE_IF_BRIGHT | {"normalise": 6},
        EASY,
        tamper=swapped_maps,
    ),
    control("regime.ratio regime.mu regime.sigma", "regimes-bias", SURE_IF_BRIGHT),
    control("regime.metad", "regimes-metad", CALIBRATED, FEW),
    control("pca.var pca.pc1 pca.pc2 pca.rect", "geometry", CALIBRATED | CLUTTERED, ENDS, FEW),
    control("pca.pe", "geometry", SURE_IF_DIM, ENDS),
    control("unit.geometry unit.types", "units", SURE_OF_S1 | CLUTTERED),
    control("unit.lip", "units", ALWAYS_SURE),
    control("decode.whole", "decoding", CALIBRATED, EASY, FEW),
    control("decode.z", "decoding", REVERSED, EASY, FEW),
    control("tms.v1", "tms-v1", CALIBRATED, {"lesions": "conv1:gain=0.1"}),
    control("tms.pfc tms.sdt", "tms-pfc", REVERSED, EASY, {"noises": [0] * 6}),
    control("blind.sens blind.conf", "blindsight", CALIBRATED, EASY, NO_LESION),
    control("blind.control", "blindsight", REVERSED, EASY),
    control("blind.partial", "partial-blindsight", CALIBRATED, EASY, NO_LESION),
    control("lesion.z", "late-lesion", CALIBRATED, EASY, {"lesions": "z:noise=3"}),
]


def test_every_claim_has_a_control():
    claims = [c.id for name in built_in() if "webb" in name for c in load_preset(name).claims]
    controlled = [f"webb.{claim}" for control in CONTROLS for claim in control.values[0]]
    assert sorted(controlled) == sorted(claims)
    assert len(claims) == 44


@pytest.mark.parametrize(("names", "name", "traits", "overrides", "tamper"), CONTROLS)
def test_claims_fail_under_their_control(names, name, traits, overrides, tamper, monkeypatch):
    if tamper:
        tamper(monkeypatch)
    preset, findings = study(name, overrides, **traits)
    for claim in (claim for claim in preset.claims if claim.id[5:] in names):
        # At the quick scale wherever it gives a verdict, since a magnitude is easy to miss.
        scale = "paper" if all(check.paper_scale for check in claim.checks) else "quick"
        result = judge(claim, findings.quantities, scale, None)
        assert result.verdict == "not replicated", result

    assert_complete(preset, findings)
