"""Every screen, by keyboard, at 80x24."""

import asyncio
import re
import shlex
import shutil
import threading

import pandas as pd
import pytest

import labtui_engine
from labtui.tui.app import LabApp
from labtui_engine.runs.catalogue import list_runs, load_run, new_run
from tests.helpers import PRESET, TABLE, TINY, as_trials, labtui_json
from tests.tui.driving import fill, see


@pytest.fixture
async def pilot():
    async with LabApp().run_test(size=(80, 24), notifications=True) as pilot:
        yield pilot


async def test_presets_show_citation_and_cost_and_can_be_searched(pilot):
    text = await see(pilot, "8 to train, 0 cached")
    assert all(part in text for part in ("Webb", "> webb-blindsight", "doi:", "Not yet run"))
    await pilot.press("s")
    await see(pilot, r"\[paper\]  100 networks, mnist\b")
    await pilot.press("slash", *"zebra")
    await see(pilot, "No preset matches")
    await pilot.press("escape", "slash", *"lesion", "enter")
    await see(pilot, "> webb-blindsight")
    assert list_runs() == ([], [])


async def test_a_cost_that_comes_late_is_not_shown_for_another_choice(monkeypatch):
    asked, answered = threading.Event(), threading.Event()

    def slow_outlook(_):
        asked.set()
        answered.wait(120)
        return "the old cost"

    monkeypatch.setattr("labtui.views.outlook.outlook", slow_outlook)
    async with LabApp().run_test(size=(80, 24)) as pilot:
        await asyncio.to_thread(asked.wait, 120)
        await pilot.press("slash", *"zebra")
        await see(pilot, "No preset matches")
        answered.set()
        while pilot.app.workers:
            await pilot.pause()
        assert "the old cost" not in await see(pilot, "No preset matches")


async def test_presets_show_their_last_verdicts(finished, pilot):
    finished.write("run.json", finished.about.model_copy(update={"variant": None}))
    await pilot.press("s", "s")
    await see(pilot, rf"Last verdicts \(run {finished.id}\)[\s\S]*webb.blind.sens")


async def test_a_whole_paper_starts_only_after_its_cost_is_accepted(pilot):
    await pilot.press("a")
    await see(pilot, r"Run all 23 presets of Webb\?[\s\S]*160 networks to train")
    await pilot.press("n")
    assert list_runs() == ([], [])
    await pilot.press("a")
    await see(pilot, "Run all")
    await pilot.press("y")
    await see(pilot, "1/23 webb-blindsight: training")


async def test_the_bench_takes_another_models_sites(pilot):
    await pilot.press("slash", *"pe1.cifar", "enter", "b")
    await see(pilot, r"\[conv1\].*stack1.*stack3[\s\S]*Press Enter to train")


async def test_your_own_presets_are_listed_and_a_broken_one_says_why(home):
    (home / "presets").mkdir()
    (home / "presets" / "mine.toml").write_text('extends = "pasquali-iowa"\ntitle = "[b]Cards"')
    (home / "presets" / "torn.toml").write_text('extends = "torn"')
    async with LabApp().run_test(size=(80, 24)) as pilot:
        await pilot.press("end")
        await see(pilot, r"(?s)(?=.*Yours)(?=.*> torn)(?=.*Cannot run: torn.toml extends itself)")
        await pilot.press("enter", "b", "e", "a", "up")
        await see(pilot, r"\[b\]Cards")
    assert list_runs() == ([], [])


async def test_the_form_follows_the_architecture(pilot):
    await pilot.press("slash", *"energy-gabor", "enter", "e")
    await fill(pilot, batch_size=16, architecture="vgg19")
    text = await see(pilot, r"recipe.model.unfrozen +4")
    assert "recipe.training.batch_size=16" in text
    assert "epochs=" not in text


async def test_the_bench_lesions_wagering_networks(pilot):
    labtui_json("lesion", "pasquali-iowa", "--lesion", "hidden:gain=1")
    await pilot.press("slash", *"iowa", "enter", "b")
    await see(pilot, r"\[hidden\].*second_order[\s\S]*done[\s\S]*type-2 d'")
    await pilot.press("right", "c", "v")
    await see(pilot, r"\(fitted\)[\s\S]*second_order:gain=0.01  done[\s\S]*Wagers, pooled")


