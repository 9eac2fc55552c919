import json

import pytest

import labtui_engine
from labtui_engine import InputError
from labtui_engine.spec.library import load_preset, whole_source
from labtui_engine.spec.variants import stated_claims, variant
from tests.helpers import PRESET, TINY

MINE = f"""
extends = "{PRESET}"
title = "A [bold]later[/] lesion"
more_lesions = ["z:gain=0.50"]

[[claims]]
id = "mine.spared"
text = "Halving z leaves d' as it is"
lesion = "z:gain=.5"
checks = [{{ quantity = "change.d_prime", above = -0.001, below = 0.001 }}]
"""


@pytest.fixture
def write(home):
    (home / "presets").mkdir()

    def write(name, text):
        (path := home / "presets" / f"{name}.toml").write_text(text)
        return path

    return write


def test_it_adds_lesions_and_claims_and_leaves_the_papers_as_published(write):
    write("mine", MINE)
    preset = load_preset("mine")
    assert preset.settings.lesions == ("conv1:gain=0.01", "z:gain=0.5")
    assert [word for _, word in stated_claims(preset, variant(preset, "quick"))] == [
        *[None] * 3,
        "own",
    ]

    run = labtui_engine.run("mine", networks=2, overrides=TINY, device="cpu")
    *papers, own = run.result.claims
    assert {claim.variant for claim in papers} == {"modified"}
    assert (own.verdict, own.variant) == ("replicated", "own")
    assert run.tables["overall"]["d_prime"].round(6).nunique() == 2


def test_a_file_extends_another_and_finds_its_data_beside_it(write, tmp_path):
    (write("mine", MINE).parent / "cats").mkdir()
    write("wider", 'extends = "mine"\nrecipe.model.channels = 64\nrecipe.stimuli.data = "cats"')
    (tmp_path / "base.toml").write_text('extends = "wider"\nnetworks = 3')
    (top := tmp_path / "top.toml").write_text('extends = "base.toml"\nclaims = []')
    preset = load_preset(str(top), "paper")
    assert (preset.networks, preset.recipe.model.channels, preset.claims) == (3, 64, ())
    assert preset.recipe.data.endswith("presets/cats")
    assert variant(load_preset("wider"), "quick") == "modified"
    (whole := tmp_path / "whole.toml").write_text(whole_source("wider"))
    assert load_preset(str(whole)) == load_preset("wider")


def test_the_list_has_every_file_and_no_file_hides_a_built_in_preset(write, cli):
    write("mine", MINE)
    write("broken", "extends = ")
    twin = write(PRESET, f'extends = "{PRESET}"\nnetworks = 5')
    listed = {each["name"]: each for each in json.loads(cli("presets", "--json")[1])}
    assert list(listed)[-3:] == ["broken", "mine", str(twin)]
    assert "not valid TOML" in listed["broken"]["error"]
    assert (load_preset(PRESET).networks, load_preset(str(twin)).networks) == (8, 5)
    assert "[bold]later[/]" in cli("presets")[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('extends = "mine"', r"extends itself \(mine.toml -> mine.toml\)"),
        ('extends = "other"', "mine.toml -> other.toml -> mine.toml"),
        ('extends = "webb-blindsite"', f"did you mean '{PRESET}'"),
        ('extends = "webb-vae"\nmore_lesions = ["z:gain=0"]', "needs a lesion study"),
        (MINE.replace("z:gain=.5", "z:gain=.4"), "add that to more_lesions"),
        (MINE.replace("change.d_prime", "change.dprime"), "did you mean 'change.d_prime'"),
    ],
)
def test_a_broken_one_names_its_fault(write, text, message):
    write("other", 'extends = "mine.toml"')
    write("mine", text)
    with pytest.raises(InputError, match=message):
        load_preset("mine")


def test_another_architecture_under_the_same_claims_is_a_modification(tmp_path):
    (path := tmp_path / "shown.toml").write_text(whole_source("shekhar-energy-gabor"))
    deep = load_preset(str(path), overrides={"architecture": "resnet50"})
    assert (variant(deep, "quick"), deep.claims[0].id) == ("reduced", "shekhar.train.e3.resnet")
    mislabelled = deep.model_copy(update={"claims": load_preset(str(path)).claims})
    assert variant(mislabelled, "quick") == "reduced, modified"
