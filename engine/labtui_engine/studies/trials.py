"""From a cohort's responses to the common table of trials."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from labtui_engine.measures.networks import decide
from labtui_engine.probing.probe import Responses
from labtui_engine.probing.recording import Recording
from labtui_engine.spec.lesion import Condition, label, sites_of

LABELS = ["lesion", "site", "contrast"]


def trials_table(
    responses: Mapping[int, Responses],
    conditions: Sequence[Condition],
    contrasts: Sequence[float],
    cut: str,
) -> pd.DataFrame:
    """`responses` are by network, and hold the intact answers and then each condition's."""
    design = pd.DataFrame(
        {
            "condition": f"{label(condition) or 'intact'} at {contrast:.12g}",
            "lesion": label(condition),
            "site": sites_of(condition),
            "contrast": contrast,
        }
        for condition in [(), *conditions]
        for contrast in contrasts
    ).astype(dict.fromkeys(["condition", "lesion", "site"], "category"))

    logits = np.stack([each.logits for each in responses.values()], axis=2)
    stimulus = np.stack([each.stimulus for each in responses.values()], axis=1)
    shape = logits.shape[:-1]  # condition, contrast, network, trial
    observer = np.array(list(responses), dtype=np.int32)[:, None]
    trials = design.take(np.arange(len(design)).repeat(shape[2] * shape[3])).reset_index(drop=True)
    trials.insert(0, "observer", np.broadcast_to(observer, shape).ravel())
    trials["stimulus"] = np.broadcast_to(stimulus, shape).ravel()
    trials["evidence"] = logits[..., 0].ravel()
    trials["confidence_logit"] = logits[..., 1].ravel()
    trials["decision"] = decide(trials, cut).astype(np.int8)
    trials["confidence"] = expit(trials["confidence_logit"])
    return trials


def recorded_trials(recording: Recording, observer: int, condition: str) -> pd.DataFrame:
    return pd.DataFrame(
        {"observer": np.int32(observer), "condition": condition}
        | {name: getattr(recording, name) for name in recording._fields if name != "z"}
        | {"confidence": expit(recording.confidence_logit)}
    ).astype({"condition": "category"})


def joined(trials: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(trials, ignore_index=True).astype({"condition": "category"})
