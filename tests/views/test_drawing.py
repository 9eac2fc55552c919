import numpy as np
import pytest
from rich.console import Console

from labtui.views.chart import Series, TextChart
from labtui.views.figures import write_figures
from labtui.views.histogram import TextHistogram
from labtui.views.tables import grouped
from labtui.views.text import bar, plain
from labtui_engine.results import Histogram, Result


def lines(renderable, width=80):
    console = Console(width=width, color_system=None)
    with console.capture() as capture:
        console.print(renderable)
    return capture.get().splitlines()


def test_a_point_sits_at_its_ticks():
    chart = lines(TextChart([Series("", [(0, 0), (2, 30), (5, 50)], lines=False)], "x", "y"))
    row = next(line for line in chart if line.lstrip().startswith("30 ┤"))
    assert chart[-1][row.index("●")] == "2"


@pytest.mark.parametrize("seed", range(60))
def test_any_data_fits_any_size(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(rng.integers(0, 6), 2)).round(seed % 3) * 10.0 ** rng.integers(-3, 4)
    width, height = rng.integers(24, 200), rng.integers(1, 40)
    series = [Series("a", points.tolist(), band=[(x, y - 1, y + 1) for x, y in points])]
    chart = lines(TextChart(series, "x", "y", height, diagonal=seed % 2), width)
    assert max(map(len, chart)) <= width
    assert len(chart) == (max(height, 7) if len(points) else 1)


def test_a_histogram_prints_edges_and_counts_and_compares_shapes():
    bins = [
        {"low": 0.5, "high": 0.75, "correct": 100, "error": 30},
        {"low": 0.75, "high": 1.0, "correct": 300, "error": 10},
    ]
    low, high = (line.split() for line in lines(TextHistogram({"[red]x": bins}))[2:])
    assert (low[0], low[1], low[3]) == ("0.50-0.75", "100", "30")
    assert (low[2], low[4]) == (high[4], high[2])
    assert lines(TextHistogram({"[red]x": bins}))[0].strip() == "[red]x"


def test_series_that_round_alike_stay_apart():
    rows = [{"contrast": 0.1001, "x": 0.1234}, {"contrast": 0.1002, "x": 0.1244}]
    assert list(grouped(rows, ["x"])) == ["0.123", "0.124"]
    assert list(grouped(rows, ["contrast"])) == ["0.1001", "0.1002"]


def test_a_figure_says_when_it_leaves_panels_out(tmp_path):
    rows = [{"n": n, "low": 0, "high": 1, "correct": 1, "error": 1} for n in range(13)]
    view = Histogram(name="H", title="Many", table="t", panels=["n"])
    result = Result(title="", data="", seed=0, tables={"t": rows}, views=[view])
    assert "Many (the first 12 of 13)" in write_figures(result, tmp_path)["H"].read_text()


def test_a_rare_bin_is_not_drawn_as_empty():
    assert (bar(0, 4), bar(1e-6, 4), bar(1, 4)) == ("    ", "▏   ", "████")


def test_text_cannot_command_the_terminal():
    assert lines(plain("\x1b[2J[bold]x")) == ["?[2J[bold]x"]
