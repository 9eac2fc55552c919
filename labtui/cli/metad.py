from typing import Annotated, Any

from typer import Argument, Context, Option

from labtui.cli import options as o
from labtui.cli import output
from labtui_engine.errors import InputError

Text = str | None
Several = list[str] | None
_COMMA_LISTS = ("stimulus_codes", "response_codes", "accuracy_codes", "order", "range", "missing")


def _column(what: str) -> Any:
    return Option(metavar="COLUMN", help=f"The column of {what}.")


def metad(
    context: Context,
    sources: Annotated[
        Several, Argument(metavar="[FILE...|RUN]", help="CSV, TSV, xlsx, Parquet, or - for stdin.")
    ] = None,
    s1: Annotated[
        Text, Option(metavar="COUNTS", help="For S1, from the surest S1 answer to the surest S2.")
    ] = None,
    s2: Annotated[Text, Option(metavar="COUNTS", help="For S2, in that same order.")] = None,
    by: Annotated[Several, Option(metavar="COLUMN", help="Fit each value apart.")] = None,
    where: Annotated[
        Several, Option(metavar="TEST", help="Keep rows, as in Training=main or RT>0.2.")
    ] = None,
    subject: Annotated[Text, _column("subjects")] = None,
    stimulus: Annotated[Text, _column("what was shown")] = None,
    response: Annotated[Text, _column("answers")] = None,
    accuracy: Annotated[Text, _column("right and wrong, in place of answers")] = None,
    confidence: Annotated[Text, _column("confidence")] = None,
    stimulus_codes: Annotated[Text, Option(metavar="S1,S2", help="Others are dropped.")] = None,
    response_codes: Annotated[Text, Option(metavar="S1,S2", help="Others are dropped.")] = None,
    accuracy_codes: Annotated[Text, Option(metavar="WRONG,RIGHT")] = None,
    order: Annotated[Text, Option(metavar="A,B,...", help="Ratings, least sure first.")] = None,
    range: Annotated[Text, Option(metavar="LOW,HIGH", help="Drop confidence outside.")] = None,
    ratings: Annotated[int | None, Option(metavar="K", help="Bin confidence by quantiles.")] = None,
    missing: Annotated[
        Several, Option(metavar="MARK,...", help="Missing values, as in -1 or Response=0.")
    ] = None,
    sheet: Annotated[Text, Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    pool: Annotated[bool, Option("--pool", help="Join a subject's files.")] = False,
    exact_labels: Annotated[
        bool, Option("--exact-labels", help="Take Ann and ANN as two subjects or conditions.")
    ] = False,
    cut: Annotated[Text, Option(metavar="own|median", help="Cut a run's evidence again.")] = None,
    resamples: Annotated[int, Option(metavar="N", help="Bootstrap each fit.")] = 0,
    seed: Annotated[int, Option(metavar="S", help="Decides the resamples.")] = 0,
    pad: Annotated[float | None, Option(metavar="P", help="For each cell; else 1/(2K).")] = None,
    sd_ratio: Annotated[float, Option(metavar="S", help="SD of S1 over SD of S2.")] = 1.0,
    criterion: Annotated[
        str, Option(metavar="relative|fixed", help="Hold c/d', or c as HMeta-d does.")
    ] = "relative",
    exclude_flagged: Annotated[
        bool, Option("--exclude-flagged", help="Leave flagged fits out of the groups.")
    ] = False,
    all: Annotated[bool, Option("--all", help="Show, and resample, every measure.")] = False,
    as_json: o.Json = False,
    _ascii: o.Ascii = False,
) -> None:
    """Fit meta-d' to files of trials, to counts, or to a run's trials."""
    if bool(sources) == bool(s1 or s2) or bool(s1) != bool(s2):
        raise InputError("give either files or a run, or both --s1 and --s2")

    from labtui_engine.reading.options import ReadOptions
    from labtui_engine.runs.fits import fit_counts, fit_sources
    from labtui_engine.spec.base import validate
    from labtui_engine.spec.fitting import FitOptions

    given = {name: value for name, value in context.params.items() if value not in (None, (), [])}
    given |= {name: o.split(given[name]) for name in _COMMA_LISTS if name in given}
    reading = validate(ReadOptions, {k: given[k] for k in ReadOptions.model_fields if k in given})
    fitting = validate(FitOptions, {k: given[k] for k in FitOptions.model_fields if k in given})
    if sources:
        run = fit_sources(sources, reading, fitting)
    elif unused := reading.model_dump(exclude_defaults=True):
        raise InputError(f"--{next(iter(unused)).replace('_', '-')} is for files, not for counts")
    else:
        run = fit_counts(_counts("--s1", str(s1)), _counts("--s2", str(s2)), fitting)
    output.show_run(run, as_json)


def _counts(option: str, text: str) -> list[float]:
    """As typed, or as pasted from Python or MATLAB."""
    return o.numbers(option, text.strip("[]() ").replace(",", " ").split())
