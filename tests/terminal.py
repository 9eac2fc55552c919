"""A program on a real pseudo-terminal."""

import os
import re
import select
import signal
import subprocess
import termios
import time

ESCAPES = re.compile(r"\x1b\[[0-9;?<>=$ ]*[a-zA-Z]|\x1b\][^\x07]*\x07")
UP, DOWN, RIGHT, LEFT = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"


def log_in(terminal):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # even if the tests run under nohup
    os.login_tty(terminal)


class Terminal:
    def __init__(self, *command, size=(24, 80), **environment):
        self.master, slave = os.openpty()
        termios.tcsetwinsize(slave, size)
        self.process = subprocess.Popen(
            command,
            env=os.environ | {"TERM": "xterm-256color", "PYTHONUTF8": "1"} | environment,
            preexec_fn=lambda: log_in(slave),
        )
        os.close(slave)
        self.output = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.master)

    def press(self, keys):
        self.output = b""
        os.write(self.master, keys.encode())

    def read(self, seconds):
        """How many bytes arrive in that time."""
        before, end = len(self.output), time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self._read_once(left)
        return len(self.output) - before

    def expect(self, pattern, patience=120):
        end = time.monotonic() + patience
        while not (found := re.search(pattern, self.text)):
            assert time.monotonic() < end, f"{pattern!r} is not in {self.text[-2000:]!r}"
            self._read_once(0.2)
        return found

    @property
    def text(self):
        return ESCAPES.sub("", self.output.decode(errors="replace"))

    def _read_once(self, patience):
        if select.select([self.master], [], [], patience)[0]:
            try:
                self.output += os.read(self.master, 2**16)
            except OSError:  # the program has ended
                time.sleep(min(patience, 0.05))
