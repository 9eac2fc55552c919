"""Which codes are S1 and S2. Where that takes a guess, the user is asked."""

import shlex
from collections.abc import Sequence

import numpy as np

from labtui_engine.arrays import Array
from labtui_engine.errors import InputError
from labtui_engine.reading.options import ReadOptions
from labtui_engine.reading.rows import Rows
from labtui_engine.reading.values import Column, listing

_WRONG = ("0", "false", "falsch", "faux", "no", "n", "wrong", "incorrect", "err", "error")
_RIGHT = ("1", "true", "wahr", "vrai", "yes", "y", "right", "correct", "cor", "corr")


def read_codes(
    columns: dict[str, Column], rows: Rows, options: ReadOptions
) -> tuple[Array, Array, dict[str, str]]:
    """Each row's stimulus and decision, 0 for S1 and 1 for S2, and how they were read."""
    shown = columns["stimulus"]
    classes = shown.codes(rows.kept)
    codes = options.stimulus_codes or classes
    if len(codes) != 2:
        advice = "check the column and the filters"
        if len(codes) > 2:
            advice = f"keep two with {_option('stimulus', codes[:2])}, or mark others --missing"
        raise InputError(
            f"meta-d' needs two stimulus classes, and {shown.name} has {len(codes)} "
            f"({listing(codes)}); {advice}"
        )
    stimulus = _coded(shown, codes, rows, "stimulus")
    facts = {"stimulus": f"{shown.name}: S1 is {codes[0]}, S2 is {codes[1]}"}
    accuracy = np.full(len(stimulus), -1)
    if "accuracy" in columns:
        accuracy = _accuracy(columns["accuracy"], options)

    if "response" not in columns:
        judged = columns["accuracy"]
        if options.accuracy_codes:
            _coded(judged, options.accuracy_codes, rows, "accuracy")
        elif (accuracy[rows.kept] < 0).any():
            raise InputError(
                f"{judged.name} holds {listing(judged.codes(rows.kept))}; "
                "say what they mean with --accuracy-codes WRONG,RIGHT"
            )
        right = listing(judged.codes(rows.kept & (accuracy == 1)))
        facts["response"] = f"from the stimulus and {judged.name}, where {right} is right"
        return stimulus, np.where(accuracy == 1, stimulus, 1 - stimulus), facts

    answered = columns["response"]
    if not options.response_codes:
        _check_answers(answered, classes, codes, stimulus, accuracy, rows.kept)
    answers = options.response_codes or codes
    decision = _coded(answered, answers, rows, "response")
    facts["response"] = f"{answered.name}: S1 is {answers[0]}, S2 is {answers[1]}"
    if "accuracy" in columns:
        judged_rows = rows.kept & (accuracy >= 0)
        denied = judged_rows & ((decision == stimulus) != accuracy)
        if not options.response_codes:
            _check_accuracy(columns, answers, denied, judged_rows)
        if denied.any():
            facts["response"] += (
                f"; {columns['accuracy'].name} disagrees on {denied.sum():,} trials"
            )
    return stimulus, decision, facts


def _check_accuracy(
    columns: dict[str, Column], answers: Sequence[str], denied: Array, judged: Array
) -> None:
    """Stop if most of a subject's answers contradict their accuracy, as swapped keys do."""
    subject, accuracy = columns["subject"], columns["accuracy"].name
    swapped = np.bincount(subject.at, denied) > np.bincount(subject.at, judged) / 2
    if swapped.any():
        raise InputError(
            f"{accuracy} contradicts {columns['response'].name} for subject "
            f"{listing(list(subject.texts[swapped]))}; trust the accuracy with --accuracy "
            f"{shlex.quote(accuracy)}, or the answers with {_option('response', answers)}"
        )


def _coded(column: Column, codes: Sequence[str], rows: Rows, role: str) -> Array:
    index = column.index_in(codes)
    absent = [code for place, code in enumerate(codes) if not (index == place).any()]
    # An observer may give one answer only, but then no third code is left over.
    if absent and (role == "stimulus" or (index[rows.kept] < 0).any()):
        raise InputError(
            f"{column.name} never holds {absent[0]!r}; "
            f"choose two for --{role}-codes from {listing(column.codes(rows.kept))}"
        )
    rows.drop(index < 0, f"with another {role}")
    return index


def _check_answers(
    answered: Column,
    classes: Sequence[str],
    codes: Sequence[str],
    stimulus: Array,
    accuracy: Array,
    kept: Array,
) -> None:
    """Stop unless the answers are in the stimuli's own codes."""
    if answered.holds(classes)[kept].all():
        return
    answers = answered.codes(kept)
    problem = f"the stimulus is {listing(codes)} but {answered.name} is {listing(answers)}"
    if len(answers) != 2:
        raise InputError(f"{problem}; give --response-codes S1,S2, or mark others --missing")
    advice = f"add {_option('response', answers)} or {_option('response', answers[::-1])}"
    for pairing in (answers, answers[::-1]):
        agrees = kept & ((answered.index_in(pairing) == stimulus) == accuracy)
        if agrees.sum() > 0.95 * (kept & (accuracy >= 0)).sum():
            advice = f"add {_option('response', pairing)}, which the accuracy column bears out"
    raise InputError(f"{problem}, so either answer could mean S1; {advice}")


def _accuracy(column: Column, options: ReadOptions) -> Array:
    """1 where right, 0 where wrong, and -1 where the code is not known."""
    if options.accuracy_codes:
        return column.index_in(options.accuracy_codes)
    return np.select([column.holds(_WRONG), column.holds(_RIGHT)], [0, 1], -1)


def _option(role: str, codes: Sequence[str]) -> str:
    return f"--{role}-codes {shlex.quote(','.join(codes))}"
