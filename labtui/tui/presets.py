"""Choosing a preset."""

from asyncio import to_thread
from itertools import groupby
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from labtui.tui.dialogs import Confirm
from labtui.tui.page import Page
from labtui.tui.widgets.field import Field
from labtui.views.text import counted, plain
from labtui_engine.errors import InputError
from labtui_engine.runs.request import Request, replication_requests, study_request
from labtui_engine.spec.library import entry, load_preset, preset_names
from labtui_engine.spec.sources import built_in, paper_of


def _searchable(name: str) -> str:
    *words, claims, figures, _ = entry(name)
    return " ".join(map(str, [*words, *claims, *(f"fig{each}" for each in figures)])).lower()


class PresetsScreen(Page):
    HELP = """A preset is one experiment of a paper: a recipe for networks, a protocol, and the
    paper's claims. The quick scale takes minutes on a laptop; paper is the published recipe.
    Trained networks are cached, so a second run only tests them. Files in LABTUI_HOME/presets
    are listed last."""
    AUTO_FOCUS = "OptionList"
    BINDINGS: ClassVar = [
        Binding("enter", "run", "Run", key_display="enter", priority=True, tooltip="Start it"),
        Binding("s", "scale", "Scale", tooltip="Switch between quick and paper"),
        Binding("e", "edit", "Edit", tooltip="Change its settings first"),
        Binding("b", "bench", "Bench", tooltip="Lesion its networks on the bench"),
        Binding("a", "replicate", "All", tooltip="Run every preset of its paper, for a scoreboard"),
        Binding(
            "slash",
            "search",
            "Search",
            key_display="/",
            priority=True,
            tooltip="Search the presets",
        ),
        Binding("escape", "end_search", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._scale = "quick"
        self._search, self._list = Field(placeholder="/ to search"), OptionList(compact=True)
        self._about, self._outlook = Static(), Static()

    def body(self) -> ComposeResult:
        with Horizontal():
            yield Vertical(self._search, self._list, id="choices")
            yield VerticalScroll(self._about, self._outlook, id="about")

    def on_mount(self) -> None:
        self._fill("")

    def on_screen_resume(self) -> None:
        self._describe()

    def on_input_changed(self, event: Input.Changed) -> None:
        self._fill(event.value)

    def on_option_list_option_highlighted(self) -> None:
        self._describe()

    @property
    def _chosen(self) -> str | None:
        option = self._list.highlighted_option
        return option.id if option else None

    def _fill(self, query: str) -> None:
        def matches(name: str) -> bool:
            return all(word in _searchable(name) for word in query.lower().split())

        self._list.clear_options()
        for paper, names in groupby(filter(matches, preset_names()), paper_of):
            self._list.add_option(Option(plain(paper.title(), "bold"), disabled=True))
            self._list.add_options(Option(plain(f"  {name}"), id=name) for name in names)
        self._list.action_first()
        self._describe()

    def _describe(self) -> None:
        for option in self._list.options:
            if option.id:  # a marker, since colour may be off
                marker = ">" if option.id == self._chosen else " "
                self._list.replace_option_prompt(option.id, plain(f"{marker} {option.id}"))
        self._outlook.update("")
        if not (name := self._chosen):
            self._about.update("No preset matches.")
            return
        try:
            preset = load_preset(name, self._scale)
        except InputError as error:
            self._about.update(plain(f"Cannot run: {error}", "red"))
            return
        scales = " ".join(f"[{s}]" if s == self._scale else f" {s} " for s in ("quick", "paper"))
        size = f"{counted(preset.networks, 'network')}, {preset.recipe.data}"
        size += f", {preset.variant}" * bool(preset.variant)
        parts = [
            plain(preset.title, "bold"),
            plain(preset.summary),
            plain(preset.citation, "dim"),
            Text("Scale ", "bold") + plain(f"{scales}  {size}", "not bold"),
        ]
        self._about.update(Text("\n\n").join(filter(None, parts)))
        self.call_after_refresh(self._look_ahead, name, self._scale)

    @work(thread=True, exclusive=True)
    def _look_ahead(self, name: str, scale: str) -> None:
        from labtui.views.outlook import outlook

        with self.reporting():
            drawn = outlook(study_request(name, scale=scale))
            self.app.call_from_thread(self._show_outlook, name, scale, drawn)

    def _show_outlook(self, name: str, scale: str, drawn: Text) -> None:
        if (name, scale) == (self._chosen, self._scale):
            self._outlook.update(drawn)

    def _request(self) -> Request | None:
        with self.reporting():
            return study_request(self._chosen, scale=self._scale) if self._chosen else None
        return None

    def action_run(self) -> None:
        if self.focused is self._search:
            self._list.focus()
        elif request := self._request():
            self.start(request)

    def action_scale(self) -> None:
        self._scale = "paper" if self._scale == "quick" else "quick"
        self._describe()

    def action_edit(self) -> None:
        from labtui.tui.form import FormScreen

        if request := self._request():
            self.app.push_screen(FormScreen(request))

    async def action_bench(self) -> None:
        from labtui.tui.bench import open_bench

        if self._chosen:
            with self.reporting():
                await open_bench(self.app, self._chosen, scale=self._scale)

    @work(group="replicate", exclusive=True)
    async def action_replicate(self) -> None:
        from labtui.views.outlook import total
        from labtui_engine.runs.cost import estimates
        from labtui_engine.runs.launch import start_replication

        if self._chosen and self._chosen in built_in():
            paper = paper_of(self._chosen)
            with self.reporting():
                requests = await to_thread(replication_requests, paper, scale=self._scale)
                cost = total(await to_thread(estimates, requests))
                question = f"Run all {len(requests)} presets of {paper.title()}?\n{cost}."
                if await self.app.push_screen_wait(Confirm(question)):
                    self.open_run(start_replication(paper, requests))

    def action_search(self) -> None:
        self.set_focus(self._search)  # at once, for the letters that a slow link sends with it

    def action_end_search(self) -> None:
        self._search.clear()
        self._list.focus()
