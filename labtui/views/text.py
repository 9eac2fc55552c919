"""How names and numbers are written."""

import re
from typing import Any

from rich.text import Text

from labtui_engine.labels import label

STATE_STYLES = {
    "replicated": "green",
    "not replicated": "red",
    "inconclusive": "yellow",
    "not run": "dim",
    "finished": "green",
    "starting": "cyan",
    "running": "cyan",
    "stopped": "yellow",
    "failed": "red",
    "lost": "red",
}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(value: object, style: str = "") -> Text:
    """Text that is neither markup nor a command to the terminal, whoever wrote it."""
    return Text(_CONTROL.sub("?", str(value)), style)


def state(word: str) -> Text:
    return plain(word, STATE_STYLES.get(word, ""))


def quantity(name: str) -> str:
    """What a claim checks, in words."""
    kept = ("d_prime", "meta_d", "m_ratio", "roc_area", "opt_out", "r2", "pc1", "pc2", "pc1_size")
    name = name.replace("type_2_d_prime", "type-2 d'")
    return " ".join(label(p) if p in kept else p.replace("_", " ") for p in name.split("."))


def number(value: float | None, digits: int = 2) -> str:
    return "-" if value is None else f"{value:z.{digits}f}"


def with_interval(
    value: float | None, low: float | None, high: float | None, digits: int = 2
) -> str:
    shown = number(value, digits)
    if value is None or low is None or high is None or low == high:
        return shown
    if abs((high - value) - (value - low)) < 1e-6:
        return f"{shown} ± {number(high - value, digits)}"
    return f"{shown} [{number(low, digits)}, {number(high, digits)}]"


def cell(row: dict[str, Any], column: str, digits: int = 2) -> str:
    value = row.get(column)
    if value is None:
        return {"lesion": "intact", "kind": "intact", "variant": "as published"}.get(column, "-")
    if isinstance(value, bool):
        return "yes" if value else "no"
    if column == "n_flagged":
        return f"{value:.0f}/{row['n']:.0f}" if row["n"] else "-"
    if column in ("contrast", "distractor", "noise") and isinstance(value, float):
        return f"{value:.3g}"
    if column in ("p", "p_anova"):
        return f"{value:.3f}" if value >= 0.001 else "<0.001"
    if column == "quantity":
        return quantity(str(value))
    if column == "test":
        return str(value).replace("_", " ")
    if column == "measure":
        return label(value)
    if isinstance(value, float):
        if f"{column}_low" not in row and round(value, digits) != value == float(f"{value:.3g}"):
            return f"{value:g}"  # a setting, such as a learning rate, which rounding would hide
        return with_interval(value, row.get(f"{column}_low"), row.get(f"{column}_high"), digits)
    return ", ".join(value) if isinstance(value, list) else str(value)


def duration(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def bar(share: float, width: int) -> str:
    """Anything above zero shows."""
    eighths = max(round(share * width * 8), share > 0)
    return ("█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip()).ljust(width)
