import io
import subprocess

import numpy as np
import pandas as pd
import pytest

from labtui_engine import read_trials
from labtui_engine.measures.counts import quantile_ratings
from labtui_engine.reading import sheets
from tests.helpers import LABTUI, TABLE, as_trials

CLEAN = as_trials(TABLE, "Zoë", Note="a b").eval("Confidence = 0.5 + Confidence / 8")
TEXT = CLEAN.to_csv(index=False)
PLAIN = as_trials(TABLE)


def saved(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def workbook(**frames):
    def write(buffer):
        with pd.ExcelWriter(buffer) as book:
            for name, frame in frames.items():
                frame.to_excel(book, sheet_name=name, index=False, startrow=2)

    return saved(write)


def recoded(column, *codes):
    values = sorted(PLAIN[column].unique())
    return PLAIN.assign(**{column: PLAIN[column].map(dict(zip(values, codes, strict=True)))})


def with_row(**cells):
    return pd.concat([PLAIN, PLAIN.head(1).assign(**cells)])


SAME = {
    "semicolons and decimal commas": CLEAN.to_csv(index=False, sep=";", decimal=",").encode(),
    "quoted decimal commas": CLEAN.to_csv(index=False, decimal=",").encode(),
    "tabs in UTF-16": CLEAN.to_csv(index=False, sep="\t").encode("utf-16"),
    "Windows-1252 and CRLF": TEXT.replace("\n", "\r\n").encode("cp1252"),
    "byte-order mark and bare CR": TEXT.replace("\n", "\r").encode("utf-8-sig"),
    "upper-case header": CLEAN.rename(columns=str.upper).to_csv(index=False).encode(),
    "spaces": TEXT.replace(",", " , ").encode(),
    "title and empty rows": f"Study 1; pilot, 2024\n\n{TEXT}\n,,,,\n\n".encode(),
    "Excel's sep line": f"sep=;\n{CLEAN.to_csv(index=False, sep=';')}".encode(),
    "trailing commas": TEXT.replace("a b\n", "a b,\n").encode(),
    "short rows": TEXT.replace(",a b", "").encode(),
    "a repeated header": (TEXT + TEXT.splitlines()[0]).encode(),
    "line breaks in a cell": CLEAN.assign(Note="a,\nb").to_csv(index=False).encode(),
    "R's row names": CLEAN.to_csv().encode(),
    "a workbook": workbook(About=pd.DataFrame({"a": [1]}), Trials=CLEAN),
    "Parquet": saved(CLEAN.to_parquet),
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_as_people_save_it_reads_like_the_clean_one(metad, form):
    (fit,) = metad(SAME[form])["fits"]
    assert (fit["subject"], fit["n_trials"], round(fit["meta_d"], 4)) == ("Zoë", 100, 1.4884)


RIGHT = (PLAIN["Stimulus"] == PLAIN["Response"]).astype(int)
JUDGED = PLAIN.drop(columns="Response")
FOUR_CLASSES = pd.concat([PLAIN, PLAIN.eval("Stimulus = Stimulus + 2")])
SETTLED = {
    "other codes": (recoded("Response", 1, 2), "--response-codes 1,2"),
    "swapped keys": (recoded("Response", 1, 0).assign(Accuracy=RIGHT), "--response-codes 1,0"),
    "words": (recoded("Confidence", "none", "Low", "mid", "hi"), "--order none,low,mid,hi"),
    "one subject's swapped keys": (recoded("Response", 1, 0).assign(acc=RIGHT), "--accuracy acc"),
    "two marks": (
        pd.concat([with_row(Confidence=98), with_row(Confidence=99).tail(1)]),
        "--missing 98,99",
    ),
    "four classes": (FOUR_CLASSES, "--stimulus-codes 0,1"),
    "a third answer": (with_row(Response=-1), "--missing Response=-1"),
    "a negative mark": (with_row(Confidence=-1), "--missing -1"),
    "nines": (with_row(Confidence=99), "--range 1,4"),
    "a stray word": (with_row(Confidence="late"), "--missing late"),
    "an unknown column": (PLAIN.rename(columns={"Confidence": "how sure"}), "--confidence HowSure"),
    "two candidates": (
        PLAIN.rename(columns={"Response": "resp"}).assign(choice=0),
        "--response resp",
    ),
    "accuracy in words": (JUDGED.assign(acc=RIGHT.map("ab".__getitem__)), "--accuracy-codes a,b"),
    "two sheets": (workbook(A=PLAIN.head(), B=PLAIN), "--sheet B"),
}


@pytest.mark.parametrize("case", SETTLED)
def test_an_ambiguous_file_stops_and_the_named_option_settles_it(metad, case):
    source, option = SETTLED[case]
    assert option.split()[0] in metad(source)
    (fit,) = metad(source, *option.split())["fits"]
    assert (fit["n_trials"], round(fit["d_prime"], 4), round(fit["meta_d"], 4)) == (
        100,
        1.38,
        1.4884,
    )


@pytest.mark.parametrize(
    "source",
    [
        recoded("Confidence", 0, 1, 2, 3),
        recoded("Confidence", "25%", "50%", "75%", "100%"),
        recoded("Confidence", -2, -1, 1, 2),
        recoded("Stimulus", "Left", "Right").assign(
            Response=recoded("Response", "left", "RIGHT")["Response"]
        ),
        PLAIN.astype({"Response": float}),
        JUDGED.assign(Correct=RIGHT.astype(bool)),
        with_row(Response="NaN"),
        with_row(Response="None"),
        PLAIN.replace({"Stimulus": {0: "none", 1: "x"}, "Response": {0: "none", 1: "x"}}),
        with_row(Confidence="TIMEOUT"),
    ],
)
def test_unambiguous_codes_need_no_options(metad, source):
    assert round(metad(source)["fits"][0]["meta_d"], 4) == 1.4884


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (b"", "", "it is empty"),
        (TEXT.splitlines()[0].encode(), "", "no rows"),
        (bytes(range(256)) * 9, "", "trials.csv: "),
        (b"PK\x03\x04junk", "", "no workbook"),
        (b"PAR1junk", "", "damaged Parquet"),
        (TEXT.replace("0.625", "0,625").encode(), "", "more cells than the header"),
        (TEXT.replace("a b", '"a b', 1).encode(), "", "mend that row"),
        (TEXT.replace("Note", "Confidence").encode(), "", "2 columns are named"),
        (with_row(Subj_idx="a").replace("1", "A"), "", "both 'A' and 'a'"),
        (with_row(Subj_idx="1.00"), "", "both '1' and '1.00'"),
        (recoded("Confidence", "none", *"abc"), "--order a,b,c", "also holds none"),
        (PLAIN, "--order 1,2,3,4 --range 2,4", "leave out --range"),
        (PLAIN, "--resamples 5", "39 or more"),
        (PLAIN.assign(Confidence=3), "", "always 3"),
        (PLAIN.assign(Subj_idx=["a", *[""] * 99]), "", "fill it down"),
        (PLAIN.eval("Confidence = 4.5 + (2 * Response - 1) * (Confidence - .5)"), "", "fold it"),
        (PLAIN, "--by Condtion", "no column 'Condtion'"),
        (PLAIN, "--where Stimulus=2", "no Stimulus value '2'"),
        (PLAIN, "--where Confidence>9", "no trial is left"),
        (PLAIN, "--stimulus-codes 0,7", "never holds '7'"),
        (PLAIN, "--stimulus-codes 0", "give two values"),
        (PLAIN, "--order 1,2,3", "also holds 4"),
        (PLAIN, "--ratings 101", "100"),
        (PLAIN, "--resamples 1000000", "100000"),
        (PLAIN, "--cut own", "leave it out"),
    ],
)
def test_a_bad_file_or_option_names_the_cause(metad, source, options, message):
    assert message in metad(source, *options.split())


