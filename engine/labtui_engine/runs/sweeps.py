"""Sweeps: a request for each point of a grid of values."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from typing import Any

from labtui_engine.errors import InputError
from labtui_engine.runs.request import Request
from labtui_engine.spec.documents import listed
from labtui_engine.spec.overrides import format_value, parse_value

MOST_POINTS, MOST_NETWORKS = 200, 20_000


def parse_sweeps(sweeps: Iterable[str]) -> dict[str, list[Any]]:
    """`KEY=A,B,C`. A value that is itself a list goes in brackets."""
    grid: dict[str, list[Any]] = {}
    for sweep in sweeps:
        key, equals, text = (part.strip() for part in sweep.partition("="))
        if not equals or not all(map(str.strip, text.split(","))):
            raise InputError(f"{sweep!r} sweeps nothing; write KEY=A,B,C, as in channels=8,16,32")
        if key in grid:
            raise InputError(f"{key} is swept twice; give all its values at once")
        grid[key] = listed(parse_value(f"[{text}]" if text.startswith("[") else text))
    return grid


def expand(
    request: Callable[..., Request],
    sweep: Mapping[str, Sequence[Any]] | None,
    overrides: Mapping[str, Any] | None = None,
    **options: Any,
) -> list[Request]:
    """`request` takes overrides and options. Any key of the preset can be swept, and the seed."""
    if not sweep:
        return [request(overrides=overrides, **options)]
    grid = {key: _distinct(key, values) for key, values in sweep.items()}
    if (points := math.prod(map(len, grid.values()))) > MOST_POINTS:
        raise InputError(
            f"{points:,} points is past the limit of {MOST_POINTS}; sweep fewer values"
        )

    requests = []
    for values in product(*grid.values()):
        point = dict(zip(grid, values, strict=True))
        changes, seed = {**(overrides or {}), **point}, point.get("seed", options.get("seed", 0))
        if "seed" in point:
            del changes["seed"]
        try:
            requests.append(
                request(overrides=changes, **options | {"seed": seed})._replace(point=point)
            )
        except InputError as error:
            raise InputError(f"at {describe(point)}: {error}") from None
    _check(requests, overrides or {})
    return requests


def describe(point: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={format_value(value)}" for key, value in point.items())


def _distinct(key: str, values: Any) -> list[Any]:
    plain = (each.tolist() if hasattr(each, "tolist") else each for each in listed(values))
    if not (distinct := list({format_value(each): each for each in plain}.values())):
        raise InputError(f"{key} has no values to sweep; give some")
    return distinct


def _check(requests: list[Request], overrides: Mapping[str, Any]) -> None:
    swept = list(requests[0].point)
    for at, key in enumerate(swept):
        for other in [*swept[:at], *overrides]:
            short, long = sorted([key, other], key=len)
            if f".{long}".endswith(f".{short}") and not long.startswith("cohorts."):
                twice = "both set and swept" if other in overrides else "swept twice"
                raise InputError(f"{key} is {twice}; leave out one of the two")
    seen: dict[str, Request] = {}
    for request in requests:
        whole = f"{request.preset.model_dump()} {request.options.seed}"
        if (twin := seen.setdefault(whole, request)) is not request:
            raise InputError(
                f"{describe(twin.point)} and {describe(request.point)} come to the same; "
                "another option may be overriding the sweep"
            )
    if (total := sum(a.networks for r in requests for a in r.preset.arms())) > MOST_NETWORKS:
        raise InputError(
            f"{total:,} networks is past a sweep's limit of {MOST_NETWORKS:,}; use fewer"
        )
