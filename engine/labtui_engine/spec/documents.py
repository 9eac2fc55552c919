"""Presets as nested dictionaries, before they are validated."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: merged(base[key], value)
        if isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in changes.items()
    }


def listed(value: Any) -> list[Any]:
    """Several values, or one in their place."""
    is_several = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
    return list(value) if is_several else [value]


def flattened(document: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in document.items():
        name = prefix + key
        flat |= flattened(value, f"{name}.") if isinstance(value, dict) else {name: value}
    return flat


def nested(key: str, value: Any) -> dict[str, Any]:
    """The document that holds only `value`, at a dotted key."""
    *outer, last = key.split(".")
    return reduce(lambda inner, part: {part: inner}, reversed(outer), {last: value})
