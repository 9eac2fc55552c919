import numpy as np
import pytest

from labtui_engine import InputError
from labtui_engine.spec.library import load_preset
from labtui_engine.studies import calibration
from labtui_engine.studies.calibration import calibrate
from labtui_engine.studies.webb import matching
from tests.studies.templates import TemplateLab


def test_it_finds_the_root_or_shows_the_range():
    assert calibrate(lambda x: 4 * x**2, 1, (0, 1), "d'").value == pytest.approx(0.5, abs=0.002)
    with pytest.raises(InputError, match=r"d' 5 is out of reach.* 0\.00 to 4\.00"):
        calibrate(lambda x: 4 * x**2, 5, (0, 1), "d'")


@pytest.mark.parametrize("slope", [2, -2])
def test_the_interval_is_that_of_the_networks_own_roots(slope):
    roots = np.array([0.45, 0.5, 0.55])
    found = calibrate(lambda x: slope * (x - roots), 0, (0, 1), "accuracy")
    reach = 4.303 * 0.05 / 3**0.5
    assert found[:3] == pytest.approx((0.5, 0.5 - reach, 0.5 + reach), abs=1e-3)


def test_a_twentieth_of_a_sweep_finds_what_the_sweep_would(monkeypatch):
    (arm,) = load_preset("webb-pe1-rl", overrides={"networks": 2, "pooled_trials": 0}).arms()
    lab, streams = TemplateLab(arm, confidence=lambda evidence, _: evidence.abs()), []
    record = calibration.record
    monkeypatch.setattr(calibration, "record", lambda *a: streams.append(a[-1]) or record(*a))
    displays = matching.match_accuracy(lab).displays
    assert len(streams) <= 2 * 2 * 500 / 20
    assert set(streams) == {"calibration"}

    searched = len(streams)
    assert (matching.match_accuracy(lab).displays, len(streams)) == (displays, searched)

    def accuracy(display):
        return np.mean(lab.test(lambda o: record(o, display, 2000, streams[0]).is_correct.mean()))

    for display in displays.values():
        below, above = (display._replace(contrast=display.contrast + by) for by in (-0.006, 0.006))
        assert accuracy(below) < 0.75 < accuracy(above)
