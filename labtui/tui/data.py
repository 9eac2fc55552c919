"""Opening a file of trials."""

import asyncio
import json
import shlex
import sys
from contextlib import suppress
from os.path import commonprefix
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.suggester import Suggester

from labtui.tui.form_page import FormPage
from labtui.tui.widgets.field import NamedField
from labtui.views.text import plain
from labtui_engine.paths import typed_path
from labtui_engine.reading.options import ReadOptions
from labtui_engine.runs.catalogue import load_run
from labtui_engine.spec.fitting import FitOptions

_FIELDS = {
    f"--{name.replace('_', '-')}": field
    for name, field in (ReadOptions.model_fields | FitOptions.model_fields).items()
}
_REPEATED = ("--by", "--where")


class PathSuggester(Suggester):
    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    async def get_suggestion(self, value: str) -> str | None:
        folder, slash, start = value.rpartition("/")
        with suppress(OSError, RuntimeError, ValueError):
            entries = typed_path(folder + slash).iterdir()
            names = [e.name + "/" * e.is_dir() for e in entries if e.name.startswith(start)]
            return folder + slash + commonprefix(names) if names else None  # noqa: RUF071
        return None


class DataScreen(FormPage):
    HELP = """Fits meta-d' to a file of trials, or to a run's. Give the path and press Enter; the
    right arrow completes it. If the file can be read in two ways, the message at the bottom
    names the field that settles it. The result opens on how the file was read."""
    BINDINGS: ClassVar = [
        Binding("escape", "app.page('presets')", "Leave", tooltip="Go to Presets"),
    ]

    def __init__(self) -> None:
        meanings = {"file": "A CSV, TSV, xlsx or Parquet file of trials; or a run's id."}
        for option, field in _FIELDS.items():
            meanings[option] = str(field.description)
            meanings[option] += " Type yes." * (field.annotation is bool)
            meanings[option] += " Separate several with ;" * (option in _REPEATED)
        super().__init__("meta-d' from a file of trials", meanings)

    def fields(self) -> ComposeResult:
        yield NamedField("file", suggester=PathSuggester(), select_on_focus=False)
        yield from map(NamedField, _FIELDS)

    def _arguments(self) -> list[str]:
        typed = self.typed()
        file = typed.pop("file")
        words = ["metad", f"./{file}" if file.startswith("-") else file]
        for option, text in typed.items():
            if _FIELDS[option].annotation is bool:
                words += [option] * (text.lower() in ("yes", "y", "true", "1"))
            elif text:
                values = text.split(";") if option in _REPEATED else [text]
                words += [word for value in values for word in (option, value.strip())]
        return words

    def on_input_changed(self) -> None:
        self.command.update(plain(shlex.join(["labtui", *self._arguments()]), "cyan"))

    def on_input_submitted(self) -> None:
        self._fit()

    @work(exclusive=True)
    async def _fit(self) -> None:
        """In a process of its own, so that a large file can be abandoned."""
        if not self.typed()["file"]:
            self.outcome.update(plain("Give the path of a file first.", "red"))
            return
        self.outcome.update(plain("Reading and fitting...", "yellow"))
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "labtui", *self._arguments(), "--json"),
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        try:
            output, errors = await process.communicate()
        finally:
            with suppress(ProcessLookupError):
                process.kill()
        if process.returncode:
            last_words = errors.decode(errors="replace").splitlines()[-1:] or ["it was killed"]
            self.outcome.update(plain(last_words[0], "red"))
            return
        run = load_run(json.loads(output)["path"])
        self.outcome.update(plain(f"Saved as run {run.id}."))
        if self.is_active:
            self.open_run(run)
