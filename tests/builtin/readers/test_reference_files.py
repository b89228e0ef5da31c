"""The example tables, and the public instrument files."""

import json

import numpy as np
import pytest

import fdagui
from fdagui import InputError

SAME_AS_CLEAN = """
    annotations_last.csv curves_in_columns.csv descending_x.csv label_spelling.csv long.csv
    prefixed_header.csv quoted_decimal_comma.csv semicolon_decimal_comma.csv title_and_footer.csv
    unit_in_header.csv utf16_tabs.txt workbook.xlsx
"""


@pytest.fixture(scope="module")
def tables(files):
    return files / "tables"


@pytest.fixture(scope="module")
def clean(tables):
    return fdagui.read(tables / "clean.csv")


def test_clean_table(clean, tables):
    numbers = np.loadtxt(
        tables / "clean.csv", delimiter=",", usecols=range(2, 18), encoding="utf-8"
    )
    assert clean.ids[:3] == ("007", "010", "Probe ä")
    assert clean.columns["class"].tolist() == ["control", "treated"] * 6
    np.testing.assert_array_equal(np.vstack([clean.x, clean.values]), numbers)
    assert clean.notes == ()


@pytest.mark.parametrize("name", SAME_AS_CLEAN.split())
def test_table_saved_another_way(name, tables, clean):
    data = fdagui.read(tables / name)
    assert data.ids == clean.ids
    assert list(data.columns) == ["class", "dose2"][: 1 + ("last" in name)]
    np.testing.assert_array_equal(data.columns["class"], clean.columns["class"])
    np.testing.assert_array_equal(data.x, clean.x)
    np.testing.assert_array_equal(data.values, clean.values)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("label_spelling.csv", "'Control' into 'control'; 'TREATED' into 'treated'"),
        ("descending_x.csv", "sorted"),
        ("gaps.csv", "3 values are missing"),
    ],
)
def test_repairs_are_noted(name, words, tables):
    assert words in " ".join(fdagui.read(tables / name).notes)


@pytest.mark.parametrize(
    ("folder", "labels"),
    [("folder_per_class", None), ("folder_with_labels/curves", "folder_with_labels/labels.csv")],
)
def test_folders(folder, labels, tables, clean):
    data = fdagui.read(tables / folder, labels=labels and tables / labels)
    rows = [data.ids.index(id.replace("ä", "a").replace("ö", "o")) for id in clean.ids]
    np.testing.assert_array_equal(data.values[rows], clean.values)
    np.testing.assert_array_equal(data.columns["class"][rows], clean.columns["class"])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("empty.csv", "empty"),
        ("header_only.csv", "no curves"),
        ("row_too_long.csv", "Row 8 has 20 cells"),
        ("text_in_a_value.csv", "'1.2O4' in row 5, column 8"),
    ],
)
def test_refusal_names_the_file_and_the_cause(name, cause, tables):
    with pytest.raises(InputError, match=f"^{name}: .*{cause}"):
        fdagui.read(tables / "refused" / name)


@pytest.fixture(scope="module")
def expected(shared):
    listed = json.loads((shared / "instruments" / "expected.json").read_text(encoding="utf-8"))
    return {shared / "instruments" / name: content for name, content in listed.items()}


def test_instrument_files(expected):
    for path, content in expected.items():
        if "n_curves" not in content:
            continue
        data = fdagui.read(path)
        assert len(data) == content["n_curves"], path
        for row, key in ((0, "first_curve"), (-1, "last_curve")):
            if curve := content.get(key):
                way = 1 if curve["first_x"] < curve["last_x"] else -1
                x, y = (part[::way] for part in data.curve(row))
                found = [len(x), x[0], x[-1], y[0], y[-1], y.sum()]
                assert found == pytest.approx(list(curve.values()), rel=1e-6), path


def test_matlab_files(expected):
    for path, content in expected.items():
        for name, array in content.get("variables", {}).items():
            values = fdagui.read(path, variable=name, layout="rows", x_variable="none").values
            assert list(values.shape) == array["shape"]
            last = np.nan if array["last"] is None else array["last"]
            np.testing.assert_allclose(values.flat[[0, -1]], [array["first"], last], rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "x_label", "y_label"),
    [
        ("jcamp/PE1800.DX", "wavenumber (cm⁻¹)", "transmittance"),
        ("spc/m_evenz.spc", "wavelength (nm)", "absorbance"),
        ("opus/test.0000", "wavenumber (cm⁻¹)", "absorbance"),
        ("spa/2-BaSO4_0.SPA", "wavenumber (cm⁻¹)", "absorbance"),
        ("wdf/depth.wdf", "Raman shift (cm⁻¹)", "intensity (counts)"),
        ("text_jasco/uvvis_abs.txt", "wavelength (nm)", "absorbance"),
        ("text_perkinelmer/Sample5926.Probe.Raw.asc", "wavelength (nm)", "transmittance (%)"),
    ],
)
def test_units_are_kept(name, x_label, y_label, shared):
    axes = fdagui.read(shared / "instruments" / name).curves.axes
    assert (axes.x_label, axes.y_label) == (x_label, y_label)


def test_foreign_and_truncated_files_are_refused(shared, tmp_path):
    folder = shared / "instruments"
    with pytest.raises(InputError, match="not a Galactic SPC file"):
        fdagui.read(folder / "spc_shimadzu_not_galactic")
    for kind in ("jcamp", "spc", "opus", "spa", "wdf", "mat"):
        for path in (folder / kind).iterdir():
            raw = path.read_bytes()
            (short := tmp_path / path.name).write_bytes(raw[: len(raw) // 5])
            with pytest.raises(InputError, match=f"{path.name}: .*(cut short|damaged)"):
                fdagui.read(short)


@pytest.mark.parametrize("name", ["geneexp", "bone", "pbc_bilirubin"])
def test_long_reference_sets_run_with_a_plain_recipe(name, shared):
    data = fdagui.read(shared / "data" / "reference" / f"{name}.csv")
    assert (
        fdagui.evaluate(data, "class", "fpca(components=2) | lda", repeats=1).metrics["accuracy"]
        > 0.4
    )
