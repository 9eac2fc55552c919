"""One preset for several architectures.

Any value may be a table by architecture, and a claim may list the `architectures` that it is
about. In a claim's id, {network} stands for cnn, resnet or vgg.
"""

from collections.abc import Mapping
from typing import Any, get_args

from labtui_engine.errors import unknown
from labtui_engine.spec.documents import flattened, listed, merged, nested
from labtui_engine.spec.patterns import Architecture

ARCHITECTURES: tuple[str, ...] = get_args(Architecture)
KEY = "recipe.model.architecture"


def choice(values: Mapping[str, Any]) -> dict[str, Any]:
    """Of some overrides, the one that chooses the architecture, if any."""
    named = [value for key, value in values.items() if f".{KEY}".endswith(f".{key}")]
    return {KEY: named[-1]} if named else {}


def for_architecture(document: dict[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    if (default := flattened(document).get(KEY)) is None:
        return document
    name = choice(overrides).get(KEY, default)
    if name not in ARCHITECTURES:
        raise unknown("architecture", str(name), ARCHITECTURES)
    return merged(_chosen(document, name), nested(KEY, name))


def _chosen(value: Any, name: str) -> Any:
    if isinstance(value, list):
        about = (each for each in value if name in _architectures(each))
        return [_chosen(each, name) for each in about]
    if not isinstance(value, dict):
        return value
    if value and value.keys() <= set(ARCHITECTURES):
        return _chosen(value.get(name), name)
    table = {key: _chosen(each, name) for key, each in value.items() if key != "architectures"}
    if isinstance(table.get("id"), str):
        table["id"] = table["id"].replace("{network}", name.rstrip("0123456789"))
    return {key: each for key, each in table.items() if each is not None}


def _architectures(item: Any) -> list[Any]:
    named = item.get("architectures", ARCHITECTURES) if isinstance(item, dict) else ARCHITECTURES
    names = listed(named)
    for name in names:
        if name not in ARCHITECTURES:
            raise unknown("architecture", str(name), ARCHITECTURES)
    return names