def test_it_says_how_it_read_the_file(metad):
    source = pd.concat([with_row(Response="NA").assign(Phase="main"), PLAIN.assign(Phase="pre")])
    reading = metad(source, "--where", "phase!=PRE")["reading"]
    assert reading["stimulus"] == "Stimulus: S1 is 0, S2 is 1"
    assert reading["confidence"] == "Confidence: 4 ratings, least sure first: 1, 2, 3, 4"
    assert reading["rows"] == "100 of 201 used; dropped 100 failing phase!=PRE, 1 with no response"
    assert reading["fit"].startswith("pad 0.125")


def test_continuous_confidence_is_binned_within_each_subject(metad):
    slider = PLAIN.assign(Confidence=PLAIN["Confidence"] + np.linspace(0, 0.5, 100))
    tables = metad(
        pd.concat([slider, slider.eval("Confidence = Confidence * 20").assign(Subj_idx=2)])
    )
    assert [row["n"] for row in tables["bins"]] == [25] * 8
    assert tables["fits"][0]["meta_d"] == tables["fits"][1]["meta_d"]
    assert "4 quantile bins within each fit, starting at" in tables["reading"]["confidence"]


@pytest.mark.parametrize("seed", range(20))
def test_ties_stay_together_and_leave_no_rating_empty(seed):
    rng = np.random.default_rng(seed)
    confidence = rng.choice(8, size=rng.integers(1, 60), p=rng.dirichlet([0.4] * 8))
    ratings = quantile_ratings(confidence, 4)
    pairs = sorted(set(zip(confidence, ratings, strict=True)))
    assert len(pairs) == len(set(confidence))
    assert [rating for _, rating in pairs] == sorted(rating for _, rating in pairs)
    assert set(ratings) == set(range(min(4, len(pairs))))


