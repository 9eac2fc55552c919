"""Editing a preset's settings, with a field for each key of its schema."""

import shlex
from typing import Any, ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.events import DescendantFocus
from textual.widgets import Static
from textual.worker import get_current_worker

from labtui.tui.bench import open_bench
from labtui.tui.page import Page
from labtui.tui.widgets.field import Field, NamedField
from labtui.views.outlook import cost
from labtui.views.text import plain
from labtui_engine.errors import InputError
from labtui_engine.runs.request import Request, study_request
from labtui_engine.spec.overrides import editable, flattened, format_value, parse_value

_OPTIONS = {
    "seed": "Decides every random draw.",
    "device": "auto (the least busy GPU, else the CPU), cpu, cuda or cuda:0,1.",
    "workers": "CPU processes. Blank: one for each core, up to 8.",
}


class FormScreen(Page):
    HELP = """Every key of the preset. Lists take commas. Keys under recipe train new networks;
    keys under settings reuse them. The command at the bottom does the same from a script."""
    AUTO_FOCUS = "Field"
    BINDINGS: ClassVar = [
        Binding("enter", "run", "Run", key_display="enter", priority=True, tooltip="Start it"),
        Binding("escape", "app.pop_screen", "Back", tooltip="Discard the changes"),
        Binding("up", "app.focus_previous", show=False, priority=True),
        Binding("down", "app.focus_next", "Field", key_display="↑↓", priority=True),
        Binding("f2", "bench", "Bench", tooltip="Take these networks to the lesion bench"),
        Binding("f1", "app.help", "Help"),
    ]

    def __init__(self, request: Request) -> None:
        super().__init__()
        self._preset, self._scale = request.name, request.options.scale
        document = request.preset.model_dump(mode="json")
        values = flattened(document) | request.options.model_dump()
        self._meanings = _OPTIONS | editable(document)
        self._initial = {
            key: "" if values[key] is None else format_value(values[key]) for key in self._meanings
        }
        self._meaning, self._verdict = Static(classes="status"), Static()

    def body(self) -> ComposeResult:
        yield Static(plain(f"{self._preset}, {self._scale} scale", "bold"), classes="heading")
        fields = (NamedField(key, value) for key, value in self._initial.items())
        yield VerticalScroll(*fields, can_focus=False)
        yield self._meaning
        yield self._verdict

    def on_descendant_focus(self, event: DescendantFocus) -> None:
        self._meaning.update(plain(self._meanings.get(str(event.widget.name), ""), "dim"))

    def on_input_changed(self) -> None:
        self._check(self._changes())

    def _changes(self) -> dict[str, str]:
        typed = {str(field.name): field.value.strip() for field in self.query(Field)}
        return {key: text for key, text in typed.items() if text != self._initial[key]}

    def _arguments(self, changes: dict[str, str]) -> dict[str, Any]:
        values = {key: parse_value(text) for key, text in changes.items()}
        options = {key: values.pop(key) for key in _OPTIONS if key in values}
        if "device" in changes:  # its commas are not a list
            options["device"] = changes["device"]
        return options | {"scale": self._scale, "overrides": values}

    def _command(self, changes: dict[str, str]) -> str:
        words = ["labtui", "run", self._preset, *["--scale", "paper"] * (self._scale == "paper")]
        for key, text in changes.items():
            words += [f"--{key}", text] if "." not in key else ["--set", f"{key}={text}"]
        return shlex.join(words)

    @work(thread=True, exclusive=True)
    def _check(self, changes: dict[str, str]) -> None:
        try:
            request = study_request(self._preset, **self._arguments(changes))
            note = "; verdicts will be marked as modified" * bool(request.variant)
            verdict = Text.assemble(
                cost(request), note, plain(f"\n{self._command(changes)}", "cyan")
            )
        except InputError as error:
            verdict = plain(f"Cannot run: {error}", "red")
        if not get_current_worker().is_cancelled:
            self.app.call_from_thread(self._verdict.update, verdict)

    def action_run(self) -> None:
        with self.reporting():
            self.start(study_request(self._preset, **self._arguments(self._changes())))

    async def action_bench(self) -> None:
        with self.reporting():
            await open_bench(self.app, self._preset, **self._arguments(self._changes()))
