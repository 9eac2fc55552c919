import json
import os
import shutil
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
import torch

import labtui_engine
from labtui.cli.app import main
from labtui_engine.runs import launch
from labtui_engine.runs.catalogue import list_runs
from labtui_engine.spec.library import load_preset
from labtui_engine.stimuli.data import load_data
from tests.helpers import PRESET, TINY

torch.set_num_threads(1)
for mirror in ("LABTUI_MNIST_URL", "LABTUI_CIFAR_URL"):
    os.environ[mirror] = "http://127.0.0.1:9"  # no test downloads from outside
os.environ["COLUMNS"] = "80"
os.environ.pop("NO_COLOR", None)


@pytest.fixture(scope="session")
def common(tmp_path_factory):
    """A home for what is slow to make, with the quick digits ready in it."""
    home = tmp_path_factory.mktemp("common")
    os.environ |= {"LABTUI_HOME": str(home), "LABTUI_DATA": str(home / "data")}
    load_data.cache_clear()
    load_data("mnist-5k")
    return home


@pytest.fixture(autouse=True)
def home(common, tmp_path, monkeypatch):
    home = tmp_path / "home"
    shutil.copytree(common / "scratch", home / "scratch")
    monkeypatch.setenv("LABTUI_HOME", str(home))
    monkeypatch.setenv("LABTUI_DATA", str(tmp_path / "data"))
    yield home
    for run, _ in list_runs()[0]:
        if run.status.is_here:
            launch.stop(run)


@pytest.fixture(scope="session")
def tiny_run(common):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LABTUI_HOME", str(common))
        return labtui_engine.run(PRESET, networks=4, overrides=TINY, device="cpu", workers=2)


@pytest.fixture
def finished(tiny_run, common, home):
    """A finished run, with its cohort, in this test's own home."""
    shutil.copytree(common / "cohorts", home / "cohorts")
    return labtui_engine.load_run(shutil.copytree(tiny_run.path, home / "runs" / tiny_run.id))


@pytest.fixture(scope="session")
def quick(common, tmp_path_factory):
    home = tmp_path_factory.mktemp("quick")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LABTUI_HOME", str(home))
        return labtui_engine.run(PRESET, device="cpu")


@pytest.fixture
def cached(quick, home):
    """The quick cohort, in this test's own home."""
    shutil.copytree(quick.path.parents[1] / "cohorts", home / "cohorts")


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder that a server on loopback offers as the mirror of every data set."""
    folder = tmp_path / "mirror"
    folder.mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for mirror in ("LABTUI_MNIST_URL", "LABTUI_CIFAR_URL"):
            monkeypatch.setenv(mirror, f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()


@pytest.fixture
def recipe():
    return load_preset(PRESET, overrides={"epochs": 1}).recipe


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command in this process, and gives its exit code, stdout and stderr."""

    def invoke(*arguments):
        monkeypatch.setattr(sys, "argv", ["labtui", *map(str, arguments)])
        monkeypatch.setattr("labtui.cli.output._ascii_asked", False)
        monkeypatch.setattr("signal.signal", lambda *_: None)
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code or 0, *capsys.readouterr()

    return invoke


@pytest.fixture
def metad(cli, tmp_path):
    """`labtui metad` on a data frame, bytes or a path: its tables, or else its one-line error."""

    def fit(source, *options):
        path = tmp_path / "trials.csv"
        if isinstance(source, pd.DataFrame):
            source.to_csv(path, index=False)
        elif isinstance(source, bytes):
            path.write_bytes(source)
        else:
            path = source
        code, output, errors = cli("metad", path, *options, "--json")
        if code:
            assert (code, output, len(errors.splitlines())) == (2, "", 1)
            return errors
        tables = json.loads(output, parse_constant=pytest.fail)["tables"]
        return tables | {"reading": {row["item"]: row["value"] for row in tables["reading"]}}

    return fit
