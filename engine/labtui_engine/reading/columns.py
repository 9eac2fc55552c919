"""Which column of a file is which."""

import re
from collections.abc import Sequence

from labtui_engine.errors import InputError, unknown
from labtui_engine.reading.options import ReadOptions

# The Confidence Database's name comes first, and wins over the others.
NAMES = {
    "subject": ("subjidx", "subject", "subj", "sub", "subjectid", "subjid", "subid", "subjectnr",
                "participant", "participantid", "observer"),
    "stimulus": ("stimulus", "stimuli", "stim"),
    "response": ("response", "responses", "resp", "decision", "choice"),
    "accuracy": ("accuracy", "acc", "correct"),
    "confidence": ("confidence", "conf", "rating"),
}  # fmt: skip
_CLUES = {
    "stimulus": "stim|target|side",
    "response": "resp|choice|key|acc|cor",
    "confidence": "conf|rating|sure",
}


def simplified(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def recognised(options: ReadOptions, row: Sequence[str]) -> int:
    known = {name for names in NAMES.values() for name in names}
    known |= {simplified(given) for role in NAMES if (given := getattr(options, role))}
    return len(known & set(map(simplified, row)))


def find(header: Sequence[str], name: str) -> int:
    """The place of a column that the user named, in any letter case."""
    places = [at for at, each in enumerate(header) if each == name] or [
        at for at, each in enumerate(header) if each and simplified(each) == simplified(name)
    ]
    if not places:
        raise unknown("column", name, filter(None, header))
    if len(places) > 1:
        raise InputError(f"{len(places)} columns are named {name!r}; rename all but one")
    return places[0]


def assign_roles(header: Sequence[str], options: ReadOptions) -> dict[str, int]:
    """The place of each role that the file has a column for."""
    roles = {}
    for role, names in NAMES.items():
        present = list(dict.fromkeys(each for each in header if simplified(each) in names))
        present = [each for each in present if simplified(each) == names[0]] or present
        if given := getattr(options, role):
            roles[role] = find(header, given)
        elif len(present) == 1:
            roles[role] = find(header, present[0])
        elif present and role != "accuracy":
            raise InputError(f"the {role} could be {' or '.join(present)}; choose with --{role}")
    if options.accuracy and not options.response:
        roles.pop("response", None)

    for role, clues in _CLUES.items():
        if role not in roles and not (role == "response" and "accuracy" in roles):
            likely = [each for each in header if re.search(clues, each, re.IGNORECASE)]
            listing = ", ".join(each[:30] for each in (likely or header)[:8])
            also = " or --accuracy" * (role == "response")
            raise InputError(f"no {role} column; name it with --{role}{also} (there is {listing})")
    return roles
