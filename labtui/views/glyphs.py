"""ASCII for the characters that labtui draws with, applied where text leaves the program."""

from typing import TextIO

_TABLE = str.maketrans(
    {chr(code): "+" for code in range(0x2500, 0x2580)}
    | {chr(code): "#" for code in range(0x2580, 0x25A0)}
    | {chr(code): "." for code in range(0x2801, 0x2900)}
    | dict.fromkeys("─━═╌╴╶╸╺▔▁▀▄", "-")
    | dict.fromkeys("│┃║╎▏▎▍▕", "|")
    | dict.fromkeys("▶►▸→❯", ">")  # noqa: RUF001
    | dict.fromkeys("◀◄◂←", "<")
    | dict.fromkeys("▲↑", "^")
    | dict.fromkeys("▼↓", "v")
    | {"░": ":", "·": ".", "…": "~", "●": "o", "×": "x", "■": "#", "◆": "*", "—": "-"}
    | {"🔎": "> ", "⏎": "<"}
)


def to_ascii(text: str) -> str:
    """Keeps each line's width, so that tables stay aligned."""
    return text.replace(" ± ", "+/-").translate(_TABLE)


def needs_ascii(stream: TextIO) -> bool:
    return not stream.encoding.lower().startswith("utf")
