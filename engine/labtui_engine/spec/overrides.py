"""`--set KEY=VALUE`: dotted keys, and values as a person types them."""

import json
import tomllib
from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any

from labtui_engine.errors import InputError, unknown
from labtui_engine.spec.base import fields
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
        if key.split(".")[0] in ("networks", "recipe", "settings")
    }


def apply_overrides(document: dict[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    keys = editable(document)
    for key, value in overrides.items():
        full_key = _complete(key, keys)
        if isinstance(flattened(document).get(full_key), list | tuple):
            value = value if isinstance(value, list | tuple) else [value]
        nested = reduce(lambda inner, part: {part: inner}, reversed(full_key.split(".")), value)
        document = merged(document, nested)
    return document


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: merged(base[key], value)
        if isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in changes.items()
    }


def flattened(document: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in document.items():
        name = prefix + key
        flat |= flattened(value, f"{name}.") if isinstance(value, dict) else {name: value}
    return flat


def _complete(key: str, keys: Iterable[str]) -> str:
    """The one key that ends in `key`."""
    matches = [each for each in keys if f".{each}".endswith(f".{key}")]
    if len(matches) > 1:
        raise InputError(f"{key!r} could be {' or '.join(matches)}; say which")
    if not matches:
        depth = key.count(".") + 1
        raise unknown("key", key, dict.fromkeys(".".join(k.split(".")[-depth:]) for k in keys))
    return matches[0]
