"""Nothing is lost or made up where files, sweeps and labels are brought together."""

import gzip
import zipfile

import numpy as np
import openpyxl
import pytest

import fdagui
from fdagui import Dataset, InputError
from fdagui.data import edits
from fdagui.recipes.defaults import completed, usable_curves
from fdagui.recipes.text import Recipe
from fdagui.storage.reading import BadFiles, write_clean_table

X = np.arange(130) / 100


@pytest.fixture
def save(tmp_path):
    rng = np.random.default_rng(0)

    def save(name, x=X, header="time (s),force", scale=1.0):
        (path := tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(x, str):
            path.write_text(x, encoding="utf-8")
        else:
            values = scale * (0.5 + 0.4 * np.sin(4 * x) + rng.normal(0, 0.01, len(x)))
            np.savetxt(path, np.c_[x, values], "%.6g", ",", header=header, comments="")
        return path

    return save


def lengths(data):
    return [int(np.isfinite(data.curve(row)[1]).sum()) for row in range(len(data))]


def test_trials_keep_their_own_lengths(save):
    assert lengths(fdagui.read([save(f"{n}.csv", X[:n]) for n in (120, 129, 130)])) == [
        120,
        129,
        130,
    ]
    rates = [save(f"r{end}.csv", np.linspace(0, end, 101)) for end in (1.1, 1.2, 1.3)]
    assert [fdagui.read(rates).curve(row)[0][-1] for row in range(3)] == [1.1, 1.2, 1.3]


def test_recipes_use_the_shared_range_unless_they_stretch():
    rng, values = np.random.default_rng(0), np.full((60, 130), np.nan)
    for row, length in enumerate(np.repeat(np.linspace(100, 130, 30).astype(int), 2)):
        values[row, :length] = rng.normal(0, 0.3, length)
        values[row, length - 10 : length] += 2 * (row % 2)
    values[0, 90:] = np.nan
    data = Dataset.from_arrays(values, X, {"class": ["a", "b"] * 30})
    curves = usable_curves(data, np.arange(60))
    assert str(completed(Recipe.parse("snv | plsda"), curves)).startswith("crop(start=0")
    assert "stop=0.89" in str(completed(Recipe.parse("bspline | lda"), curves))
    assert str(completed(Recipe.parse("stretch | plsda"), curves)) == "stretch | plsda"
    assert fdagui.evaluate(data, "class", "plsda(components=2)").metrics["accuracy"] < 0.7
    assert (
        fdagui.evaluate(data, "class", "stretch | plsda(components=2)").metrics["accuracy"] > 0.95
    )


def test_a_missing_last_value_is_not_made_up():
    values = np.tile(X, (3, 1))
    values[1, [5, -1]] = np.nan
    curves = usable_curves(Dataset.from_arrays(values, X), np.arange(3))
    np.testing.assert_allclose(curves.values[:, 0], [X[:-1]] * 3)


@pytest.mark.parametrize(
    ("x", "channels", "second"),
    [
        ([0, 1, 2, 3, 2, 1, 0], ("up", "down"), [6, 5, 4, 3]),
        ([3, 2, 1, 0, 0, 1, 2, 3], ("down", "up"), [4, 5, 6, 7]),
        ([0, 1, 2, 0, 1, 2], ("up 1", "up 2"), [3, 4, 5]),
    ],
)
def test_sweeps_over_one_grid_are_channels(x, channels, second):
    data = Dataset.from_arrays([np.arange(len(x))], x)
    assert (data.curves.axes.channels, data.values[0, :, 1].tolist()) == (channels, second)


def test_other_sweeps_lie_along_their_path(save):
    x = np.r_[0:10, 10:-10:-1, -10:1] / 10
    data = Dataset.from_arrays([np.arange(41)], x)
    np.testing.assert_allclose([data.x * 10], data.values)
    rows = (f"{id},{v + k / 999},{at}" for k, id in enumerate("ab") for at, v in enumerate(x))
    long = fdagui.read(save("long.csv", "\n".join(["id,x,value", *rows])), layout="long")
    assert long.values.tolist() == [list(range(41))] * 2


@pytest.mark.parametrize(
    "x",
    [
        np.random.default_rng(0).permutation(60),
        sorted(range(1, 120), key=str),
        np.r_[1000:1100, 400:1000],
        np.r_[350:1000, 990.5:1800],
    ],
)
def test_mere_disorder_is_sorted(x):
    data = Dataset.from_arrays([x], x)
    np.testing.assert_array_equal([data.x, data.values[0]], [np.sort(x)] * 2)


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["1.1", "1.10", "1.2"] * 4, 3),
        ([f"2.{n}" for n in range(1, 12)], 11),
        (["2.5"] * 9 + ["2.50", "3.1", "3.1"], 2),
        (["0.5", "0.50", "1"] * 4, 2),
        (["Co", "CO", "Ni"] * 4, 3),
        (["Co"] * 8 + ["CO", "Ni", "Ni"], 2),
        (["Control", "control", "Sick"] * 4, 2),
    ],
)
def test_labels_stay_apart_unless_one_is_a_stray_spelling(cells, levels, save):
    sheet = "id,class\n" + "".join(f"s{at},{cell}\n" for at, cell in enumerate(cells))
    files = [save(f"s{at}.csv", X[:12]) for at in range(len(cells))]
    data = fdagui.read(files, labels=save("labels.csv", sheet))
    assert len(data.target("class", "classification").classes) == levels
    assert len(data.where(f"class={cells[0]}")) < len(data)


