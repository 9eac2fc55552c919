"""The lesion bench's end of the line to a warm worker. It makes no run, and loads no torch."""

import json
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, cast

from labtui_engine import paths
from labtui_engine.results import Record, Row, View
from labtui_engine.runs.processes import spawn
from labtui_engine.runs.request import Request
from labtui_engine.spec.settings import Settings


class Answer(Record):
    question: int = 0
    networks: int = 0
    final: bool = True
    """Otherwise it is a first estimate from some of the networks, and a better one follows."""
    tables: dict[str, list[Row]] = {}
    views: list[View] = []
    notes: list[str] = []
    error: str | None = None


class Bench:
    """`on_answer` is called from another thread, and only about the latest question."""

    def __init__(self, request: Request, on_answer: Callable[[Answer], object]) -> None:
        self._on_answer, self._asked, self._closed = on_answer, 0, False
        self._log = paths.scratch() / "bench.log"
        self._log.parent.mkdir(parents=True, exist_ok=True)
        with self._log.open("w") as log:
            self._worker = spawn(
                "labtui_engine.runs.bench_worker",
                request.preset.model_dump_json(),
                request.options.model_dump_json(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        self._questions = cast(IO[str], self._worker.stdin)
        threading.Thread(target=self._listen, daemon=True).start()

    def ask(self, settings: Settings) -> None:
        self._asked += 1
        line = json.dumps({"question": self._asked, "settings": settings.model_dump()})
        with suppress(BrokenPipeError):  # the listener reports a worker that has died
            print(line, file=self._questions, flush=True)

    def close(self) -> None:
        self._closed = True
        self._worker.kill()
        with suppress(BrokenPipeError):
            self._questions.close()

    def _listen(self) -> None:
        with cast(IO[str], self._worker.stdout) as answers:
            for line in answers:
                if line.endswith("\n") and not self._closed:
                    answer = Answer.model_validate_json(line)
                    if answer.question == self._asked:
                        self._on_answer(answer)
        if not self._closed:
            last_words = self._log.read_text(errors="replace").splitlines()[-1:] or ["no reason"]
            self._on_answer(Answer(error=f"the bench's worker ended ({last_words[0]})"))
