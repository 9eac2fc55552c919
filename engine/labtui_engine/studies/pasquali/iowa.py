"""Choosing decks and wagering on them, at low and at high awareness (Fig. 3)."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from labtui_engine.arrays import Array
from labtui_engine.measures.statistics import Estimate, mean
from labtui_engine.probing.wagers import AWARENESS, Wagerer, Wagers
from labtui_engine.results import Chart, Row, TableView, View
from labtui_engine.spec.pasquali import IowaSettings
from labtui_engine.spec.wagering import IowaRecipe
from labtui_engine.stimuli.decks import is_good
from labtui_engine.studies.pasquali import scores
from labtui_engine.studies.protocol import Findings, Lab

CURVES = {"deck": "good decks", "low": "wagers, low", "high": "wagers, high"}
_BLOCKS = (0.05, 0.15, 0.3, 0.5, 0.75, 1)  # of the training, as read from the figure
_LABELS = ["test", "source"]
IowaLab = Lab[IowaSettings, IowaRecipe]


def study(lab: IowaLab) -> Findings:
    cohorts, tables, played, blocks = [*lab.others, lab], {}, [], []
    quantities: dict[str, Estimate] = {}
    paper = np.array([getattr(lab.settings.paper, name) for name in CURVES]).T
    for cohort in cohorts:
        histories = cohort.test(_history)
        played += [_trials(cohort, at, history) for at, history in enumerate(histories)]
        scored = _scored(cohort, np.array(histories))
        quantities |= lab.named(cohort, _quantities(scored))
        blocks += _spans(cohort, cohort.name, _means(scored, _BLOCKS))
        edges = tuple(np.linspace(0, 1, 21))
        points = _spans(cohort, cohort.name, _means(scored, edges), edges)
        tables[f"{cohort.name}_curves"] = _curves(points + _spans(cohort, "paper", paper[None]))

    trials = scores.labelled(pd.concat(played), _LABELS)
    networks = scores.by_network(trials, _LABELS)
    blocks += _spans(lab, "paper", paper[None])
    return Findings(
        tables={
            "blocks": pd.DataFrame(blocks).sort_values("epoch", kind="stable"),
            "summary": scores.summary(networks, _LABELS),
            "confidence": scores.wager_histogram(trials, _LABELS),
            "networks": networks,
            **tables,
        },
        views=_views(cohorts),
        quantities=quantities,
        notes=["A choice is correct if its deck is a good one, whether or not its card wins."],
        trials=trials,
    )


def _history(network: Wagerer) -> Array:
    """On each trial: the deck, whether it won, and whether each of the two wagers was high."""
    return np.vstack([network.state[name] for name in ("decks", "won", "high")])


def _trials(lab: IowaLab, network: int, history: Array) -> pd.DataFrame:
    deck, won, *wagers = history
    good = is_good(lab.recipe.stimuli, deck)
    return pd.concat(
        Wagers(np.ones_like(good), good, is_high)
        .trials(network, f"{level}_awareness")
        .assign(source=lab.name, trial=np.arange(len(deck), dtype=np.int32), deck=deck, won=won)
        for level, is_high in zip(AWARENESS, wagers, strict=True)
    )


def _scored(lab: IowaLab, histories: Array) -> Array:
    """0 or 100, with the axes (network, curve, trial)."""
    good, is_high = is_good(lab.recipe.stimuli, histories[:, :1]), histories[:, 2:] == 1
    wagers = is_high if lab.settings.wager_score == "high" else is_high == good
    return np.where(np.concatenate([good, wagers], axis=1), 100.0, 0.0)


def _means(scored: Array, edges: Sequence[float]) -> Array:
    """With the axes (network, span, curve)."""
    cuts = [round(edge * scored.shape[-1]) for edge in edges]
    return np.stack([scored[..., start:stop].mean(-1) for start, stop in pairwise(cuts)], axis=1)


def _quantities(scored: Array) -> dict[str, Estimate]:
    late, (deck, *wagers) = (_means(scored, (start, 1))[:, 0].T for start in (0.75, 0.15))
    return {f"late.{name}": mean(each) for name, each in zip(CURVES, late, strict=True)} | {
        f"lag.{level}": mean(deck - each) for level, each in zip(AWARENESS, wagers, strict=True)
    }


def _spans(lab: IowaLab, source: str, means: Array, edges: Sequence[float] = _BLOCKS) -> list[Row]:
    epochs, rows = [round(edge * lab.recipe.training.epochs) for edge in edges], []
    for (start, stop), values in zip(pairwise(epochs), means.transpose(1, 2, 0), strict=True):
        row: Row = {"epochs": f"{start + 1}-{stop}", "epoch": (start + stop) / 2, "source": source}
        for name, each in zip(CURVES, values, strict=True):
            row |= mean(each).columns(f"{name}_score")
        rows.append(row)
    return rows


def _curves(spans: list[Row]) -> pd.DataFrame:
    return pd.DataFrame(
        {"source": row["source"], "curve": words, "epoch": row["epoch"]}
        | {f"percent{end}": row[f"{name}_score{end}"] for end in ("", "_low", "_high")}
        for name, words in CURVES.items()
        for row in spans
    )


def _views(cohorts: list[IowaLab]) -> list[View]:
    scored = ", ".join(f"{c.settings.wager_score} wagers for {c.name}" for c in cohorts)
    return [
        TableView(
            name="Blocks",
            title="Good decks, and the wager score at low and high awareness, in percent",
            note=f"The paper's are read from its figure, to about 2. The scores are {scored}.",
            table="blocks",
            columns=["epochs", "source", *(f"{name}_score" for name in CURVES)],
            digits=1,
        ),
        *(
            Chart(
                kind="line",
                name=each.name.title(),
                title=f"Learning curves: {each.name}, beside the paper",
                table=f"{each.name}_curves",
                x="epoch",
                y="percent",
                series=["source", "curve"],
            )
            for each in cohorts
        ),
        scores.rates_view(*_LABELS),
        scores.cells_view(*_LABELS).model_copy(update={"detail": True}),
        scores.histogram_view(*_LABELS, detail=True),
    ]
