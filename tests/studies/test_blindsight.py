"""The science, on the real quick cohort."""

import numpy as np
import pytest

import labtui_engine
from labtui_engine import fit_meta_d
from labtui_engine.measures.matching import NEAR, distances, sampling_covariance
from labtui_engine.probing.probe import Responses
from labtui_engine.spec.library import load_preset
from labtui_engine.studies.lesion import analyse
from labtui_engine.studies.verdicts import judge
from tests.helpers import PRESET, labtui, labtui_json

pytestmark = pytest.mark.xdist_group("quick cohort")


def verdicts_after(quick, tamper):
    """The verdicts if the logits (condition, contrast, trial, head) were tampered with."""
    preset, responses = load_preset(PRESET), {}
    for network, trials in quick.trials.groupby("observer"):
        logits = trials[["evidence", "confidence_logit"]].to_numpy(copy=True).reshape(2, 5, -1, 2)
        tamper(logits)
        responses[network] = Responses(trials["stimulus"].to_numpy().reshape(2, 5, -1)[0], logits)
    quantities = analyse(responses, preset.settings).quantities
    return [judge(claim, quantities, "quick", None).verdict for claim in preset.claims]


def test_the_three_claims_replicate(quick):
    assert {claim.id: claim.verdict for claim in quick.result.claims} == {
        f"webb.blind.{name}": "replicated" for name in ("sens", "control", "conf")
    }


def test_without_a_lesion_there_is_no_blindsight(quick):
    verdicts = verdicts_after(quick, lambda logits: np.copyto(logits[1], logits[0]))
    assert verdicts == ["not replicated", "replicated", "not replicated"]


def test_shuffled_confidence_fails_the_control(quick):
    def shuffle(logits):
        logits[..., 1] = np.random.default_rng(0).permuted(logits[..., 1], axis=-1)

    assert verdicts_after(quick, shuffle)[1] == "not replicated"


def test_a_lesioned_network_gives_one_answer_at_its_own_cut(quick):
    intact, lesioned = quick.result.tables["overall"]
    assert lesioned["accuracy_own_cut"] == pytest.approx(0.5, abs=0.02)
    assert intact["d_prime"] > lesioned["d_prime"] > 0.5


def test_the_tables_follow_from_the_stored_trials(quick):
    trials = quick.trials.query("observer == 3 and condition == 'conv1:gain=0.01 at 0.7'")
    edges = np.quantile(trials["confidence_logit"].astype(float), [0.25, 0.5, 0.75])
    counts = np.zeros((2, 8))
    for trial in trials.itertuples():
        rating = sum(trial.confidence_logit >= edges)
        counts[trial.stimulus, 4 + rating if trial.decision else 3 - rating] += 1
    row = quick.tables["networks"].query("network == 3 and site == 'conv1' and contrast == 0.7")
    assert row["meta_d"].item() == pytest.approx(fit_meta_d(counts).meta_d)
    for name in ("confidence_pooled", "confidence_ranked"):
        assert quick.tables[name][["correct", "error"]].sum().sum() == len(quick.trials)


@pytest.mark.usefixtures("cached")
def test_a_late_gain_changes_no_rank_and_a_dead_layer_is_undefined():
    run = labtui_engine.lesion(site="z", gain=[0.01, 0], contrasts=0.7, device="cpu")
    intact, late, dead = run.result.tables["summary"]
    assert late["d_prime"] == pytest.approx(intact["d_prime"], abs=0.002)
    assert late["meta_d"] == pytest.approx(intact["meta_d"], abs=0.005)
    assert (dead["d_prime"], dead["meta_d"], dead["n_flagged"]) == (0, None, 8)
    assert labtui("report", run.id, "--all").returncode == 0


@pytest.mark.usefixtures("cached")
def test_the_atlas_calibrates_and_agrees_with_a_lesion_check():
    size = ["--networks", 4, "--trials", 600, "--device", "cpu"]
    tables = labtui_json("atlas", "--like", "1.2,0.1", "--intact", 2.0, *size)["tables"]
    intact = tables["summary"][0]
    assert len(tables["summary"]) == 1 + 6 * 3 * 6
    assert intact["d_prime"] == pytest.approx(2.0, abs=0.2)
    assert tables["matches"][0]["site"].startswith("conv")
    assert "cannot be told apart" in " ".join(labtui("report", "last", "--all").stdout.split())

    mapped = next(row for row in tables["summary"] if row["lesion"] == "conv2:noise=2sd")
    stimulus = ["--contrast", intact["contrast"], "--set", f"settings.noise={intact['noise']}"]
    checked = labtui_json("lesion", "--lesion", mapped["lesion"], *stimulus, *size)
    assert checked["tables"]["summary"][1]["meta_d"] == mapped["meta_d"]


@pytest.mark.usefixtures("cached")
def test_the_atlas_says_when_nothing_is_near():
    done = labtui("atlas", "--like", "0.5,2.5", "--networks", 2, "--trials", 400, "--device", "cpu")
    assert "No lesion is near" in done.stdout


def test_nearness_tightens_with_the_observers_trials():
    means, exact = np.array([[1.2, 0.1], [1.2, 0.4]]), np.zeros((2, 2))
    few, many = (
        distances(means[0], sampling_covariance(1.2, 0.1, trials, 4), means, exact)
        for trials in (400, 10_000)
    )
    assert few[0] == 0
    assert few[1] < NEAR < many[1]
    assert many[1] / few[1] == pytest.approx(5, rel=0.1)
