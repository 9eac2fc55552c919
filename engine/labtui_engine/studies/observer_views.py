"""How the fits of observers are shown."""

import pandas as pd

from labtui_engine.results import Chart, Facts, Histogram, TableView, View
from labtui_engine.spec.fitting import FitOptions

_FURTHER = {
    "Bias": ("Criterion and M-diff", ["criterion", "m_diff"]),
    "Responses": ("Response-specific meta-d'", ["meta_d_s1", "meta_d_s2"]),
    "Ratios": ("Response-specific M-ratio", ["m_ratio_s1", "m_ratio_s2"]),
} | {
    name: (f"{title}, and against an ideal observer's", [key, f"{key}_ratio", f"{key}_diff"])
    for name, title, key in [
        ("Area", "Type-2 ROC area", "roc_area"),
        ("Gamma", "Gamma", "gamma"),
        ("Phi", "Phi", "phi"),
        ("Gap", "Confidence gap", "confidence_gap"),
    ]
}


def views(tables: dict[str, pd.DataFrame], options: FitOptions) -> list[View]:
    fits = tables["fits"]
    several = fits["subject"].nunique() > 1
    conditions = ["condition"] * (fits["condition"].nunique() > 1)
    who = ["subject"] * several + conditions
    main = ["d_prime", "meta_d", "m_ratio"]
    # Intervals are wide, so they take the room of the lesser columns.
    shown = main if options.resamples else ["n_trials", main[0], "criterion", *main[1:]]
    cells = list(tables["counts"].columns[2:])

    candidates: list[tuple[bool, View]] = [
        (True, Facts(name="Reading", title="How it was read", table="reading")),
        (True, TableView(name="Fits", title="Fits", table="fits", columns=[*who, *shown, "flags"])),
        *(
            (True, TableView(
                name=name, title=title, table="fits", columns=[*who, *columns, "flags"],
                detail=not options.all,
            ))
            for name, (title, columns) in _FURTHER.items()
        ),
        (not tables["flags"].empty, Facts(name="Flags", title="Flags", table="flags")),
        (True, TableView(
            name="Counts", title="Counts", table="counts", columns=[*who, *cells],
            note="S1:4 counts the answer S1 with rating 4; higher is surer.", detail=len(fits) > 1,
        )),
        (True, Histogram(
            name="Histogram", title="Confidence" + ", pooled over subjects" * several,
            table="confidence", panels=["condition"],
        )),
        (several, Chart(
            kind="scatter", name="Plot", title="meta-d' against d'", table="fits",
            x="d_prime", y="meta_d", series=conditions, diagonal=True,
        )),
        (True, Chart(
            kind="line", name="ROC", title="Type-2 ROC" + ", mean over subjects" * several,
            table="roc", x="false_alarm_rate", y="hit_rate", series=conditions, diagonal=True,
            detail=not options.all,
        )),
        (several, TableView(
            name="Group", title="Group means", table="overall",
            columns=[*conditions, *main, "n_flagged"],
            note="95% intervals over subjects. The M-ratio is mean meta-d' over mean d'.",
        )),
        (not tables["comparisons"].empty, TableView(
            name="Differences", title="Differences between conditions", table="comparisons",
            columns=["from", "to", "measure", "design", "difference", "p", "n_flagged"],
            note="Two-sided, and not corrected for the number of comparisons.",
        )),
    ]  # fmt: skip
    return [view for wanted, view in candidates if wanted]