async def test_help_and_the_palette(pilot):
    await pilot.press("question_mark")
    await see(pilot, "Switch between quick and paper")
    await pilot.press("escape", "colon", *"runs")
    await see(pilot, "Go to Runs")
    await pilot.press("enter")
    await see(pilot, "No runs yet")
    await pilot.press("q")
    assert pilot.app.return_code == 0


async def test_the_form_validates_and_its_command_gives_the_same_result(pilot):
    await pilot.press("e")
    await fill(pilot, networks="[/x]")
    await see(pilot, r"Cannot run: networks is '\[/x\]'")
    await pilot.press("enter")
    assert list_runs() == ([], [])
    pilot.app.clear_notifications()

    await fill(pilot, networks=2, device="cpu", **TINY)
    text = await see(pilot, r"trials=500\b")
    command = shlex.split(re.search(r"labtui run[\s\S]*trials=500", text)[0])
    await pilot.press("enter")
    await see(pilot, r"finished[\s\S]*\[Claims\]")
    assert load_run("last").result.tables == labtui_json(*command[1:])["tables"]


async def test_several_values_in_the_form_make_a_sweep(pilot):
    await pilot.press("e")
    await fill(pilot, networks=2, device="cpu", **TINY | {"ratings": "3,4"})
    await see(pilot, r"a sweep of 2 points[\s\S]*--sweep\s+settings.ratings=3,4")
    await pilot.press("enter")
    await see(pilot, r"finished[\s\S]*\[Sweep\]")
    assert [part.preset.settings.ratings for part in load_run("last").parts] == [3, 4]


async def test_training_is_live_and_can_be_stopped_and_resumed(pilot):
    await pilot.press("e")
    await fill(pilot, networks=200, channels=4, device="cpu")
    await pilot.press("enter")
    text = await see(pilot, r"ETA \d+[\s\S]*loss by step +accuracy by step +confidence")
    assert "steps/s" in text
    assert "cpu: load" in text
    await pilot.press("x", "n")
    await pilot.pause(0.5)
    assert load_run("last").status.status == "running"
    await pilot.press("x", "y")
    await see(pilot, "stopped[\\s\\S]*Press r to resume")
    await pilot.press("r")
    await see(pilot, "running")
    await pilot.press("q")
    assert load_run("last").status.active


async def test_a_result_has_tabs_sorts_and_exports(finished, pilot, tmp_path):
    await pilot.press("3")
    await see(pilot, finished.id)
    await pilot.press("enter")
    await see(pilot, "An early lesion spares")
    for tab, content in [
        ("Summary", r"intact +\d\.\d\d ± "),
        ("Change", r"gain=0.01 +-?\d\.\d\d ± "),
        ("Own cut", "median cut undoes"),
        ("Contrasts", "0.9"),
        ("Flags", "d_near_zero"),
        ("Plot", "● intact"),
        ("Pooled", "correct +error +correct +error"),
        ("Ranked", "0.80-1.00"),
        ("Networks", "flags"),
        ("Stimuli", "S2, contrast 0.9"),
        ("Training", "mean over networks"),
    ]:
        await pilot.press("right")
        await see(pilot, rf"\[{tab}\][\s\S]*{content}", 10)

    await pilot.press("left", "left", *"oooo", "O")
    best = finished.tables["networks"]["d_prime"].max()
    await see(pilot, rf"d' ↓.*\n> .* {best:.2f} ", 10)
    await pilot.press("e", "ctrl+u", *str(tmp_path / "out"), "enter")
    await see(pilot, "Wrote", 20)
    assert (tmp_path / "out" / "summary.csv").exists()


async def test_a_failed_run_shows_its_error_and_log(finished, pilot):
    finished.write_status("failed", error="RuntimeError: [/boom]")
    (finished.path / "worker.log").write_text("first\nlayer[conv1] broke\n")
    await pilot.press("3")
    await see(pilot, r"failed[\s\S]*RuntimeError: \[/boom\]")
    await pilot.press("enter")
    await see(pilot, r"layer\[conv1\] broke")


