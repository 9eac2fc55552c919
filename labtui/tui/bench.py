"""The lesion bench: change a lesion, and see what it does."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from rich.console import Group, RenderableType
from rich.text import Text
from textual import work
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.message import Message
from textual.widgets import Static

from labtui.tui.page import Page
from labtui.tui.widgets.lesion_picker import LesionPicker
from labtui.tui.widgets.result import Figure
from labtui.views.outlook import cost
from labtui.views.report import draw
from labtui.views.tables import table
from labtui.views.text import cell, counted, plain
from labtui_engine.results import Row
from labtui_engine.runs.bench import Answer, Bench
from labtui_engine.runs.cost import estimate
from labtui_engine.runs.lesion_request import lesion_request, with_settings
from labtui_engine.runs.request import Request
from labtui_presets import DEFAULT_PRESET


class _Layout(NamedTuple):
    table: str
    columns: tuple[str, ...]
    plots: tuple[str, ...]


_LAYOUTS = {
    "lesion": _Layout(
        "overall",
        ("lesion", "d_prime", "meta_d", "m_ratio", "confidence", "accuracy_own_cut"),
        ("Ranked", "Pooled", "Plot"),
    ),
    "pasquali.lesion": _Layout(
        "summary",
        ("lesion", "test", "accuracy", "advantageous", "type_2_d_prime"),
        ("Wagers", "Histogram"),
    ),
}


_NO_ROOM = ("confidence_low", "accuracy_own_cut_low")  # for these intervals


def _doubts(tables: dict[str, list[Row]]) -> list[str]:
    if not (flags := ", ".join(row["item"] for row in tables.get("flags", ()))):
        return []
    flagged = (row for row in tables["overall"] if row["n_flagged"])
    counts = ", ".join(f"{cell(row, 'n_flagged')} {cell(row, 'lesion')}" for row in flagged)
    return [f"Flagged: {counts} ({flags})"]


async def open_bench(app: App[Any], reference: str, **run: Any) -> None:
    request = _bench_request(reference, **run)
    await app.switch_mode("bench")
    bench = app.screen_stack[0]
    if isinstance(bench, BenchScreen):
        bench.take(request)


def _bench_request(reference: str, **run: Any) -> Request:
    return lesion_request(reference, None, **run)


class BenchScreen(Page):
    HELP = """Each change is tried on the cached cohort, beside the intact networks and on the same
    noise. d' and meta-d' are at the chosen cut; accuracy is at the network's own. The change
    is within each network. sd is the site's own activation SD. Nothing is stored until you save."""
    AUTO_FOCUS = "LesionPicker"
    BINDINGS: ClassVar = [
        Binding("enter", "train", "Train", key_display="enter", tooltip="Train the cohort"),
        Binding("c", "cut", "Cut", tooltip="Decide at the median, or at the network's own cut"),
        Binding("v", "view", "View", tooltip="Ranked or pooled confidence, or meta-d' against d'"),
        Binding("s", "save", "Save", tooltip="Keep this lesion as a run"),
        Binding("pageup", "scroll(-1)", "Up", show=False, tooltip="Scroll the plot up"),
        Binding("pagedown", "scroll(1)", "Down", show=False, tooltip="Scroll the plot down"),
    ]

    @dataclass
    class Answered(Message):
        answer: Answer

    def __init__(self) -> None:
        super().__init__()
        self._base = _bench_request(DEFAULT_PRESET)
        self._bench: Bench | None = None
        self._answer: Answer | None = None
        self._cut, self._plot, self._needs_run = "median", 0, False
        self._picker = LesionPicker(self._base.preset.recipe.sites)
        self._heading, self._state, self._figure = Static(classes="heading"), Static(), Figure()

    def body(self) -> ComposeResult:
        yield from (self._heading, self._picker, self._state, self._figure)

    def take(self, request: Request) -> None:
        """Put another cohort on the bench."""
        if request != self._base:
            self.on_unmount()
            self._base, self._answer = request, None
            self._picker.take(request.preset.recipe.sites)
            self._figure.show(self._draw)
            self.on_screen_resume()

    def on_screen_resume(self) -> None:
        name, preset, options = self._base.name, self._base.preset, self._base.options
        networks = counted(preset.networks, "network")
        name += f" ({self._base.variant})" * bool(self._base.variant)
        self._heading.update(
            plain(f"{name}, {options.scale} scale, {networks}, seed {options.seed}")
        )
        if not self._bench:
            self._look(self._base)

    def on_unmount(self) -> None:
        if self._bench:
            self._bench.close()
            self._bench = None

    @work(thread=True, exclusive=True)
    def _look(self, base: Request) -> None:
        with self.reporting():
            missing = estimate(base).to_train
            self.app.call_from_thread(self._warm_up, base, cost(base) if missing else None)

    def _warm_up(self, base: Request, training_cost: str | None) -> None:
        if base is not self._base or self._bench:
            return
        self._needs_run = training_cost is not None
        self.refresh_bindings()
        if training_cost:
            self._state.update(
                plain(f"\nPress Enter to train them first: {training_cost}.", "yellow")
            )
            return
        self._bench = Bench(base, lambda answer: self.post_message(self.Answered(answer)))
        self._ask("loading the cohort")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {"train": self._needs_run, "cut": bool(self._cutting)}.get(action, True)

    @property
    def _cutting(self) -> dict[str, str]:
        """Wagering networks have only their own cut."""
        return {"cut": self._cut} if self._base.preset.protocol == "lesion" else {}

    def _request(self) -> Request:
        return with_settings(self._base, lesions=[self._picker.condition], **self._cutting)

    def _ask(self, waiting: str = "working") -> None:
        if self._bench:
            self._bench.ask(self._request().preset.settings)
            self._say(waiting, "yellow")

    def _say(self, state: str, style: str) -> None:
        cut = f" --cut {self._cut}" * bool(self._cutting)
        line = plain(f"--lesion {self._picker.condition}{cut}  ", "cyan")
        self._state.update(line + plain(state, style))

    def on_lesion_picker_changed(self) -> None:
        self._ask()

    def on_bench_screen_answered(self, message: Answered) -> None:
        answer = message.answer
        if answer.error:
            self.on_unmount()
            self._needs_run = True
            self.refresh_bindings()
            self._say(f"{answer.error}. Enter runs it as a check, which mends the cache.", "red")
            return
        self._answer = answer
        estimate = f"first estimate, from {counted(answer.networks, 'network')}"
        self._say(*(("done", "green") if answer.final else (estimate, "yellow")))
        self._figure.show(self._draw)

    def _draw(self, height: int) -> RenderableType:
        if not (answer := self._answer):
            return ""
        # The lesion's name is on the line above, and can be too long for a column.
        tables = {
            name: [row | {"lesion": row.get("lesion") and "lesioned"} for row in rows]
            for name, rows in answer.tables.items()
        }
        views = {view.name: view for view in answer.views}
        shown, columns, plots = _LAYOUTS[self._base.preset.protocol]
        rows = [*tables[shown], *(row | {"lesion": "change"} for row in tables.get("changes", ()))]
        rows = [row | dict.fromkeys(_NO_ROOM) for row in rows]
        parts: list[RenderableType] = [table(rows, columns)]
        parts += [plain(note, "yellow") for note in [*answer.notes, *_doubts(tables)]]
        for name in plots if height > 37 else [plots[self._plot % len(plots)]]:
            room = height - 32 if height > 37 else height - 7
            parts += [Text(), plain(views[name].title, "bold"), draw(views[name], tables, room)]
        return Group(*parts)

    def action_cut(self) -> None:
        self._cut = "own" if self._cut == "median" else "median"
        self._ask()

    def action_view(self) -> None:
        self._plot += 1
        self._figure.scroll_home(animate=False)
        self._figure.show(self._draw)

    def action_scroll(self, by: int) -> None:
        self._figure.scroll_relative(y=by * self._figure.size.height, animate=False)

    def action_save(self) -> None:
        self.start(self._request())

    action_train = action_save
