"""Examples of what a network sees."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from labtui_engine.probing.observer import Observer
from labtui_engine.results import Images
from labtui_engine.stimuli.display import Display
from labtui_engine.studies.protocol import Lab


def examples(lab: Lab[Any, Any], displays: Mapping[str, Display]) -> Images:
    """The first network's S1 and S2 under each display, in grey."""
    (pictures,) = lab.test(partial(_draw, displays), first=1)
    return Images(name="Stimuli", title="Stimuli", pictures=pictures, detail=True)


def _draw(displays: Mapping[str, Display], observer: Observer) -> dict[str, list[str]]:
    pictures, source = {}, observer.source
    for caption, display in displays.items():
        images = next(source.batches(display, 2, 2, "examples", classes=source.pair)).images
        grey = source.grey(images).clamp(-1, 1).add(1).mul(127.5).byte().cpu().numpy()
        for name, image in zip(("S1", "S2"), grey, strict=True):
            pictures[f"{name}, {caption}"] = [row.tobytes().hex() for row in image]
    return pictures
