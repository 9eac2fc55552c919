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
    "opt_out": "opt-outs",
    "on_correct": "correct",
    "on_error": "errors",
    "confidence_logit": "confidence logit",
    "false_alarms": "false alarms",
    "s1_contrast": "contrast of S1",
    "s2_contrast": "contrast of S2",
    "pc1": "PC1",
    "pc2": "PC2",
    "pc1_size": "size of PC1",
    "r2": "R2",
    "p_anova": "p of F",
    "type_2_d_prime": "type-2 d'",
    "high_correct": "high, right",
    "high_wrong": "high, wrong",
    "low_correct": "low, right",
    "low_wrong": "low, wrong",
    "correct_rejections": "correct rejections",
    "deck_score": "good decks",
    "low_score": "low awareness",
    "high_score": "high awareness",
    "bias_index": "bias index",
}
_FORMS = {"s1": '{} "S1"', "s2": '{} "S2"', "ratio": "over ideal", "diff": "less ideal"}
_FORMS |= {"expected": "{} expected", "r2": "R2 for {}"}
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
    if column not in LABELS and stem and form in _FORMS:
        return _FORMS[form].format(label(stem))
    return LABELS.get(column, column)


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
        return "intact" if column in ("lesion", "kind") else "-"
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
        return with_interval(value, row.get(f"{column}_low"), row.get(f"{column}_high"), digits)
    return ", ".join(value) if isinstance(value, list) else str(value)


def duration(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
