"""Files made here, for what the public ones do not cover."""

import struct
from datetime import datetime

import numpy as np
import openpyxl
import pytest
from scipy.io import savemat

import fdagui
from fdagui import InputError
from fdagui.plugin import Ambiguous

X = np.linspace(400, 800, 30)
VALUES = np.sin(X / 90 + np.array([[0], [2], [0.5], [3], [1]]))
CLASSES = ["a", "bb", "a", "bb", "a"]


def jcamp(tmp_path, table, points, form="XYDATA=(X++(Y..Y))", end="##END=\n"):
    labels = f"##TITLE=t\n##FIRSTX=1\n##LASTX={points}\n##NPOINTS={points}\n##YFACTOR=0.5\n"
    (path := tmp_path / "spectrum.txt").write_text(f"{labels}##{form}\n{table}\n{end}")
    return fdagui.read(path).values[0] * 2


@pytest.mark.parametrize(
    ("table", "values"),
    [
        ("1 1.5E+01 2E1 -3,4 $$ plain\n5 ? 6", [15, 20, -3, 4, np.nan, 6]),
        ("1+1-2+3", [1, -2, 3]),
        ("1A0E5b2@", [10, 55, -22, 0]),
        ("1A0S2B", [10] * 12 + [2]),
        ("1AJS1\n12A2k%\n14A0", [*range(1, 13), 10, 10]),
    ],
)
def test_jcamp_compressions(table, values, tmp_path):
    np.testing.assert_array_equal(jcamp(tmp_path, table, len(values)), values)


def test_jcamp_pairs(tmp_path):
    assert jcamp(tmp_path, "1,4; 2,6\n3, 8", 3, "XYPOINTS=(XY..XY)").tolist() == [4, 6, 8]


def test_jcamp_ntuples(tmp_path):
    (path := tmp_path / "nmr.dx").write_text(
        "##TITLE=t\n##NTUPLES=NMR\n##SYMBOL=X,R,I,N\n##VAR_DIM=3,3,3,2\n##UNITS=HZ,,,\n"
        "##FIRST=20,2,0,1\n##LAST=0,6,0,2\n##FACTOR=1,2,1,1\n"
        "##PAGE=N=1\n##DATA TABLE=(X++(R..R)), XYDATA\n20 1 2 3\n"
        "##PAGE=N=2\n##DATA TABLE=(X++(I..I)), XYDATA\n20 7 8 9\n##END NTUPLES=NMR\n##END=\n"
    )
    data = fdagui.read(path)
    assert (data.x.tolist(), data.values.tolist()) == ([0, 10, 20], [[6, 4, 2]])


