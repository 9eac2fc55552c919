import base64
import json
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser

import pandas as pd
import pytest

import labtui_engine

WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from labtui.cli.app import main; main()"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_a_copied_run_exports_with_no_cohort_and_no_torch(finished, tmp_path, monkeypatch, metad):
    copy, out = shutil.copytree(finished.path, tmp_path / "copied"), tmp_path / "out"
    monkeypatch.setenv("LABTUI_HOME", str(tmp_path / "laptop"))
    subprocess.run([sys.executable, "-c", WITHOUT_TORCH, "export", copy, out], check=True)

    page = Page(out / "report.html")
    for text in (
        "webb.blind.sens",
        "doi:10.1038",
        "recipe.model.channels",
        "versions.torch",
        "LeCun",
    ):
        assert text in page.text
    assert {link.split(",")[0] for link in page.links} == {"data:image/svg+xml;base64"}
    embedded = {base64.b64decode(link.split(",")[1]) for link in page.links}
    assert embedded == {path.read_bytes() for path in out.glob("figures/*.svg")}
    assert {path.suffix for path in out.glob("figures/plot.*")} == {".svg", ".pdf", ".png"}

    trials = pd.read_csv(out / "trials.csv")
    assert list(trials)[:5] == ["Subj_idx", "Stimulus", "Response", "Confidence", "Condition"]
    assert trials["Confidence"].to_numpy() == pytest.approx(finished.trials["confidence"])
    fits = metad(out / "trials.csv", "--by", "Condition", "--ratings", 4)["fits"]
    assert sorted(fit["d_prime"] for fit in fits) == pytest.approx(
        sorted(finished.tables["networks"]["d_prime"]), abs=0.02
    )


def test_users_text_stays_text(finished, cli, tmp_path):
    hostile, result = "<script>alert(1)</script> {{ 7 * 7 }}", finished.path / "result.json"
    document = json.loads(result.read_text())
    document["title"] = document["claims"][0]["text"] = document["views"][0]["note"] = hostile
    document["tables"]["overall"][1]["lesion"] = hostile
    result.write_text(json.dumps(document))
    trials = labtui_engine.load_run(finished.id).trials
    trials.assign(condition="=1+1").to_parquet(finished.path / "trials.parquet")

    assert cli("export", finished.id, tmp_path / "out")[0] == 0
    page = Page(tmp_path / "out" / "report.html")
    assert ("script" in page.tags, len(re.findall(re.escape(hostile), page.text))) == (False, 6)
    assert set(pd.read_csv(tmp_path / "out" / "trials.csv")["Condition"]) == {"'=1+1"}


@pytest.mark.parametrize(
    ("words", "offered"), [("run pasquali-i", "pasquali-iowa"), ("rep", "report")]
)
def test_the_shell_completes_commands_and_presets(words, offered):
    script = f"""
    eval "$(_LABTUI_COMPLETE=source_bash labtui)"
    COMP_WORDS=(labtui {words}); COMP_CWORD={len(words.split())}
    _labtui_completion labtui; echo "${{COMPREPLY[@]}}"
    """
    path = f"{sys.executable.rpartition('/')[0]}:/usr/bin:/bin"
    assert offered in subprocess.check_output(["bash", "-c", script], env={"PATH": path}, text=True)
