"""Grey images in text, two rows of pixels to a line."""

from rich.columns import Columns
from rich.text import Text

from labtui.views.text import plain

_RAMP = " .:-=+*#%@"


def gallery(pictures: dict[str, list[str]], colour: bool) -> Columns:
    drawn = [plain(f"{caption}\n") + _picture(rows, colour) for caption, rows in pictures.items()]
    return Columns(drawn, padding=(1, 3))


def _picture(rows: list[str], colour: bool) -> Text:
    pixels = [bytes.fromhex(row) for row in rows]
    lines = []
    for upper, lower in zip(pixels[::2], pixels[1::2], strict=False):
        line = Text()
        for top, bottom in zip(upper, lower, strict=True):
            if colour:
                line.append("▀", f"#{f'{top:02x}' * 3} on #{f'{bottom:02x}' * 3}")
            else:
                line.append(_RAMP[(top + bottom) * len(_RAMP) // 512])
        lines.append(line)
    return Text("\n").join(lines)
