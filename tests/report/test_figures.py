import re

import numpy as np
import pytest
from pypdf import PdfReader

import fdagui
from fdagui.cli import main
from fdagui.figures.style import FigureEdits
from fdagui.report import FigureStyle, save_figure

X = np.arange(1000.0, 1201)


@pytest.fixture(scope="module")
def data():
    peaks = sum(h * np.exp(-(((X - at) / 5) ** 2)) for at, h in ((1040, 1), (1100, 3), (1170, 2)))
    values = np.outer(np.linspace(1, 1.1, 30), peaks) + 0.01 * np.sin(np.outer(range(30), X))
    ids = [f"s{row}" for row in range(30)]
    return fdagui.Dataset.from_arrays(values, X, {"kind": np.arange(30) % 2}, ids)


def texts(path):
    return re.findall(r">([^<]*)</text>", path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("font_size", [6, 8, 12])
def test_a_pdf_has_the_exact_size_and_live_text(data, tmp_path, font_size):
    (plot,) = fdagui.draw("class_means", data, colour="kind")
    save_figure(plot, tmp_path / "f.pdf", width=85, height=70, font_size=font_size, x_label="shift")
    (page,) = PdfReader(tmp_path / "f.pdf").pages
    size = np.array([page.mediabox.width, page.mediabox.height]) / 72 * 25.4
    np.testing.assert_allclose(size, [85, 70], atol=0.01)
    sizes = {}
    page.extract_text(visitor_text=lambda text, *rest: sizes.update({text.strip(): rest[-1]}))
    assert sizes["shift"] == font_size


def test_the_most_prominent_peaks_in_view_are_labelled(data):
    (plot,) = fdagui.draw("all_curves", data)
    assert FigureEdits(peaks=2).applied(plot).layers[-1].texts == ("1100", "1170")
    assert FigureEdits(peaks=2, x_to=1150).applied(plot).layers[-1].texts == ("1100", "1040")


def test_stacking_lifts_each_class_with_its_band(data):
    (plot,) = fdagui.draw("class_means", data, colour="kind")
    step = np.ptp([plot.layers[2].y, plot.layers[3].y]) / 2
    first_band, second_band, first, second = FigureEdits(stack=50).applied(plot).layers
    np.testing.assert_allclose([first.y, first_band.low], [plot.layers[2].y, plot.layers[0].low])
    np.testing.assert_allclose(second.y - plot.layers[3].y, step)
    np.testing.assert_allclose(second_band.high - plot.layers[1].high, step)


def test_the_command_takes_the_same_settings(samples, tmp_path):
    words = ["draw", "fpca_scores", str(samples / "tecator.csv"), "--out", str(tmp_path / "f.svg")]
    assert main([*words, "--ids", "--heading", "", "--x-label", "first", "--colours", "grey"]) == 0
    assert {"first", "44"} <= set(texts(tmp_path / "f.svg"))
    assert "#0072b2" not in (tmp_path / "f.svg").read_text(encoding="utf-8")
    assert main([*words, "--width", "5"]) == 2


def test_a_report_takes_the_style(data, tmp_path):
    result = fdagui.evaluate(data, "kind", "normalize | plsda(components=2)", group="none")
    assert "fitted to 30 curves" in result.methods_text
    fdagui.write_report(result, tmp_path / "r.html", style=FigureStyle(colours="grey"))
    assert "#0072b2" not in (tmp_path / "r.html").read_text(encoding="utf-8")
