import csv
import html
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pypdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fdagui
from fdagui import InputError, write_report
from fdagui.data import Target
from fdagui.data.formulas import unescape_formula
from fdagui.plugin import (
    Band,
    Bars,
    Bundle,
    Cancelled,
    Image,
    Line,
    Marks,
    Plot,
    Points,
    Table,
    Text,
)
from fdagui.plugin.task import Monitor
from fdagui.plugin.views import Section
from fdagui.report import FIGURE_FORMATS, report_formats, save_figure, write_table

NAMES = ("a<b", "=1+1", "$x$", "#let", "_Łódź cm⁻¹")


def text_of(path):
    if path.suffix == ".pdf":
        text = " ".join(page.extract_text() for page in pypdf.PdfReader(path).pages)
    elif path.suffix == ".xlsx":
        cells = [cell for sheet in openpyxl.load_workbook(path) for row in sheet for cell in row]
        assert all(cell.data_type != "f" for cell in cells)
        text = " ".join(str(cell.value) for cell in cells)
    elif path.suffix == ".docx":
        text = " ".join(ElementTree.XML(zipfile.ZipFile(path).read("word/document.xml")).itertext())
    else:
        text = html.unescape(re.sub(r"<[^>]*>", " ", path.read_text("utf-8")))
    return squeezed(text)


def squeezed(text):
    return "".join(text.split())


def in_full(row):
    return tuple(cell if isinstance(cell, str) else pytest.approx(cell, 1e-14) for cell in row)


def showing(result, *views):
    """The result with its summary and just these views, as a plugin might have given them."""
    return replace(result, further=(Section("Plugin", views),))


@pytest.fixture(scope="module")
def data():
    rng, level = np.random.default_rng(0), np.arange(60) % len(NAMES)
    values = np.outer(level, np.hanning(12)) + rng.normal(0, 0.3, (60, 12))
    columns = {"<i>kind</i>": np.array(NAMES)[level], "amount": level + rng.normal(0, 0.1, 60)}
    ids = [f"{NAMES[k]} {row}" for row, k in enumerate(level)]
    axes = fdagui.Axes("$t$", "cm⁻¹", "*y*")
    return replace(fdagui.Dataset.from_arrays(values, None, columns, ids, axes), excluded=(7,))


@pytest.fixture(scope="module")
def result(data):
    return fdagui.evaluate(data, "<i>kind</i>", "rkvs(points=2) | lda")


