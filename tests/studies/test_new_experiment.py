"""The two files that docs/architecture.md shows are all that a new experiment takes."""

import json
import os
import re
import shutil
from pathlib import Path

from tests.helpers import labtui

ROOT = Path(__file__).parents[2]


def test_a_protocol_and_a_preset_make_an_experiment(tmp_path):
    for package in ("engine", "presets"):
        shutil.copytree(ROOT / package, tmp_path / package)
    page = (ROOT / "docs" / "architecture.md").read_text()
    files = re.findall(r"^```\w+ (\S+)\n(.*?)^```", page, re.M | re.S)
    assert [Path(name).suffix for name, _ in files] == [".py", ".toml"]
    for name, content in files:
        (tmp_path / name).write_text(content)
    environment = os.environ | {"PYTHONPATH": f"{tmp_path / 'engine'}:{tmp_path / 'presets'}"}

    def run(*options):
        small = ["--networks", 3, "--set", "channels=8", "--set", "epochs=8", "--device", "cpu"]
        return labtui("run", "webb-noise", *small, *options, env=environment)

    result = json.loads(run("--set", "noises=0,8", "--json").stdout)
    clean, noisy = result["tables"]["summary"]
    assert (clean["noise"], noisy["noise"]) == (0, 8)
    (claim,) = result["claims"]
    assert claim["id"] == "webb.noise"
    assert abs(claim["observed"] - (noisy["confidence"] - clean["confidence"])) < 1e-6
    assert "noises" in run("--set", "noizes=1").stderr
    assert "valid number" in run("--set", "noises=loud").stderr