def test_fractions_among_percentages_are_converted(save):
    files = [save(f"{n}.csv", header="nm,reflectance (%)", scale=100) for n in "ab"]
    data = fdagui.read(*files, save("c.csv", header="nm,reflectance"))
    np.testing.assert_allclose(data.values[2], data.values[0], atol=6)
    assert "percent: c." in data.notes[-1] and data.curves.axes.y_unit == "%"


def test_other_units_are_refused_and_a_gulf_in_size_is_named(save):
    files = [save(f"{n}.csv", header="time (s),signal (mV)") for n in "ab"]
    with pytest.raises(BadFiles, match=r"c\.csv: Its values are in V, but in most files"):
        fdagui.read(*files, save("c.csv", header="time (s),signal (V)"))
    data = fdagui.read(*files, save("d.csv", header="time (s),signal", scale=1000))
    assert data.notes[-1].code == "scales" and "values of d are" in data.notes[-1]


def test_replicate_files_join_a_sheet_by_sample(save):
    files = [save(f"{name}.csv") for name in ("M01_1", "M01_2", "M011-1", "M02b", "M03_1")]
    data = fdagui.read(files, labels=save("labels.csv", "id,fat\nM01,4\nM02,5\nM011,6"))
    np.testing.assert_array_equal(data.columns["fat"], [4, 4, 6, 5, np.nan])
    assert data.columns["sample"].tolist() == ["M01", "M01", "M011", "M02", ""]


@pytest.mark.parametrize(("rows", "columns"), [(8, 12), (16, 24)])
def test_plate_maps_are_label_sheets(rows, columns, save):
    def grid(title, cell):
        lines = [[title, *range(1, columns + 1)]]
        lines += [
            [r, *(cell(r, c) for c in range(1, columns + 1))] for r in "ABCDEFGHIJKLMNOP"[:rows]
        ]
        return "\n".join(",".join(map(str, line)) for line in lines)

    sheet = grid("strain", lambda r, c: "" if c == 1 else f"wt{r}") + "\n\n"
    sheet = save("map.csv", sheet + grid("dose", lambda r, c: c / 2))
    data = fdagui.read([save(f"{name}.csv") for name in ("A01", "B2", "p1_h12")], labels=sheet)
    assert data.columns["strain"].tolist() == ["", "wtB", "wtH"]
    assert data.columns["dose"].tolist() == [0.5, 1, 6]


def test_a_wide_label_sheet(save):
    lines = [["id", *(f"c{n}" for n in range(500))], ["a", *["1"] * 500], ["b", *["2"] * 500]]
    sheet = save("labels.csv", "\n".join(map(",".join, lines)))
    assert fdagui.read(save("a.csv"), save("b.csv"), labels=sheet).columns["c499"].tolist() == [
        1,
        2,
    ]


