"""How names and numbers are written."""

import re
from typing import Any

from rich.text import Text

LABELS = {
    "d_prime": "d'",
    "meta_d": "meta-d'",
    "m_ratio": "M-ratio",
    "n_flagged": "flagged",
    "n_trials": "trials",
    "roc_area": "ROC area",
    "accuracy_own_cut": "accuracy",
    "d_prime_own_cut": "d' own cut",
    "criterion": "c",
    "m_diff": "M-diff",
    "confidence_gap": "gap",
    "false_alarm_rate": "type-2 false alarms",
    "hit_rate": "type-2 hits",
}
_FORMS = {"s1": '{} "S1"', "s2": '{} "S2"', "ratio": "over ideal", "diff": "less ideal"}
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


def label(column: str) -> str:
    stem, _, form = column.rpartition("_")
    if column not in LABELS and form in _FORMS:
        return _FORMS[form].format(label(stem))
    return LABELS.get(column, column)


def number(value: float | None, digits: int = 2) -> str:
    return "-" if value is None else f"{value:z.{digits}f}"


def with_interval(value: float | None, low: float | None, high: float | None) -> str:
    if value is None or low is None or high is None:
        return number(value)
    if abs((high - value) - (value - low)) < 1e-6:
        return f"{number(value)} ± {number(high - value)}"
    return f"{number(value)} [{number(low)}, {number(high)}]"


def cell(row: dict[str, Any], column: str) -> str:
    value = row.get(column)
    if value is None:
        return "intact" if column in ("lesion", "kind") else "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if column == "n_flagged":
        return f"{value}/{row['n']}"
    if column == "contrast" and isinstance(value, float):
        return f"{value:.3g}"
    if column == "p":
        return f"{value:.3f}" if value >= 0.001 else "<0.001"
    if column == "measure":
        return label(value)
    if isinstance(value, float):
        return with_interval(value, row.get(f"{column}_low"), row.get(f"{column}_high"))
    return ", ".join(value) if isinstance(value, list) else str(value)


def duration(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
