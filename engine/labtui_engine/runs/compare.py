"""Two runs side by side, as a result of its own."""

from labtui_engine.results import Result, Row, TableView, View
from labtui_engine.runs import recorded
from labtui_engine.runs.folder import Run
from labtui_engine.runs.sweeps import describe

_MEASURES = ("d_prime", "meta_d", "m_ratio")
_LABELS = ("contrast", "test", "source")
_ENDS = ("", "_low", "_high")


def compare(first: Run, second: Run) -> Result:
    runs = {"A": first, "B": second}
    settings = {side: _settings(run) for side, run in runs.items()}
    # A file of human trials has no recipe, which is no news.
    shared = [key for key in settings["A"] if key in settings["B"]]
    keys = dict.fromkeys([*settings["A"], *settings["B"]])
    alike = bool(first.result.n_networks) == bool(second.result.n_networks)
    verdicts = {
        side: {c.id: c.verdict for c in run.result.listed_claims} for side, run in runs.items()
    }
    tables = {
        "settings": [
            {"setting": key} | {side: settings[side].get(key) for side in runs}
            for key in (keys if alike else shared)
            if settings["A"].get(key) != settings["B"].get(key)
        ],
        "measures": _measures(runs),
        "quantities": _quantities(runs),
        "claims": [
            {"claim": claim} | {side: verdicts[side].get(claim) for side in runs}
            for claim in verdicts["A"] | verdicts["B"]
        ],
    }
    views: list[View] = [
        TableView(name=name.title(), title=title, table=name, columns=columns)
        for name, title, columns in [
            ("settings", "Settings that differ", ["setting", *runs]),
            ("measures", "Sensitivity", ["condition", "side", *_MEASURES, "n_flagged"]),
            ("quantities", "What the claims rest on", ["claim", "quantity", *runs]),
            ("claims", "Verdicts", ["claim", *runs]),
        ]
        if tables[name]
    ]
    return Result(
        title="Comparison",
        data=f"A is {first.id} ({first.about.preset}), B is {second.id} ({second.about.preset})",
        seed=first.about.seed,
        notes=[] if tables["settings"] else ["No setting differs."],
        tables=tables,
        views=views,
    )


def _settings(run: Run) -> dict[str, str]:
    head = run.result.model_dump(include={"preset", "scale", "data", "seed", "device"})
    return recorded.as_text([{"command": run.about.command} | head]) | recorded.settings(run)


def _quantities(runs: dict[str, Run]) -> list[Row]:
    rows: dict[str, Row] = {}
    for side, run in runs.items():
        for claim in run.result.claims if not run.parts else ():
            for check in claim.checks:
                names = {"claim": claim.id, "quantity": check.quantity}
                row = rows.setdefault(f"{claim.id} {check.quantity}", names)
                values = (check.observed, *(check.interval or (None, None)))
                row |= {side + end: value for end, value in zip(_ENDS, values, strict=True)}
    blank = dict.fromkeys(["claim", "quantity", *(side + end for side in runs for end in _ENDS)])
    return [blank | row for row in rows.values()]


def _measures(runs: dict[str, Run]) -> list[Row]:
    """The headline rows of both, with those of one condition together."""
    conditions: dict[str, list[Row]] = {}
    for side, run in runs.items():
        tables, swept = run.result.tables, list(run.parts[0].about.point) if run.parts else []
        rows = tables.get("overall") or tables.get("sweep") or tables.get("summary", [])
        rows = [row for row in rows if "m_ratio" in row]
        varied = [key for key in _LABELS if len({row.get(key) for row in rows}) > 1]
        for row in rows:
            name = row.get("condition") or row.get("lesion") or "intact"
            labels = {key: row[key] for key in [*swept, *varied] if row[key] is not None}
            name = f"{name}, {describe(labels)}" if labels else name
            kept = {f"{m}{end}": row.get(f"{m}{end}") for m in _MEASURES for end in _ENDS}
            conditions.setdefault(name, []).append(
                {"condition": name, "side": side, "run": run.id, **kept}
                | {"n": row["n"], "n_flagged": row["n_flagged"]}
            )
    return [row for rows in conditions.values() for row in rows]
