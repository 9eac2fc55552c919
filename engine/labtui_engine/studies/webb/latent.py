"""The shape of two classes in a latent space, and why it matters (Fig. 4b, S4, S5)."""

import numpy as np
import pandas as pd

from labtui_engine.measures.groups import means
from labtui_engine.measures.ideal import Gaussians
from labtui_engine.measures.statistics import exact, independent_difference, mean
from labtui_engine.probing.observer import Observer
from labtui_engine.probing.recording import record
from labtui_engine.results import Chart, HeatMap, Row, TableView, View
from labtui_engine.spec.webb import LatentSettings
from labtui_engine.stimuli.display import Display
from labtui_engine.studies.protocol import Findings, Lab

MEASURES = ["ratio", "angle"]
_RATIOS, _ANGLES = (1.0, 1.5, 2.0, 2.5, 3.0, 4.0), (0, 30, 60, 90, 120, 150, 180)


def study(lab: Lab[LatentSettings]) -> Findings:
    tables, quantities = [], {}
    for cohort in [lab, *lab.others]:
        shapes, points = zip(*cohort.test(_test), strict=True)
        tables.append(pd.DataFrame(shapes).assign(cohort=cohort.name))
        found = {name: mean(tables[-1][name]) for name in MEASURES}
        if cohort is lab:
            quantities, latents = found, points[0]
        else:
            found["change.angle"] = independent_difference(quantities["angle"], found["angle"])
            quantities |= lab.named(cohort, found)

    ratio, angle = lab.settings.ratio, lab.settings.angle
    controls = {"stated": (ratio, angle), "round": (1, angle), "parallel": (ratio, 0)}
    quantities |= {f"bias.{name}": exact(idealised_bias(*at)) for name, at in controls.items()}
    networks = pd.concat(tables, ignore_index=True)
    return Findings(
        tables={
            "summary": means(networks, ["cohort"], MEASURES),
            "networks": networks,
            "latents": latents,
            "idealised": pd.DataFrame(
                {"ratio": ratio, "angle": angle, "bias": idealised_bias(ratio, angle)}
                for ratio in _RATIOS
                for angle in _ANGLES
            ),
        },
        views=_views(),
        quantities=quantities,
    )


def idealised_bias(ratio: float, angle: float) -> float:
    """Confidence at high less low positive evidence, both of them 75% correct.

    The training classes lie at (±0.7, 0) with a minor variance of 0.3, and lean outwards.
    """
    sides, lean = np.array([-1.0, 1.0]), np.radians(angle / 2)
    majors = np.stack([sides * np.sin(lean), np.full(2, np.cos(lean))], axis=1)
    covariances = 0.3 * (np.eye(2) + (ratio - 1) * majors[:, :, None] * majors[:, None])
    ideal = Gaussians(np.outer(sides, [0.7, 0]), covariances)
    low, high = (
        Gaussians(np.outer(sides, [0.34, 0]) + np.array([0, y]), np.array([0.25 * np.eye(2)] * 2))
        for y in (-0.5, 0.5)
    )
    return ideal.confidence(high) - ideal.confidence(low)


def _test(observer: Observer) -> tuple[Row, pd.DataFrame]:
    seen = record(observer, Display.as_trained(observer.cohort.recipe.stimuli), 300, "examples")
    points = pd.DataFrame(seen.z, columns=["z1", "z2"])
    shape = {name: getattr(observer.ideal, name) for name in MEASURES}
    stimulus = np.array(["S1", "S2"])[seen.stimulus]
    return {"network": observer.index} | shape, points.assign(stimulus=stimulus)


def _views() -> list[View]:
    return [
        TableView(
            name="Shape",
            title="The two classes in latent space",
            note="ratio: major over minor variance. angle: degrees between the major axes.",
            table="summary",
            columns=["cohort", *MEASURES],
        ),
        Chart(
            kind="scatter",
            name="Latents",
            title="Posterior means of the first autoencoder",
            table="latents",
            x="z1",
            y="z2",
            series=["stimulus"],
        ),
        HeatMap(
            name="Geometry",
            title="Positive-evidence bias of an idealised observer, by ratio and angle",
            table="idealised",
            rows=["ratio"],
            columns="angle",
            value="bias",
        ),
        TableView(
            name="Networks",
            title="Each autoencoder",
            table="networks",
            columns=["cohort", "network", *MEASURES],
            detail=True,
        ),
    ]
