from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

from labtui.views.glyphs import to_ascii


class AsciiFilter(LineFilter):
    """Translates the screen on its way out, for terminals without Unicode."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            each if each.text.isascii() else Segment(_ascii(each.text), each.style)
            for each in segments
        ]


def _ascii(text: str) -> str:
    return "".join(c if c.isascii() else "?" * cell_len(c) for c in to_ascii(text))