async def test_runs_compare_and_scroll(finished, home, pilot):
    for _ in range(100):
        with new_run(command="run", preset="old", seed=0) as run:
            run.write_status("stopped")
    twin = load_run(shutil.copytree(finished.path, home / "runs" / "twin"))
    twin.write("run.json", finished.about.model_copy(update={"run": "twin", "created": 0}))
    twin.write("result.json", finished.result.model_copy(update={"seed": 7}))
    await pilot.press("3")
    await see(pilot, "102 runs")
    await pilot.press("end", "c", "up", "c")
    await see(pilot, r"seed +7 +0[\s\S]*intact +A[\s\S]*intact +B")


async def test_the_bench_offers_to_train_what_is_missing(pilot):
    await pilot.press("2")
    await see(pilot, "Press Enter to train")
    await pilot.press("enter")
    await see(pilot, "running|starting")
    assert load_run("last").about.command == "lesion"


async def test_the_bench_combines_lesions_and_saves_them(finished, pilot):
    await pilot.press("e")
    await fill(pilot, networks=4, device="cpu", **TINY)
    await pilot.press("f2")
    await see(pilot, "conv1:gain=0.01 --cut median  done")
    await pilot.press("a", "right", "right", "down", "right", "down", "left", "c")
    text = await see(pilot, r"conv1:gain=0.01\+conv3:noise=4sd --cut own  done")
    assert "0.80-1.00" in text
    assert len(list_runs()[0]) == 1

    await pilot.press("s")
    await see(pilot, "finished")
    saved = load_run("last").result.tables["overall"][1]
    assert saved["lesion"] == "conv1:gain=0.01+conv3:noise=4sd"
    assert re.search(rf"lesioned .* {saved['m_ratio']:.2f} .* {saved['confidence']:.2f} ", text)


async def test_it_survives_any_size(finished, pilot):
    await pilot.press("3")
    await see(pilot, finished.id)
    await pilot.press("enter")
    await see(pilot, "Claims")
    for size in ((30, 8), (160, 48)):
        await pilot.resize_terminal(*size)
        await pilot.press(*["right"] * 12)
    await see(pilot, "An early lesion spares")


async def test_a_file_is_opened_settled_and_shown_as_it_was_read(pilot, tmp_path, monkeypatch):
    trials = as_trials(TABLE, "[red]x").eval("Response = Response + 1")
    pd.concat([trials, trials.assign(Subj_idx="=1+1")]).to_csv(tmp_path / "my trials.csv")
    monkeypatch.chdir(tmp_path)
    await pilot.press("4", *"./my t")
    await see(pilot, r"\./my trials\.csv")
    await pilot.press("right", "enter")
    await see(pilot, "either answer could mean")
    await fill(pilot, **{"--response-codes": "1,2"})
    await pilot.press("enter")
    await see(pilot, r"\[Reading\][\s\S]*Response: S1 is 1, S2 is 2[\s\S]*200 of 200 used")
    await pilot.press("right")
    await see(pilot, r"\[Group\][\s\S]*1.38 +1.49")
    await pilot.press("right")
    await see(pilot, r"\[red\]x +100 +1.38 +0.00 +1.49[\s\S]*=1\+1")
    await pilot.press(*["right"] * 14)
    assert pilot.app.is_running


async def test_a_failed_part_is_tried_again_from_its_result(finished, pilot):
    points = {"ratings": [3, 4]}
    run = labtui_engine.run(PRESET, networks=4, overrides=TINY, sweep=points, device="cpu")
    run.parts[1].write_status("failed", error="the disk was full")
    (run.parts[1].path / "result.json").unlink()
    run.write("result.json", run.result.model_copy(update={"notes": ["One point is missing."]}))
    await pilot.press("3")
    await see(pilot, run.id)
    await pilot.press("enter")
    await see(pilot, r"One point is missing[\s\S]*r Resume")
    await pilot.press("r")
    text = await see(pilot, r"finished[\s\S]*\[Sweep\](?![\s\S]*Resume)")
    assert run.complete
    assert "One point is missing" not in text
    await pilot.press("right")
    await see(pilot, r"\[d'\]")
