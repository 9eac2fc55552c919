"""Editing a preset's settings, with a field for each key of its schema."""

import shlex
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any, ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input
from textual.worker import get_current_worker

from labtui.tui.bench import open_bench
from labtui.tui.form_page import FormPage
from labtui.tui.widgets.field import NamedField
from labtui.views.outlook import cost, total
from labtui.views.text import plain
from labtui_engine.errors import InputError, LabError
from labtui_engine.runs.cost import estimates
from labtui_engine.runs.request import Request, study_request
from labtui_engine.runs.sweeps import expand, parse_sweeps
from labtui_engine.spec.architectures import ARCHITECTURES, KEY
from labtui_engine.spec.documents import flattened
from labtui_engine.spec.overrides import editable, format_value, parse_value
from labtui_engine.spec.recipe import DATA_SETS, ImageRecipe

_OPTIONS = {
    "seed": "Decides every random draw.",
    "device": "auto (the least busy GPU, else the CPU), cpu, cuda or cuda:0,1.",
    "workers": "CPU processes. Blank: one for each core, up to 8.",
}


def _values(request: Request, keys: Iterable[str]) -> dict[str, str]:
    values = flattened(request.preset.model_dump(mode="json")) | request.options.model_dump()
    return {key: "" if values.get(key) is None else format_value(values[key]) for key in keys}


def _outlook(requests: list[Request]) -> str:
    recipes = [request.preset.recipe for request in requests]
    if any(isinstance(each, ImageRecipe) and each.data not in DATA_SETS for each in recipes):
        # A cost would read every image, under each path that is typed on the way.
        words = "your images are read at the start"
    elif len(requests) > 1:
        words = f"a sweep of {len(requests)} points: {total(estimates(requests))}"
    else:
        words = cost(requests[0])
    is_modified = any("modified" in str(request.variant) for request in requests)
    return words + "; verdicts will be marked as modified" * is_modified


class FormScreen(FormPage):
    HELP = """Every key of the preset; Enter runs it. Lists take commas. Keys under recipe train
    new networks, and keys under settings reuse them. Several values where there was one make a
    sweep. The command at the bottom does the same."""
    BINDINGS: ClassVar = [
        Binding("escape", "app.pop_screen", "Back", tooltip="Discard the changes"),
        Binding("f2", "bench", "Bench", tooltip="Take these networks to the lesion bench"),
    ]

    def __init__(self, request: Request) -> None:
        self._preset, self._scale = request.name, request.options.scale
        document = request.preset.model_dump(mode="json")
        meanings = _OPTIONS | editable(document)
        self._initial = _values(request, meanings)
        values = flattened(document) | {"seed": 0}
        self._single = {key for key, each in values.items() if isinstance(each, int | float | str)}
        super().__init__(f"{self._preset}, {self._scale} scale", meanings)

    def fields(self) -> ComposeResult:
        yield from (NamedField(key, value) for key, value in self._initial.items())

    def _follow_architecture(self, name: str) -> None:
        """An architecture brings its own values, for the fields that have not been edited."""
        request = study_request(self._preset, overrides={KEY: name}, scale=self._scale)
        values = _values(request, self._initial.keys() - {KEY})
        for field in self.query(Input):
            if field.name in values and field.value == self._initial[field.name]:
                field.value = values[field.name]
        self._initial |= values

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input.name == KEY and event.value in ARCHITECTURES:
            self._follow_architecture(event.value)
        self.command.update(plain(self._command(self._changes()), "cyan"))
        self._check(self._changes())

    def _changes(self) -> dict[str, str]:
        return {key: text for key, text in self.typed().items() if text != self._initial[key]}

    def _arguments(self, changes: dict[str, str]) -> dict[str, Any]:
        values = {key: parse_value(text) for key, text in changes.items()}
        options = {key: values.pop(key) for key in _OPTIONS if key in values}
        if "device" in changes:  # its commas are not a list
            options["device"] = changes["device"]
        return options | {"scale": self._scale, "overrides": values}

    def _is_swept(self, key: str, text: str) -> bool:
        return key in self._single and "," in text

    def _requests(self, changes: dict[str, str]) -> list[Request]:
        fixed = {key: text for key, text in changes.items() if not self._is_swept(key, text)}
        sweep = parse_sweeps(f"{key}={text}" for key, text in changes.items() if key not in fixed)
        return expand(partial(study_request, self._preset), sweep, **self._arguments(fixed))

    def _command(self, changes: dict[str, str]) -> str:
        words = ["labtui", "run", self._preset, *["--scale", "paper"] * (self._scale == "paper")]
        for key, text in changes.items():
            if self._is_swept(key, text):
                words += ["--sweep", f"{key}={text}"]
            else:
                words += [f"--{key}", text] if "." not in key else ["--set", f"{key}={text}"]
        return shlex.join(words)

    @work(thread=True, exclusive=True)
    def _check(self, changes: dict[str, str]) -> None:
        try:
            verdict = plain(_outlook(self._requests(changes)))
        except (LabError, OSError) as error:
            verdict = plain(f"Cannot run: {error}", "red")
        if not get_current_worker().is_cancelled:
            self.app.call_from_thread(self.outcome.update, verdict)

    def on_input_submitted(self) -> None:
        with suppress(InputError, OSError):  # the form shows what is wrong
            self.start(*self._requests(self._changes()))

    async def action_bench(self) -> None:
        with self.reporting():
            changes = self._changes()
            if swept := [key for key, text in changes.items() if self._is_swept(key, text)]:
                raise InputError(f"the bench takes one value of {swept[0]}; leave out the others")
            await open_bench(self.app, self._preset, **self._arguments(changes))
