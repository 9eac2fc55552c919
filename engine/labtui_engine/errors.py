"""The errors that front ends show as one line. Anything else is a bug and keeps its traceback."""

from collections.abc import Iterable
from concurrent.futures import BrokenExecutor
from difflib import get_close_matches


class LabError(Exception):
    """Something went wrong that the user can act on."""


class InputError(LabError, ValueError):
    """A setting, name or file is unusable. The message names the cause and the next step."""


class UnavailableError(InputError):
    """Something optional is not on this machine, so the claims that need it are not run."""


def unknown(kind: str, name: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is not one of `choices`, pointing to the nearest."""
    choices = list(choices)
    nearest = get_close_matches(name, choices, n=1, cutoff=0.5)
    listing = ", ".join(choices[:12]) + (", ..." if len(choices) > 12 else "")
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {listing}"
    return InputError(f"no {kind} {name!r}; {hint}")


def in_brief(error: Exception) -> str:
    if isinstance(error, BrokenExecutor):
        return "a worker was killed, perhaps for lack of memory"
    if isinstance(error, LabError):
        return str(error)
    return f"{type(error).__name__}: {error}".splitlines()[0]
