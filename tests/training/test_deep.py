"""ResNet-50 on its real weights and VGG-19 on random ones, against timm's whole networks."""

import json
from unittest.mock import Mock

import pytest
import torch
from safetensors.torch import save_file
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

import labtui_engine
from labtui_engine import InputError
from labtui_engine.errors import UnavailableError
from labtui_engine.models import imagenet, pretrained
from labtui_engine.probing.observer import Observer
from labtui_engine.runs.arithmetic import size
from labtui_engine.spec.library import load_preset
from labtui_engine.stimuli.pattern_source import training_set
from labtui_engine.training import transfer
from labtui_engine.training.cohort import Cohort
from labtui_engine.training.lessons import lessons, load_materials
from tests.helpers import labtui
from tests.plain import Whole, plain_epochs
from tests.training.tools import assert_same, trained

timm = pytest.importorskip("timm", reason="needs the extra `deep`")
pytestmark = pytest.mark.xdist_group("deep")
PRESET = "shekhar-energy-gabor"
SMALL = {"zoom": 0.32, "images": 16, "validation_images": 8, "batch_size": 8}
SMALL |= {"epochs": 1, "frozen_epochs": 2}


@pytest.fixture(scope="module")
def random_vgg(tmp_path_factory):
    with torch.device("meta"):
        features = timm.create_model("vgg19").features
    torch.manual_seed(0)
    state = {
        f"features.{name}": nn.init.kaiming_normal_(torch.empty(w.shape))
        if w.dim() > 1
        else torch.zeros(w.shape)
        for name, w in features.state_dict().items()
    }
    save_file(state, path := tmp_path_factory.mktemp("weights") / "vgg19.safetensors")
    return str(path)


@pytest.fixture
def deep(random_vgg):
    """Gives a small cohort of an architecture."""

    def cohort(architecture, **changes):
        own = {"weights": random_vgg} if architecture == "vgg19" else {}
        overrides = SMALL | own | {"architecture": architecture} | changes
        recipe = load_preset(PRESET, overrides=overrides).recipe
        try:
            load_materials(recipe)
        except UnavailableError as error:
            pytest.skip(str(error))
        return Cohort(recipe, 0, "cpu")

    return cohort


@pytest.mark.parametrize(
    ("architecture", "unfrozen", "tuned"),
    [
        ("resnet50", 3, ("layer4.2.",)),
        ("resnet50", 11, ("layer4.", *(f"layer3.5.{n}" for n in ("conv2", "bn2", "conv3", "bn3")))),
        ("vgg19", 6, tuple(f"features.{at}." for at in (23, 25, 28, 30, 32, 34))),
    ],
)
def test_both_stages_learn_what_uncached_training_learns(deep, architecture, unfrozen, tuned):
    cohort = deep(architecture, unfrozen=unfrozen, learning_rate=1e-5)
    stages, recipe = lessons(cohort, 0), cohort.recipe
    whole = Whole(recipe.model, stages[0].objective.network.heads)
    top = [each for name, each in whole.base.named_parameters() if name.startswith(tuned)]
    ours = [each for each in stages[1].objective.network.encoder.parameters() if each.requires_grad]
    assert [each.shape for each in ours] == [each.shape for each in top]

    images = training_set(recipe.stimuli, 0, torch.device("cpu"))
    head, probabilities = list(whole.head.parameters()), []
    optimisers = [torch.optim.Adam(head, 1e-3), torch.optim.RMSprop(head + top, 1e-5, 0.9, 1e-7)]
    for (source, objective), optimiser in zip(stages, optimisers, strict=True):
        whole.base.requires_grad_(False)
        for weight in optimiser.param_groups[0]["params"]:
            weight.requires_grad_()
        _, classes, kept = objective.inputs(source.training_block(0, 25))
        assert kept.unique().tolist() == [0, 1.25]
        whole.kept = iter(kept[: source.steps])
        plain_epochs(whole, optimiser, [zip(images[source._order], classes, strict=False)])
        probabilities.append(whole(images[16:]).detach())

    weights = trained(cohort, [0], torch.float32)[0][0]
    observer = Observer(cohort, 0, weights)
    found = observer.logits(observer.network.encoder(images[16:]))[:, 0].sigmoid()
    moved = (probabilities[1] - probabilities[0]).abs().max()
    assert (found - probabilities[1]).abs().max() < moved / 20
    frozen = nn.functional.binary_cross_entropy(probabilities[0], torch.arange(8.0) % 2)
    assert observer.validation[0, 0] == pytest.approx(frozen.item(), abs=1e-3)
    assert tuple(dict(observer.network.encoder.named_children())) == recipe.sites


