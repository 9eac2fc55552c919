"""The TUI on a real terminal, and over a real SSH link."""

import getpass
import os
import re
import shlex
import shutil
import socket
import subprocess

import pytest

from labtui_engine.runs.catalogue import list_runs
from tests.helpers import LABTUI, events, until
from tests.terminal import DOWN, LEFT, RIGHT, Terminal


@pytest.fixture
def ssh(tmp_path):
    """A command that logs in to a throwaway OpenSSH server on loopback."""
    sshd = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
    if not sshd:
        pytest.skip("needs sshd, from openssh-server")
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", tmp_path / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    (tmp_path / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {tmp_path}/host\nPidFile none\n"
        f"AuthorizedKeysFile {tmp_path}/user.pub\nStrictModes no\nPasswordAuthentication no\n"
    )
    (tmp_path / "known").write_text(f"[127.0.0.1]:{port} {(tmp_path / 'host.pub').read_text()}")
    log = tmp_path / "sshd.log"
    server = subprocess.Popen([sshd, "-D", "-f", tmp_path / "sshd_config", "-E", log])
    until(lambda: log.exists() and log.read_text(), 20)
    if "listening" not in log.read_text():
        pytest.skip(f"sshd does not start here: {log.read_text().strip()}")
    settings = [f"{name}={os.environ[name]}" for name in ("LABTUI_HOME", "LABTUI_DATA")]
    yield [
        *("ssh", "-tt", "-F", "none", "-p", str(port), "-i", tmp_path / "user"),
        *("-o", f"UserKnownHostsFile={tmp_path}/known", "-o", "IdentitiesOnly=yes"),
        f"{getpass.getuser()}@127.0.0.1",
        shlex.join(["env", *settings, *LABTUI]),
    ]
    server.terminate()
    server.wait()


def test_a_run_outlives_its_ssh_connection(ssh):
    with Terminal(*ssh) as first:
        first.expect("webb-blindsight")
        first.press("e")
        first.expect("labtui run")
        first.press(DOWN)
        for keys in ("cpu", DOWN, DOWN, "2"):
            first.read(0.7)
            first.press(keys)
        first.expect("--networks 2")
        first.press("\r")
        ((run, _),) = until(lambda: list_runs()[0])
        until(lambda: events(run, "learned"))
    assert run.status.status == "running"

    with Terminal(*ssh) as second:
        second.expect("webb-blindsight")
        second.press("3")
        second.expect(run.id)
        second.press("\r")
        second.expect("An early lesion spares d'")
        second.press("q")
        second.expect("closed")
    assert run.status.status == "finished"


@pytest.mark.parametrize(
    ("flags", "environment"),
    [(["--ascii"], {}), ([], {"NO_COLOR": "1", "PYTHONUTF8": "0", "PYTHONIOENCODING": "latin-1"})],
)
def test_a_plain_terminal_gets_only_ascii(finished, flags, environment):
    with Terminal(*LABTUI, *flags, **environment) as terminal:
        for keys, expected in [
            ("", "webb-blindsight"),
            ("3", finished.id),
            ("\r", "Claims"),
            (LEFT, "mean over networks"),
            (LEFT, "%%"),
            (RIGHT * 9, "0.50-0.55"),
            ("?", "Esc closes"),
        ]:
            terminal.press(keys)
            terminal.expect(expected)
            assert terminal.output.isascii()
            if "NO_COLOR" in environment:
                assert not re.search(rb"[\[;](3[0-8]|4[0-8]|9[0-7])[;m]", terminal.output)


def test_keys_that_arrive_together_keep_their_order():
    with Terminal(*LABTUI) as terminal:
        terminal.expect("webb-blindsight")
        terminal.press("e")
        terminal.expect("labtui run")
        terminal.press(f"789\x7f\x7f3{DOWN * 3}100\x7f\x7f6\r")
        ((run, _),) = until(lambda: terminal.read(0.1) >= 0 and list_runs()[0], 20)
    assert (run.about.seed, run.about.n_networks) == (73, 16)


def test_an_idle_screen_is_silent_and_sigterm_restores_the_terminal():
    with Terminal(*LABTUI) as terminal:
        terminal.expect("Not yet run")
        terminal.read(1)
        assert terminal.read(2) == 0
        terminal.process.terminate()
        until(lambda: terminal.read(0.1) is None or b"\x1b[?1049l" in terminal.output, 20)
        assert terminal.process.wait(20) == 0


def test_a_hang_up_ends_the_tui():
    with Terminal(*LABTUI) as terminal:
        terminal.expect("webb-blindsight")
        with open(os.devnull) as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), terminal.master)  # closes the terminal
        assert terminal.process.wait(20) < 0
