"""A result as files that other programs can open."""

import csv
import json
import shutil
from collections.abc import Iterable, Iterator
from itertools import repeat
from pathlib import Path
from typing import Any

from rich.console import Console

from labtui.views.report import report
from labtui_engine.errors import InputError
from labtui_engine.results import Row
from labtui_engine.runs.folder import Run

_COPIED = ("preset.toml", "provenance.json", "trials.parquet")
_DATABASE = {
    "observer": "Subj_idx",
    "stimulus": "Stimulus",
    "decision": "Response",
    "confidence": "Confidence",
    "condition": "Condition",
}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def export(run: Run, folder: Path) -> list[Path]:
    """Tables as CSV, plots as figures, the result as a web page, JSON and text, and the trials.

    It overwrites nothing. A replication or a sweep has a folder inside for each part.
    """
    from labtui.views.figures import write_figures  # matplotlib is slow to import
    from labtui.views.web_page import web_page

    result = run.result
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder; choose a new one")
    folder.mkdir(parents=True, exist_ok=True)
    tables = {name: rows for name, rows in result.tables.items() if rows}
    if claims := result.listed_claims:
        tables["claims"] = [claim.model_dump(exclude={"checks", "point"}) for claim in claims]
    for name, rows in tables.items():
        _write_csv(folder / f"{Path(name).name}.csv", rows)
    if "counts" in tables:
        _write_csv(folder / "hmetad.csv", _uncounted(tables["counts"]))
    (folder / "result.json").write_text(json.dumps(run.document(), indent=1), encoding="utf-8")
    with (folder / "report.txt").open("w", encoding="utf-8") as text:
        Console(file=text, width=100, color_system=None).print(report(result, everything=True))
    for name in _COPIED:
        if (run.path / name).exists():
            shutil.copyfile(run.path / name, folder / name)
    if (run.path / "model").exists():
        shutil.copytree(run.path / "model", folder / "model", symlinks=True)
    if (run.path / "trials.parquet").exists():
        _write_trials(run.path / "trials.parquet", folder / "trials.csv")
    figures = write_figures(result, folder / "figures")
    (folder / "report.html").write_text(web_page(run, figures), encoding="utf-8")
    for part in run.parts:
        if part.status.status == "finished":
            export(part, folder / part.path.name)
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _write_trials(source: Path, path: Path) -> None:
    """In the Confidence Database's columns, and then ours; a piece at a time."""
    import pyarrow as pa
    from pyarrow.csv import WriteOptions, write_csv
    from pyarrow.parquet import ParquetFile

    with path.open("wb") as file:
        for at, batch in enumerate(ParquetFile(source).iter_batches()):
            trials = batch.to_pandas()
            for name in trials.select_dtypes(exclude="number"):
                trials[name] = trials[name].astype("category").map(_inert, na_action="ignore")
            trials = trials[list(dict.fromkeys([*_DATABASE, *trials]))].rename(columns=_DATABASE)
            table = pa.Table.from_pandas(trials, preserve_index=False)
            write_csv(table, file, WriteOptions(include_header=not at))


def _uncounted(counts: list[Row]) -> Iterator[Row]:
    """A row for each counted trial, in the columns and codes that the R package hmetad reads."""
    classes = {"S1": 0, "S2": 1}
    for row in counts:
        who = {"subject": row["subject"], "condition": row["condition"]}
        for cell in (name for name in row if ":" in name):
            answer, rating = cell.split(":")
            trial = {"stimulus": classes[row["stimulus"]], "response": classes[answer]}
            yield from repeat(who | trial | {"confidence": int(rating)}, round(row[cell]))


def _write_csv(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        for at, row in enumerate(rows):
            if not at:
                writer.writerow(map(_inert, row))
            writer.writerow(map(_inert, row.values()))


def _inert(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, list | tuple):
        return " ".join(map(str, value))
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return value if value[1:].replace(".", "", 1).isdecimal() else f"'{value}"
    return value