@pytest.mark.parametrize("architecture", ["resnet50", "vgg19"])
def test_a_stack_learns_what_its_members_would_alone(deep, architecture):
    cohort = deep(architecture, unfrozen=2)
    assert_same(trained(cohort, [0, 1])[0][1], trained(cohort, [1])[0][1], 1e-6)


def test_the_frozen_layers_run_once_for_a_cohort(deep, monkeypatch):
    cohort, compute = deep("vgg19", unfrozen=1), Mock(wraps=transfer._compute)
    monkeypatch.setattr(transfer, "_compute", compute)
    for network in (0, 1):
        transfer._features.cache_clear()  # as in another process
        trained(cohort, [network], torch.float32)
    assert compute.call_count == 1


@pytest.mark.parametrize("architecture", ["resnet50", "vgg19"])
def test_the_cost_is_near_what_torch_counts(deep, architecture):
    cohort = deep(architecture, zoom=1)
    network = lessons(cohort, 0)[-1].objective.network
    network.freeze()
    with FlopCounterMode(display=False) as counter:
        network(torch.zeros(1, 1, 100, 100))
    assert size(cohort.recipe).forward_flops == pytest.approx(counter.get_total_flops(), 0.1)


def test_a_deep_cohort_can_be_lesioned(deep):
    deep("resnet50")
    overrides = SMALL | {"architecture": "resnet50"}
    run = labtui_engine.lesion(
        PRESET, site="layer3", gain=[1, 0], networks=2, trials=60, overrides=overrides
    )
    intact, untouched, silenced = run.trials["evidence"].to_numpy().reshape(3, -1)
    assert (intact == untouched).all()
    assert len(set(silenced.round(4))) == 2 < len(set(intact.round(4)))


def test_without_weights_the_claims_are_not_run(home, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    done = labtui("run", PRESET, "--set", "architecture=vgg19", "--json")
    claims = json.loads(done.stdout)["claims"]
    assert {(claim["id"][-4:], claim["verdict"]) for claim in claims} == {(".vgg", "not run")}
    assert "--set weights=FILE" in claims[0]["reason"]
    assert not (home / "cohorts").exists()


def test_without_timm_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(imagenet, "find_spec", lambda _: None)
    pretrained.cut.cache_clear()
    with pytest.raises(UnavailableError, match=r"pip install '\.\[deep\]'"):
        load_materials(load_preset(PRESET, overrides={"architecture": "resnet50"}).recipe)


@pytest.mark.parametrize("content", ["another network's", "text", "nothing"])
def test_a_wrong_file_of_weights_is_refused(random_vgg, tmp_path, content):
    path = random_vgg if "network" in content else tmp_path / "weights.safetensors"
    if content == "text":
        path.write_text("404: not found")
    overrides = {"architecture": "resnet50", "weights": str(path)}
    with pytest.raises(InputError, match="cannot read" if content == "nothing" else "not hold"):
        labtui_engine.run(PRESET, overrides=overrides)


def test_a_cohort_follows_the_content_of_its_weights(deep, random_vgg, tmp_path):
    (moved := tmp_path / "moved.safetensors").symlink_to(random_vgg)
    assert deep("vgg19", weights=str(moved)).key == deep("vgg19").key
    from_hub = load_preset(PRESET, overrides=SMALL | {"architecture": "vgg19"}).recipe
    assert Cohort(from_hub, 0, "cpu").key != deep("vgg19").key