@pytest.mark.parametrize(
    ("table", "points", "end", "cause"),
    [
        ("1AJJ\n3IJ", 4, "##END=", "check value"),
        ("1 1 2", 3, "##END=", "declares 3 points, but its table has 2"),
        ("1As99999999999", 3, "##END=", "more points than it declares"),
        ("1 1 2 3", 3, "", "cut short"),
    ],
)
def test_damaged_jcamp(table, points, end, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        jcamp(tmp_path, table, points, end=end)


@pytest.mark.parametrize(("order", "version"), [("<", 0x4B), (">", 0x4C)])
def test_spc_of_short_integers_in_either_byte_order(order, version, tmp_path):
    header = struct.pack(f"{order}BBBbIddIBB", 1, version, 0, 15, 3, 1.0, 3.0, 1, 3, 2)
    (path := tmp_path / "a.spc").write_bytes(
        header.ljust(544, b"\0") + struct.pack(f"{order}3h", 2, -4, 6)
    )
    assert fdagui.read(path).values.tolist() == [[1, -2, 3]]


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("suffix", [".mat", ".npz"])
def test_arrays(suffix, turned, tmp_path):
    arrays = {
        "X": VALUES.T if turned else VALUES,
        "wl": X,
        "dose": np.arange(5.0),
        "group": CLASSES,
    }
    path = tmp_path / f"data{suffix}"
    savemat(path, arrays) if suffix == ".mat" else np.savez(path, **arrays)
    data = fdagui.read(path)
    np.testing.assert_array_equal(data.x, X)
    np.testing.assert_array_equal(data.values, VALUES)
    assert data.columns["group"].tolist() == CLASSES
    assert data.columns["dose"].tolist() == [0, 1, 2, 3, 4]


def test_matlab_struct_with_cells(tmp_path):
    names = np.array(["007", "b", "c", "d", "e"], dtype=object)
    savemat(path := tmp_path / "set.mat", {"set": {"data": VALUES, "axis": X, "names": names}})
    data = fdagui.read(path)
    assert data.ids == tuple(names)
    np.testing.assert_array_equal(data.x, X)


def test_arrays_with_channels(tmp_path):
    np.savez(path := tmp_path / "a.npz", X=np.stack([VALUES, -VALUES], axis=1), y=CLASSES)
    np.testing.assert_array_equal(fdagui.read(path).values[..., 1], -VALUES)


def test_rival_arrays_are_asked_about(tmp_path):
    np.savez(path := tmp_path / "a.npz", X_train=VALUES, X_test=VALUES[:2])
    with pytest.raises(Ambiguous, match="'X_train' or 'X_test'"):
        fdagui.read(path)
    assert len(fdagui.read(path, variable="X_test")) == 2


def test_python_objects_are_never_loaded(tmp_path):
    np.savez(path := tmp_path / "a.npz", X=VALUES, y=np.array(CLASSES, dtype=object))
    with pytest.raises(InputError, match="'y' holds Python objects"):
        fdagui.read(path)


def workbook(path, corner=(1, 1), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row, cells in enumerate(rows, corner[0]):
            for column, cell in enumerate(cells, corner[1]):
                sheet.cell(row, column, cell)
    book.save(path)
    return path


ROWS = [["id", *X], *([f"s{row}", *values] for row, values in enumerate(VALUES))]


def test_several_sheets(tmp_path):
    labels = [["id", "dose"], *([f"s{row}", row / 2] for row in range(5))]
    path = workbook(tmp_path / "a.xlsx", Doses=labels, Monday=ROWS, Tuesday=ROWS[:3])
    with pytest.raises(Ambiguous, match=r"(?s)'Monday'.*'Tuesday'"):
        fdagui.read(path)
    assert len(fdagui.read(path, sheet=3)) == 2
    data = fdagui.read(path, sheet="monday", labels=path)
    assert {name: own.tolist() for name, own in data.columns.items()} == {
        "dose": [0, 0.5, 1, 1.5, 2]
    }
    with pytest.raises(InputError, match="Did you mean 'Monday'"):
        fdagui.read(path, sheet="Mondy")


def test_a_bad_cell_is_named_as_the_spreadsheet_shows_it(tmp_path):
    path = workbook(tmp_path / "a.xlsx", (3, 2), Data=[*ROWS, ["s5", 1, "high", *X[2:] ** -2]])
    with pytest.raises(InputError, match=r"'high' in row 9, column 4 \(D\)"):
        fdagui.read(path)


def test_merged_labels_belong_to_every_row(tmp_path):
    classes = ["class", "u", None, None, "v", None]
    path = workbook(
        tmp_path / "a.xlsx", (2, 2), Data=[[c, *row] for c, row in zip(classes, ROWS, strict=True)]
    )
    book = openpyxl.load_workbook(path)
    book.active.merge_cells("B3:B5")
    book.save(path)
    assert fdagui.read(path).columns["class"].tolist() == ["u", "u", "u", "v", ""]


def test_dates_in_a_workbook(tmp_path):
    rows = [["when", "a", "b"], *([datetime(2026, 2, 1, hour), hour % 3, 2] for hour in range(6))]
    data = fdagui.read(workbook(tmp_path / "a.xlsx", Log=rows))
    assert (data.x.tolist(), data.curves.axes.x_label) == ([0, 1, 2, 3, 4, 5], "time (h)")


def test_text_that_is_called_xls(tmp_path):
    (path := tmp_path / "export.xls").write_text("id\t1\t2\t3\na\t5\t7\t6\n")
    assert fdagui.read(path).values.tolist() == [[5, 7, 6]]


@pytest.mark.parametrize("digits", [5, 17])
@pytest.mark.parametrize(("separator", "decimal"), [(",", "."), (";", ","), (" ", ".")])
def test_large_table_is_exact_in_every_block(digits, separator, decimal, tmp_path):
    values = np.random.default_rng(0).normal(size=(700, 120))
    cells = [[f"{value:.{digits}g}" for value in row] for row in values]
    cells[333][7], cells[650][0] = "NA", "+.5"
    lines = [["id", *map(str, range(120)), "class"]]
    lines += [[f"{row:04}", *own, "éb"[row % 2]] for row, own in enumerate(cells)]
    text = "\n".join(separator.join(line) for line in lines).replace(".", decimal)
    (path := tmp_path / "large.csv").write_text(text, encoding="cp1252")
    data = fdagui.read(path)
    cells[333][7] = "nan"
    np.testing.assert_array_equal(data.values, np.array(cells, dtype=float))
    assert data.ids == tuple(f"{row:04}" for row in range(700))
    assert data.columns["class"].tolist() == ["é", "b"] * 350
