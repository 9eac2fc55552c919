"""`--set KEY=VALUE`: dotted keys, and values as a person types them."""

import json
import tomllib
from collections.abc import Iterable, Mapping
from typing import Any

from labtui_engine.errors import InputError, unknown
from labtui_engine.spec.base import fields
from labtui_engine.spec.documents import flattened, listed, merged, nested
from labtui_engine.spec.preset import schema


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    overrides = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"{assignment!r} sets nothing; write KEY=VALUE, as in epochs=10")
        overrides[key.strip()] = parse_value(value)
    return overrides


def parse_value(text: str) -> Any:
    """A TOML value; failing that, a list separated by commas, or a bare word."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return [parse_value(part) for part in text.split(",")] if "," in text else text.strip()


def format_value(value: Any) -> str:
    """The shortest text that `parse_value` reads back."""
    if isinstance(value, list | tuple):
        return ",".join(map(format_value, value))
    return value if isinstance(value, str) else json.dumps(value)


def editable(document: dict[str, Any]) -> dict[str, str]:
    """The keys that an override may name, with their descriptions."""
    return {
        key: description
        for key, description in fields(schema(document)).items()
        if key.split(".")[0] in ("networks", "recipe", "settings") and ".own." not in key
    }


def apply_overrides(document: dict[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    keys = editable(document)
    for key, value in overrides.items():
        is_cohorts = key.startswith("cohorts.") and is_key(key, document)
        full_key = key if is_cohorts else _complete(key, keys)
        if isinstance(flattened(document).get(full_key), list | tuple):
            value = listed(value)
        document = merged(document, nested(full_key, value))
        if notes := _pinned(document, full_key, overrides):
            document["notes"] = [*document.get("notes", ()), *notes]
    return document


def _pinned(document: dict[str, Any], key: str, overrides: Mapping[str, Any]) -> list[str]:
    """A note for each further cohort that a change to the first does not reach."""
    flat, cohorts = flattened(document), document.get("cohorts")
    return [
        f"The cohort {name} keeps its own {key.rpartition('.')[2]}; {own} changes that."
        for name in (cohorts if isinstance(cohorts, dict) else ())
        if (own := f"cohorts.{name}.{key}") in flat and own not in overrides
    ]


def is_key(key: str, document: dict[str, Any]) -> bool:
    if key.startswith("cohorts."):
        return key.split(".")[1] in document.get("cohorts", {})
    return bool(_ending_in(key, editable(document)))


def _ending_in(key: str, keys: Iterable[str]) -> list[str]:
    return [each for each in keys if f".{each}".endswith(f".{key}")]


def _complete(key: str, keys: Iterable[str]) -> str:
    """The one key that ends in `key`."""
    matches = _ending_in(key, keys)
    meant = matches or _ending_in(key.rpartition(".")[2], keys)
    if len(meant) > 1:
        when = {"recipe": " (in training)", "settings": " (at test)"}
        choices = " or ".join(each + when.get(each.split(".")[0], "") for each in meant)
        raise InputError(f"{key!r} could be {choices}; say which")
    if not matches:
        depth = key.count(".") + 1
        raise unknown("key", key, dict.fromkeys(".".join(k.split(".")[-depth:]) for k in keys))
    return matches[0]
