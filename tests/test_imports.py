import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import labtui.cli.app", {"torch", "numpy", "pydantic", "textual", "rich"}),
        ("from labtui.cli.presets import presets; presets()", {"torch", "numpy", "textual"}),
        ("import labtui.tui.app, labtui.tui.presets", {"torch", "numpy", "pandas"}),
        ("import labtui.tui.bench, labtui.tui.runs, labtui.tui.run", {"torch", "pandas"}),
        ("from labtui_engine import fit_meta_d", {"torch", "pandas", "pydantic", "scipy.stats"}),
        ("from labtui_engine import load_run, run", {"torch", "rich", "textual", "typer"}),
    ],
)
def test_nothing_heavy_comes_along(code, absent):
    script = f"{code}\nimport sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not absent & set(loaded)