@pytest.fixture(scope="module")
def reports(result, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    words = {
        "names": ["@run [1]"],
        "comments": ["<script>x</script>"],
        "notes": "#set\x07 & \\ {{a}}",
    }
    with ThreadPoolExecutor(1) as worker:
        for suffix in report_formats():
            worker.submit(write_report, result, folder / f"r{suffix}", **words).result()
    return {suffix: folder / f"r{suffix}" for suffix in report_formats()}


@pytest.mark.parametrize("suffix", report_formats())
def test_every_format_has_the_whole_report_with_names_as_typed(reports, result, suffix):
    text = text_of(reports[suffix])
    typed = *NAMES, "<i>kind</i>", "$t$ (cm⁻¹)", "@run [1]", "<script>x</script>", "& \\ {{a}}"
    said = result.verdict, *result.notes, result.references[0], result.data.checksum, "--seed 0"
    titles = (view.title for section in result.sections for view in section.views)
    for expected in (*typed, *said, *titles, result.methods_text[:80], f"numpy {np.__version__}"):
        assert squeezed(expected) in text


def test_page_one_answers_the_question(reports, result):
    pages = [squeezed(page.extract_text()) for page in pypdf.PdfReader(reports[".pdf"]).pages]
    for expected in (result.headline, result.verdict, "Confusion matrix"):
        assert squeezed(expected) in pages[0]
    assert squeezed(f"Design: {result.design_text}") in pages[0]
    assert "Figure1." in pages[0]
    assert "1.Data" in pages[1]


def test_the_web_page_needs_nothing_else_and_figures_are_vectors(reports):
    page = reports[".html"].read_text("utf-8")
    assert "<script" not in page
    assert not re.search(r'(?:src|href)="(?!#|data:)', page)
    assert page.count("<svg") == page.count('role="img"') > 3
    assert any(name.endswith(".svg") for name in zipfile.ZipFile(reports[".docx"]).namelist())


def test_long_tables_are_cut_in_print_and_whole_in_the_workbook(reports, result):
    assert squeezed("The first 10 of 59 rows are shown") in text_of(reports[".pdf"])
    sheets = {
        sheet.title.split(" ", 2)[-1]: sheet for sheet in openpyxl.load_workbook(reports[".xlsx"])
    }
    header, *rows = sheets["Held-out predictions"].values
    table = result.sections[-1].views[-1]
    assert header == table.header
    assert rows == [in_full(row) for row in table.cells]
    assert sheets["ROC curve"].max_row > 2


def test_the_workbooks_coefficients_give_the_predictions(data, tmp_path):
    result = fdagui.evaluate(data, "amount", "pls(components=2)")
    write_report(result, tmp_path / "r.xlsx")
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    _, first, *rows = next(s for s in book if s.title.endswith("Coefficients")).values
    _, weights, beta = np.array(rows).T
    np.testing.assert_allclose(
        first[2] + data.values @ (weights * beta), result.model.predict(data)
    )


def test_the_best_of_comparable_runs_leads_and_others_follow(data, result, tmp_path):
    worse = fdagui.evaluate(data, "<i>kind</i>", "crop(start=1, stop=2) | lda")
    early = fdagui.early(data, "<i>kind</i>", "lda", repeats=4)
    write_report([worse, early, result], tmp_path / "r.xlsx", names=["Worse", "Early", "Best"])
    text = text_of(tmp_path / "r.xlsx")
    order = [text.rindex(squeezed(each.verdict)) for each in (result, worse, early)]
    assert order == sorted(order)
    assert squeezed("best of 2 runs") in text
    assert text.count("Curvesasread") == 1


@pytest.fixture(scope="module")
def every_layer(data):
    x, curves = np.arange(1.0, 5), data.curves[:4]
    return Plot(
        "All $layers$",
        "$x$",
        "a<b",
        (
            Image(np.eye(4), x, x, "image", diverging=True),
            Bundle(
                curves.as_irregular(), colour=Target("kind", np.array([0, 1, -1, 0]), NAMES[:2])
            ),
            Bundle(curves, colour=Target("#let", np.array([1, 1, np.nan, 1]))),
            Band(x, x, x + 1, "band"),
            Bars(x, x),
            Line(x, np.array([1, np.nan, np.inf, 2]), NAMES[-1]),
            Points(x[:0], x[:0], "none"),
            Marks(x[:2], ("one", "two\x00")),
        ),
        log_y=True,
    )


@pytest.mark.parametrize("suffix", report_formats())
def test_any_view_of_a_plugin_appears(result, every_layer, tmp_path, suffix):
    views = (
        every_layer,
        Plot("Nothing drawn", "", "", ()),
        Plot("Faulty", "", "", (Line(np.ones(3), np.ones(4)),)),
        Table("No rows: [x]/'y'", ("a",), ()),
        Table("Odd cells", ("a", "b"), ((None, float("nan")), (float("inf"), "")), shaded=True),
        Text("Words", "Said by a plugin"),
    )
    write_report(showing(result, *views), tmp_path / f"r{suffix}")
    text = text_of(tmp_path / f"r{suffix}")
    assert all(squeezed(view.title) in text for view in views)
    assert text.count(squeezed("could not be drawn")) == (suffix != ".xlsx")


@pytest.mark.parametrize("suffix", FIGURE_FORMATS)
def test_a_figure_is_saved_with_its_words(every_layer, tmp_path, suffix):
    path = tmp_path / f"figure{suffix.upper()}"
    save_figure(every_layer, path)
    if suffix == ".png":
        assert path.read_bytes().startswith(b"\x89PNG")
    else:
        text = text_of(path.rename(path.with_suffix(suffix)))
        assert all(squeezed(name) in text for name in (*NAMES, "All $layers$"))


def test_many_dense_figures_make_a_small_file(result, tmp_path):
    noise = fdagui.Dataset.from_arrays(np.random.default_rng(0).normal(size=(150, 130))).curves
    plots = (Plot(f"Noise: {k}", "x", "y", (Bundle(noise, colour=k),)) for k in range(8))
    write_report(showing(result, *plots), tmp_path / "r.html")
    assert (tmp_path / "r.html").stat().st_size < 2.5e6


TEXTS = st.sampled_from([*NAMES, "007", "a,b", 'say "x"', "two\nlines", "http://a.b"])


@given(st.lists(st.tuples(TEXTS, st.floats(-1e300, 1e300)), min_size=1, max_size=4))
def test_tables_keep_text_as_text_and_numbers_in_full(tmp_path_factory, rows):
    folder, table = tmp_path_factory.mktemp("table"), Table("T", ("=id", "value"), tuple(rows))
    write_table(table, folder / "t.csv")
    write_table(table, folder / "t.xlsx")
    with (folder / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *read = csv.reader(file)
    assert (header, [(unescape_formula(text), float(value)) for text, value in read]) == (
        ["'=id", "value"],
        rows,
    )
    sheet = openpyxl.load_workbook(folder / "t.xlsx").active
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    assert list(sheet.values)[1:] == [in_full(row) for row in rows]


def test_a_refused_or_cancelled_report_leaves_the_earlier_file(result, tmp_path):
    path = tmp_path / "r.html"
    path.write_text("earlier")
    with pytest.raises(InputError, match=r"\.pdf, \.docx, \.html or \.xlsx"):
        write_report(result, tmp_path / "r.txt")
    with pytest.raises(InputError, match="no results"):
        write_report([], path)
    monitor = Monitor(lambda _: monitor.cancel())
    with pytest.raises(Cancelled):
        write_report(result, path, monitor=monitor)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
