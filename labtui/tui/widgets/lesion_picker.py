"""A diagram of the network's sites, and the lesion that the arrow keys choose."""

from typing import ClassVar

from rich.text import Text
from textual.binding import Binding
from textual.message import Message
from textual.widget import Widget

from labtui_engine.spec.lesion import KINDS, SEVERITIES

_VERBS = {"gain": "multiply the output", "noise": "add noise", "ablate": "silence units"}
_ROWS = ("site", "kind", "severity")


class LesionPicker(Widget, can_focus=True):
    BINDINGS: ClassVar = [
        Binding("up", "row(-1)", show=False),
        Binding("down", "row(1)", "Row", key_display="↑↓", tooltip="Site, kind or severity"),
        Binding("left", "change(-1)", show=False),
        Binding("right", "change(1)", "Change", key_display="←→", tooltip="Change that row"),
        Binding("a", "keep", "Add", tooltip="Keep this lesion, and combine the next with it"),
        Binding("x", "clear", "Clear", tooltip="Drop the lesions that were kept"),
    ]

    class Changed(Message):
        pass

    def __init__(self, sites: tuple[str, ...]) -> None:
        super().__init__()
        self._sites, self._row = sites, 0
        self._chosen = {"site": 0, "kind": 0, "severity": len(SEVERITIES[KINDS[0]]) - 1}
        self._kept: dict[tuple[str, str], str] = {}

    @property
    def condition(self) -> str:
        """The kept lesions and the chosen one, as `--lesion` takes them."""
        lesions = self._kept | {(self._value("site"), self._value("kind")): self._value("severity")}
        return "+".join(f"{site}:{kind}={amount}" for (site, kind), amount in lesions.items())

    def take(self, sites: tuple[str, ...]) -> None:
        """Start over on a model with other sites."""
        if sites != self._sites:
            self._sites, self._chosen["site"] = sites, 0
            self._kept.clear()
            self.refresh()

    def _choices(self, row: str) -> tuple[str, ...]:
        if row == "severity":
            return SEVERITIES[self._value("kind")]
        return self._sites if row == "site" else KINDS

    def _value(self, row: str) -> str:
        return self._choices(row)[self._chosen[row]]

    def action_row(self, by: int) -> None:
        self._row = (self._row + by) % len(_ROWS)
        self.refresh()

    def action_change(self, by: int) -> None:
        row = _ROWS[self._row]
        if 0 <= self._chosen[row] + by < len(self._choices(row)):
            self._chosen[row] += by
            self._changed()

    def action_keep(self) -> None:
        self._kept[self._value("site"), self._value("kind")] = self._value("severity")
        self.refresh()

    def action_clear(self) -> None:
        self._kept.clear()
        self._changed()

    def _changed(self) -> None:
        self.refresh()
        self.post_message(self.Changed())

    def render(self) -> Text:
        top, middle, bottom = Text(" " * 15), self._caption("site") + Text("in ─"), Text(" " * 15)
        for site in self._sites:
            chosen, kept = site == self._value("site"), any(site == at for at, _ in self._kept)
            rule, corners, wall = ("═", "╔╗╚╝", "║") if chosen else ("─", "┌┐└┘", "│")
            style = "bold cyan" if chosen else "magenta" if kept else ""
            name = f"[{site}]" if chosen else f" {site} "
            base = ("×" * kept).center(len(name), rule)
            top.append(f"{corners[0]}{rule * len(name)}{corners[1]} ", style)
            middle.append(f"{wall}{name}{wall}", style).append("─")
            bottom.append(f"{corners[2]}{base}{corners[3]} ", style)
        lines = [
            top,
            middle + Text(" answer"),
            bottom,
            self._options("kind"),
            self._options("severity"),
        ]
        lines[3].append(f"  {_VERBS[self._value('kind')]}", "dim")
        return Text("\n", no_wrap=True).join(lines)

    def _caption(self, row: str) -> Text:
        here = row == _ROWS[self._row]
        return Text.assemble((f"{'>' if here else ' '} {row:<9}", "bold" if here else ""))

    def _options(self, row: str) -> Text:
        line = self._caption(row)
        for choice in self._choices(row):
            chosen = choice == self._value(row)
            line.append(f"[{choice}]" if chosen else f" {choice} ", "bold cyan" if chosen else "")
        return line