def test_compressed_files_read_as_plain_ones(save, tmp_path):
    files = [save(name) for name in ("sick/a.csv", "sick/b.csv", "well/c.csv")]
    plain = fdagui.read(folder := tmp_path / "data")
    with zipfile.ZipFile(archive := tmp_path / "all.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        for file in files:
            packed.write(file, file.relative_to(folder))
        packed.writestr("__MACOSX/._a.csv", "\0")
    (folder / "sick/b.csv.gz").write_bytes(content := gzip.compress(files[1].read_bytes()))
    files[1].unlink()
    assert fdagui.read(archive).checksum == fdagui.read(folder).checksum == plain.checksum
    assert fdagui.read(folder / "sick/b.csv.gz").ids == ("b",)
    (folder / "well/d.csv.gz").write_bytes(content[:-30])
    with pytest.raises(BadFiles, match=r"d\.csv\.gz: It is cut short"):
        fdagui.read(folder)
    assert fdagui.read(folder, skip_bad=True).checksum == plain.checksum


def test_added_files_leave_the_rows_and_exclusions(save, tmp_path):
    for name in ("sick/a.csv", "sick/b.csv", "well/c.csv"):
        save(name)
    data = edits.exclude(fdagui.read(tmp_path / "data"), [1])
    more = fdagui.add_files(data, save("well/d.csv", np.arange(0.005, 1.2, 0.02)))
    assert (more.ids, more.excluded) == (("a", "b", "c", "d"), (1,))
    assert more.columns["class"].tolist() == ["sick", "sick", "well", "well"]
    np.testing.assert_array_equal(more.values[:3], data.values)
    assert np.isnan(more.values[3, [0, -1]]).all()
    save("sick/e.csv"), (tmp_path / "data/well/d.csv").unlink()
    assert fdagui.add_files(data, tmp_path / "data").ids == ("a", "b", "c", "e")
    with pytest.raises(InputError, match="in the open data already"):
        fdagui.add_files(data, tmp_path / "data/sick/a.csv")
    with pytest.raises(InputError, match="Its x is in nm, but in the open data the x is in s"):
        fdagui.add_files(data, save("f.csv", header="nm,force"))


def test_an_added_trial_gets_its_channels_and_labels(save):
    first, second, third = (
        save(f"{name}.csv", f"time,ax,ay\n0,1,4\n1,3,6\n2,2,{at}") for at, name in enumerate("abc")
    )
    data = fdagui.read(first, second, labels=save("labels.csv", "id,fat\na,1\nb,2\nc,3"))
    more = fdagui.add_files(data, third)
    assert (more.values.shape, more.columns["fat"].tolist()) == ((3, 3, 2), [1, 2, 3])


def test_a_finer_curve_is_not_thinned_to_fit_the_others(save):
    data = fdagui.read(save("a.csv", X[::3]), save("b.csv", X[::3]), save("c.csv", X + 0.001))
    assert np.diff(data.x).max() == pytest.approx(0.01, rel=0.02)


def test_a_workbook_with_a_plate_map_on_each_sheet(save, tmp_path):
    book = openpyxl.Workbook()
    for title, cells in {"pH": [7, 8, 9], "drug": ["u", "v", "w"]}.items():
        sheet = book.create_sheet(title)
        for row in (["", 1, 2, 3], ["A", *cells], ["B", *cells[::-1]]):
            sheet.append(row)
    book.save(path := tmp_path / "map.xlsx")
    columns = fdagui.read(save("A1.csv"), save("B1.csv"), labels=path).columns
    assert (columns["pH"].tolist(), columns["drug"].tolist()) == ([7, 9], ["u", "w"])


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("unit", ["cm⁻¹", "nm", "s"])
def test_a_converted_table_keeps_the_unit_of_x(unit, suffix, tmp_path):
    axes = fdagui.Axes(x_unit=unit)
    data = Dataset.from_arrays([np.sin(X), np.cos(X)], X - 0.5, {"fat": [1.5, 2]}, axes=axes)
    write_clean_table(data, path := tmp_path / f"a{suffix}")
    again = fdagui.read(path)
    assert (again.curves.axes.x_unit, again.columns["fat"].tolist()) == (unit, [1.5, 2])
    np.testing.assert_allclose(again.x, data.x, atol=1e-15)
