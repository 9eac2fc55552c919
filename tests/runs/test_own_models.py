import shutil
from pathlib import Path
from unittest.mock import Mock

import pytest
import torch

import labtui_engine
from labtui_engine.errors import InputError
from labtui_engine.models import own
from labtui_engine.probing.lesions import LesionedNetwork
from labtui_engine.probing.observer import Observer
from labtui_engine.probing.probe import respond
from labtui_engine.runs import launch
from labtui_engine.runs.model_check import describe
from labtui_engine.runs.named_model import NamedModel
from labtui_engine.runs.request import study_request
from labtui_engine.spec.lesion import parse_condition
from labtui_engine.spec.own import NAMED_MODEL
from labtui_engine.training import trainer
from labtui_engine.training.cohort import Cohort
from tests.helpers import PRESET, TINY, TINY_FLAGS
from tests.training.tools import assert_same, trained

# As people write them: prints, a helper file, `view`, a shared ReLU, a lazy and an unused layer.
SOURCE = """
from pathlib import Path
import torch
from torch import nn
from sizes import HIDDEN

print("loading")
Path(__file__).with_name("loaded").touch()


class Plain(nn.Module):
    def __init__(self, colours, channels, rate=0):
        super().__init__()
        self.conv1 = nn.Conv2d(colours, channels, 5, 3)
        self.top = nn.Sequential(nn.LazyLinear(HIDDEN), nn.BatchNorm1d(HIDDEN), nn.Dropout(rate))
        self.relu, self.unused = nn.ReLU(inplace=True), nn.Linear(1, 1)

    def forward(self, x):
        return self.relu(self.top(self.relu(self.conv1(x)).view(len(x), -1)))


class Dropping(Plain):
    def __init__(self):
        super().__init__(1, 3, rate=0.5)


class Noisy(Plain):
    def forward(self, x):
        return super().forward(x + torch.randn_like(x))


class Maps(Plain):
    def forward(self, x):
        return self.conv1(x)


class Coloured(Plain):
    def __init__(self):
        super().__init__(3, 3)
"""


@pytest.fixture
def file(tmp_path):
    (folder := tmp_path / "my nets").mkdir()
    (folder / "sizes.py").write_text("HIDDEN = 12")
    (folder / "net.py").write_text(SOURCE)
    return folder / "net.py"


@pytest.fixture
def cohort(file, monkeypatch):
    def of(name, preset=PRESET, overrides=TINY):
        monkeypatch.setenv(NAMED_MODEL, f"{file}:{name}")
        request = study_request(preset, overrides=overrides, model=NamedModel(f"{file}:{name}"))
        return Cohort(request.preset.recipe, 0, "cpu")

    monkeypatch.syspath_prepend(file.parent)
    return of


def test_a_size_that_the_model_does_not_take_is_noted(file):
    request = study_request(
        PRESET, overrides={"channels": 4, "latent": 7}, model=NamedModel(f"{file}:Plain")
    )
    assert request.preset.notes == ("Plain takes no `latent`, so setting that did not change it.",)


def test_code_runs_only_when_it_is_named(file, cli, tmp_path):
    model, marker = f"{file}:Plain", file.with_name("loaded")
    run = labtui_engine.run(PRESET, networks=2, overrides=TINY, model=model, device="cpu")
    assert {claim.variant for claim in run.result.claims} == {"modified"}
    assert run.preset.recipe.sites == ("conv1", "top", "z")
    assert sorted(path.name for path in (run.path / "model").iterdir()) == ["net.py", "sizes.py"]

    marker.unlink()
    copy = shutil.copytree(run.path, tmp_path / "theirs")
    assert cli("report", copy)[0] == cli("export", copy, tmp_path / "out")[0] == 0
    assert cli("show", copy / "preset.toml")[0] == 0
    labtui_engine.load_run(copy).write_status("stopped")
    for command in (
        ["run", copy / "preset.toml"],
        ["resume", copy],
        ["atlas", copy / "preset.toml"],
    ):
        code, _, errors = cli(*command)
        assert (code, "add --model net.py:Plain" in errors) == (2, True), errors
    assert not [*tmp_path.rglob("loaded")]

    file.with_name("sizes.py").write_text("HIDDEN = 13")
    assert "not the code that this run began with" in cli("resume", copy, "--model", model)[2]
    file.with_name("sizes.py").write_text("HIDDEN = 12")
    assert launch.resume(again := labtui_engine.load_run(copy), model=NamedModel(model))
    assert (launch.wait(again).status, again.result) == ("finished", run.result)