def test_several_files_are_subjects_or_sessions(metad, tmp_path):
    files = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for file in files:
        PLAIN.to_csv(file, index=False)
    assert "--pool" in metad(*files)
    assert "twice" in metad(files[0], files[0])
    assert [fit["n_trials"] for fit in metad(*files, "--pool")["fits"]] == [200]
    assert [fit["file"] for fit in metad(*files, "--by", "file")["fits"]] == list(map(str, files))
    for file in files:
        PLAIN.drop(columns="Subj_idx").to_csv(file, index=False)
    assert [fit["subject"] for fit in metad(*files)["fits"]] == ["a", "b"]


def test_files_past_the_limits_are_refused(metad, tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(10**10)
    assert "limit of 1 GB" in metad(tmp_path / "huge.csv")
    monkeypatch.setattr(sheets, "MOST_ROWS", 50)
    assert "limit of 50 rows" in metad(PLAIN)


def test_standard_input_without_torch():
    command = [LABTUI[0], "-X", "importtime", *LABTUI[1:], "metad", "-"]
    done = subprocess.run(command, input=TEXT, capture_output=True, text=True, check=True)
    assert "1.49" in done.stdout
    assert "pandas" in done.stderr
    assert " torch" not in done.stderr


def test_read_trials_gives_the_common_table(tmp_path):
    recoded("Response", 1, 2).assign(Task="x").to_csv(tmp_path / "a.csv")
    trials = read_trials(tmp_path / "a.csv", by="task", response_codes=(1, 2))
    assert set(trials) >= {"observer", "condition", "stimulus", "decision", "confidence"}
    assert list(trials["decision"]) == list(PLAIN["Response"])
    assert set(trials["Task"]) == set(trials["condition"]) == {"x"}
    assert trials.attrs["response"] == "Response: S1 is 1, S2 is 2"


@pytest.mark.parametrize(
    ("levels", "where", "kept"),
    [
        (["0", "1", "2"], "Level=2,0", 200),
        (["0", "1", "2"], "Level!=1,0", 100),
        (["0", "0.5", "5"], "Level=0,5", 200),
        (["0", "0,5", "5"], "Level=0,5", 100),
        (["0", "0.5", "1"], "Level=0,5", 100),
        (["0,250", "1,250", "2"], "Level>1", 200),
        (["-1", "1,551", "3,250"], "Level<3", 200),
        (["1.870", "2.250", "999"], "Level<3", 200),
        (["150.125", "523.250", "870.500"], "Level>200", 200),
    ],
)
def test_a_comma_in_a_filter_or_a_cell(metad, levels, where, kept):
    trials = pd.concat(as_trials(TABLE, Level=level) for level in levels)
    assert metad(trials, "--where", where)["fits"][0]["n_trials"] == kept


@pytest.mark.parametrize("fast", ["870", "1,100"])
@pytest.mark.parametrize("slow", ["1,250", "1,250.5", "1.250", "1 250", "1\u202f250"])
def test_a_mark_that_may_be_between_thousands_is_not_guessed_at(metad, fast, slow):
    trials = pd.concat(as_trials(TABLE, RT=time) for time in (fast, slow))
    assert "thousands or a decimal" in metad(trials, "--where", "RT>200")
    assert metad(trials)["fits"][0]["n_trials"] == 200


def test_practice_trials_are_pointed_out_until_they_are_dealt_with(metad):
    trials = as_trials(TABLE, Training="no", Task="a")
    assert "Training may mark practice" in metad(trials, "--by", "Task")["reading"]["note"]
    assert "note" not in metad(trials, "--where", "training=no")["reading"]


def test_a_subject_in_full_width_digits_is_not_taken_for_another(metad):
    trials = pd.concat([as_trials(TABLE, "1"), as_trials(TABLE, "\N{FULLWIDTH DIGIT ONE}")])
    assert "spell them alike" in metad(trials)
