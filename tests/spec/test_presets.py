import pytest

from labtui_engine import InputError
from labtui_engine.spec.lesion import Lesion, label, parse_condition
from labtui_engine.spec.library import load_preset, whole_source
from labtui_engine.spec.overrides import parse_assignments
from labtui_engine.spec.sources import built_in, read_source
from labtui_engine.spec.variants import variant
from tests.helpers import PRESET


def edited(tmp_path, old="", new=""):
    assert old in read_source(built_in()[PRESET])
    path = tmp_path / "mine.toml"
    path.write_text(read_source(built_in()[PRESET]).replace(old, new, 1))
    return str(path)


@pytest.mark.parametrize("name", built_in())
@pytest.mark.parametrize("scale", ["quick", "paper"])
def test_built_in_presets_are_cited_and_unmodified(name, scale):
    preset = load_preset(name, scale)
    assert "doi:" in preset.citation
    assert preset.claims
    at_quick = {"resnet": "shallow", "cnn": "reduced"}.get(preset.recipe.kind)
    assert variant(preset, scale) == (at_quick if scale == "quick" else None)


def test_the_paper_scale_is_the_published_recipe():
    preset = load_preset(PRESET, "paper")
    assert (preset.networks, preset.recipe.stimuli.data) == (100, "mnist")
    assert preset.recipe.training.epochs == 5


@pytest.mark.parametrize(
    ("assignment", "key", "value"),
    [
        ("settings.contrasts=0.9,0.2", "contrasts", (0.2, 0.9)),
        ("contrasts=[0.3, 1]", "contrasts", (0.3, 1)),
        ("contrasts=0.3", "contrasts", (0.3,)),
        ("cut=own", "cut", "own"),
        ("lesions=z:noise=2.0,fc1:gain=.5", "lesions", ("z:noise=2", "fc1:gain=0.5")),
    ],
)
def test_overrides_read_as_people_type_them(assignment, key, value):
    preset = load_preset(PRESET, overrides=parse_assignments([assignment]))
    assert getattr(preset.settings, key) == value
    assert variant(preset, "quick") == "modified"


def test_only_a_change_of_method_or_criterion_is_a_modification(tmp_path):
    assert variant(load_preset(edited(tmp_path), overrides={"networks": 3}), "quick") is None
    assert variant(load_preset(edited(tmp_path, "above = 0.8", "above = 0.1")), "quick")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("epochs = 5", "epoch = 5", "did you mean 'recipe.training.epochs'"),
        ("figure =", "figur =", "did you mean 'claims.figure'"),
        ("batch_size = 32", "", "batch_size is missing"),
        ("noise = 4.0", "noise = nan", "finite"),
        ("noise = [3.0, 4.0]", "noise = [4.0, 3.0]", "backwards"),
        ("[settings]", "[settings", "not valid TOML"),
        ("[scales.quick]", "[scales.quik]", "did you mean 'quick'"),
        ('protocol = "lesion"', 'protocol = "os.system"', "no protocol"),
        ("intact.m_ratio", "intact.mratio", "did you mean 'intact.m_ratio'"),
        ("conv1:gain", "conv9:gain", "no site 'conv9'"),
        (", above = 0.5", "", "either a direction"),
    ],
)
def test_a_broken_file_names_its_fault(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        load_preset(edited(tmp_path, old, new))


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(read_source(built_in()[PRESET]), encoding="utf-8-sig", newline="\r\n")
    assert load_preset(str(path)) == load_preset(PRESET)


def test_lesions_survive_being_written():
    condition = parse_condition("conv1:gain=1e-2 + z:noise=1e+1sd")
    assert condition == (Lesion("conv1", "gain", 0.01), Lesion("z", "noise", 10, relative=True))
    assert parse_condition(label(condition)) == condition


@pytest.mark.parametrize("name", built_in())
def test_what_is_shown_is_the_whole_preset(tmp_path, name):
    (path := tmp_path / "copy.toml").write_text(whole_source(name))
    assert "extends" not in path.read_text()
    for scale in ("quick", "paper"):
        assert load_preset(str(path), scale) == load_preset(name, scale)


def test_a_change_to_the_recipe_reaches_the_further_cohorts():
    preset = load_preset("webb-regimes-bias", overrides={"epochs": 3, "networks": 10})
    assert [arm.recipe.training.epochs for arm in preset.arms()] == [3] * 4
    assert [arm.recipe.stimuli.noise_ratio for arm in preset.arms()] == [None, None, None, 3.75]
    noisier = {"cohorts.fixed-ratio.recipe.stimuli.noise_ratio": 5}
    assert variant(load_preset("webb-regimes-bias", overrides=noisier), "quick") == "modified"


@pytest.mark.parametrize(
    ("name", "overrides", "message"),
    [
        ("units", {"objective": "confidence"}, "needs the objective reward"),
        ("pe2-mnist", {"classes": "all"}, "needs two classes"),
        ("pe1-rl", {"classes": "all"}, "reward needs two classes"),
        ("pe1-mnist", {"data": "mnist5k"}, "did you mean 'mnist-5k'"),
        ("pe2-mnist", {"pair": [3, 3]}, "one class twice"),
        (
            "vae",
            {"cohorts.fixed-contrast.recipe.stimuli.contras": 1},
            "cohort fixed-contrast: no key",
        ),
        ("vae", {"cohorts.fixed.share": 1}, "no key"),
        ("tms-v1", {"kind": "resnet", "lesions": "conv2:gain=0"}, "choose from conv1, stack1"),
    ],
)
def test_parts_that_do_not_fit_are_refused(name, overrides, message):
    with pytest.raises(InputError, match=message):
        load_preset(f"webb-{name}", overrides=overrides)


def test_a_further_cohorts_path_is_from_the_presets_folder(tmp_path):
    (tmp_path / "images").mkdir()
    file = tmp_path / "mine.toml"
    file.write_text('extends = "webb-pe1-mnist"\ncohorts.b.recipe.stimuli.data = "./images"')
    assert load_preset(str(file)).arms()[-1].recipe.data == str(tmp_path / "images")


def test_lesions_combine_at_sites_that_are_numbers():
    assert label(parse_condition("0:gain=1e+1+2.1:noise=1")) == "0:gain=10+2.1:noise=1"