def test_a_cohort_follows_the_source_and_not_the_path(file, cohort, tmp_path):
    key, moved = cohort("Plain").key, shutil.copytree(file.parent, tmp_path / "moved")
    request = study_request(PRESET, overrides=TINY, model=NamedModel(f"{moved}/net.py:Plain"))
    assert Cohort(request.preset.recipe, 0, "cpu").key == key
    file.with_name("sizes.py").write_text("HIDDEN = 6 * 2")
    assert cohort("Plain").key != key

    file.with_name("sizes.py").write_text(
        f"import sys; sys.path += [{str(tmp_path)!r}]\nfrom far import *"
    )
    keys = []
    for text in ("HIDDEN = 12", "HIDDEN = 3 * 4"):
        (tmp_path / "far.py").write_text(text)
        keys.append(cohort("Plain").key)
    assert keys[0] != keys[1]


def test_noise_inside_a_model_is_the_same_beside_any_other_lesion(cohort):
    noisy = cohort("Noisy")
    observer = Observer(noisy, 0, trained(noisy, [0], torch.float32)[0][0])
    alone = respond(observer, [()], 0.5, 1, 100, "").logits[0]
    beside = respond(observer, [parse_condition("conv1:noise=1sd"), ()], 0.5, 1, 100, "").logits[1]
    assert (alone == beside).all()


def test_it_is_stacked_and_its_submodules_are_lesioned(cohort):
    plain = cohort("Plain")
    assert_same(trained(plain, [0, 1])[0][1], trained(plain, [1])[0][1], 1e-6)

    observer = Observer(plain, 0, trained(plain, [0], torch.float32)[0][0])
    module, images = observer.network.encoder.z.module, torch.randn(20, 1, 32, 32)
    conditions = [(), *map(parse_condition, ["top.0:gain=3", "conv1:gain=0.5+z:gain=2"])]
    found = LesionedNetwork(observer, conditions, images, "")(images)
    first, rest = module.top[0], module.top[1:]
    expected = [
        rest(middle * first((early * module.conv1(images)).relu().flatten(1))).relu() * late
        for early, middle, late in [(1, 1, 1), (1, 3, 1), (0.5, 1, 2)]
    ]
    torch.testing.assert_close(found, torch.stack(list(map(observer.answer, expected))))


def test_one_that_cannot_be_stacked_trains_one_at_a_time_and_repeats(cohort):
    small = {"zoom": 0.32, "images": 64, "validation_images": 10, "epochs": 2}
    dropping, reporter = cohort("Dropping", "shekhar-energy-gabor", small), Mock()
    together = dict(trainer.train(dropping, [0, 1], reporter))
    assert "Dropping cannot be stacked, so it trains one at a time" in reporter.note.call_args[0][0]
    assert_same(together[1], trained(dropping, [1], torch.float32)[0][1], 0)

    observer = Observer(dropping, 1, together[1])
    images, classes = observer.source.validation()
    loss = torch.nn.functional.binary_cross_entropy_with_logits(
        observer.network(images), classes * 1.0
    )
    assert observer.validation[-1, 0] == pytest.approx(loss.item(), abs=1e-5)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Maps", r"gives \(3, 4, 10, 10\).*return features of shape \(3, units\)"),
        ("Coloured", r"net.py, line \d+ fails on images of shape \(3, 1, 32, 32\)"),
        ("Plane", "has no nn.Module class 'Plane'; choose from Plain, Dropping"),
    ],
)
def test_a_wrong_model_is_named_with_its_fault(file, monkeypatch, name, message):
    monkeypatch.syspath_prepend(file.parent)
    offered = {"colours": 1, "side": 32, "channels": 4, "latent": 9}
    with pytest.raises(InputError, match=message):
        describe(file, name, own.load_class(file, name), offered, set())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([PRESET, "net.py"], "write FILE.py:Class"),
        ([PRESET, "other.py:Plain"], "there is no file"),
        ([PRESET, "broken.py:Plain"], "broken.py, line 2 does not load: ModuleNotFoundError"),
        ([PRESET, "net.py:Plain", "--set", "lesions=fc1:gain=0"], "choose from conv1, top, z"),
        ([PRESET, "net.py:Dropping", "--sweep", "model.channels=2,8"], "come to the same"),
        (["pasquali-grammar", "net.py:Plain"], "no encoder to replace"),
    ],
)
def test_bad_input_starts_nothing(file, cli, home, monkeypatch, arguments, message):
    monkeypatch.chdir(file.parent)
    Path("broken.py").write_text("import torch\nimport no_such_thing")
    code, _, errors = cli("run", arguments[0], "--model", *arguments[1:], *TINY_FLAGS[:2])
    assert (code, message in errors, (home / "runs").exists()) == (2, True, False), errors
