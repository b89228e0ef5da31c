import json

import numpy as np
import openpyxl
import pytest

import fdagui
from fdagui import InputError
from fdagui.data import IrregularCurves, tidy
from fdagui.plugin import Cancelled, Reader, hookimpl
from fdagui.plugin.registry import registry
from fdagui.plugin.task import Monitor
from fdagui.storage.reading import BadFiles, join_labels, write_clean_table

X = np.arange(400, 700, 2.5)


def shape(x):
    return np.sin(x / 50)


@pytest.fixture
def save(tmp_path):
    def save(name, content=X, header=""):
        (path := tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(content, encoding="utf-8")
        else:
            np.savetxt(
                path, np.c_[content, shape(content)], delimiter=",", header=header, comments=""
            )
        return path

    return save


def test_x_that_differs_by_rounding_is_one_grid(save):
    x = np.linspace(850, 1050, 100)
    data = fdagui.read(save("a.csv", x), save("b.csv", x.round(2)), save("c.csv", x.round()))
    np.testing.assert_array_equal(data.x, x)
    np.testing.assert_array_equal(data.values[2], shape(x.round()))


def test_different_grids_are_resampled_over_the_range_that_they_share(save):
    files = [save("a.csv"), save("b.csv", np.arange(421, 690, 3.0))]
    data = fdagui.read(files)
    assert (data.x[0], data.x[-1]) == (421, 688)
    np.testing.assert_allclose(data.values, [shape(data.x)] * 2, atol=1e-3)
    assert "resampled" in data.notes[-1] and "set by b" in data.notes[-1]
    assert len(fdagui.read(files, keep_grids=True).curve(0)[0]) == len(X)


def test_a_much_shorter_curve_is_neither_extended_nor_made_the_measure(save):
    data = fdagui.read(save("a.csv"), save("b.csv"), save("short.csv", X[:40]))
    assert np.isnan(data.values).sum(axis=1).tolist() == [0, 0, 80]
    assert "short has 400 to 497.5" in " ".join(data.notes)
    apart = fdagui.read(save("a.csv"), save("far.csv", X + 1000))
    assert isinstance(apart.curves, IrregularCurves)


def test_a_short_file_costs_only_its_own_prediction(save):
    values = shape(X) + np.random.default_rng(0).normal(0, 0.1, (12, len(X)))
    training = fdagui.Dataset.from_arrays(values, X, {"class": ["a", "b"] * 6})
    model = fdagui.fit(training, "class", "fpca(components=2) | lda")
    for keep_grids in (False, True):
        new = fdagui.read(save("a.csv"), save("short.csv", X[:100]), keep_grids=keep_grids)
        assert [own is None for own in model.predict(new)] == [False, True]


def test_a_bad_file_is_listed_and_the_user_decides(save):
    folder = save("a.csv").parent
    save("b.csv"), save("c.csv", ""), save("notes.md", "Remarks"), save(".hidden.csv", "")
    with pytest.raises(BadFiles, match=r"c\.csv: It is empty") as refusal:
        fdagui.read(folder)
    assert list(refusal.value.causes) == [folder / "c.csv"]
    data = fdagui.read(folder, skip_bad=True)
    assert data.ids == ("a", "b")
    assert "Skipped data/c.csv" in data.notes[0] and "notes.md" in data.notes[1]


@pytest.mark.parametrize("odd", ["cm-1,absorbance", "nm,transmittance"])
def test_a_file_of_another_quantity_is_bad(odd, save):
    files = [save(f"{name}.csv", header="nm,absorbance") for name in "ab"] + [
        save("c.csv", header=odd)
    ]
    with pytest.raises(BadFiles, match=r"c\.csv: Its .* but in most files"):
        fdagui.read(files)


def test_each_file_reads_the_same_in_a_folder_as_alone(save):
    texts = [
        "1,5\n2,6\n3,8\n4,7",
        "t,y\n1,5\n2,6\n3,8\n4,7",
        "0,9\n1,5\n2,6\n3,8\n4,7",
        "1;5,5\n2;6\n3;8\n4;7",
        "4,1\n3,2\n2,3\n1,5",
        "1,5\n2,\n3,8\n4,7",
        "Scan 2\n1,5\n2,6\n3,8\n4,7\nEnd",
    ]
    files = [save(f"{at}.csv", text) for at, text in enumerate(texts)]
    together = fdagui.read(files, keep_grids=True)
    for row, file in enumerate(files):
        x, values = fdagui.read(file).curve(0)
        np.testing.assert_array_equal(together.curve(row), [x[values > 0], values[values > 0]])


def test_subfolders_become_columns(save):
    for name in (
        "train/u/1.csv",
        "train/u/2.csv",
        "train/v/1.csv",
        "test/v/10.csv",
        "test/v/9.csv",
    ):
        folder = save(name).parents[2]
    data = fdagui.read(folder)
    assert data.ids == ("test/v/9", "test/v/10", "train/u/1", "train/u/2", "train/v/1")
    assert data.columns["class"].tolist() == list("vvuuv")
    assert data.columns["split"].tolist() == ["test"] * 2 + ["train"] * 3


def test_tables_are_stacked(save):
    data = fdagui.read(
        save("a.csv", "id,fat,1,2,3\n1,4,5,7,6\n2,3,1,1,2"),
        save("b.csv", "id,Fat,1,2,3\n1,,0,2,1\n2,.5,4,2,2"),
    )
    assert data.ids == ("a/1", "a/2", "b/1", "b/2")
    np.testing.assert_array_equal(data.columns["fat"], [4, 3, np.nan, 0.5])
    assert data.columns["file"].tolist() == list("aabb")


def test_files_with_the_same_named_columns_are_channels(save):
    files = [save(f"{name}.csv", "time,ax,ay\n0,1,4\n1,3,6\n2,2,5") for name in "abc"]
    data = fdagui.read(files)
    assert (data.values.shape, data.curves.axes.channels) == ((3, 3, 2), ("ax", "ay"))
    assert len(fdagui.read(files, layout="columns")) == 6


def test_columns_from_file_names(save):
    files = [save(f"{name}.csv") for name in ("oil_5mg_a", "wax_10mg_b_2", "blank")]
    data = fdagui.read(files, name_parts="{kind}_{dose}mg_{}")
    assert data.columns["kind"].tolist() == ["oil", "wax", ""]
    np.testing.assert_array_equal(data.columns["dose"], [5, 10, np.nan])
    assert "blank" in data.notes[-1]
    with pytest.raises(InputError, match="No name fits"):
        fdagui.read(files, name_parts="{a}+{b}")


def test_labels_match_loosely_and_list_the_rest(save):
    files = [save(f"{name}.csv") for name in ("007", "S-1.5", "Öl", "lost")]
    text = "Study 4\n\nNo;File;fat\n1;7;1,5\n2;C:\\runs\\s-1.5.CSV;2\n3;öl;n/a\n4;spare;4\n"
    sheet = save("labels.csv", text)
    data = fdagui.read(files, labels=sheet)
    np.testing.assert_array_equal(data.columns["fat"], [1.5, 2, np.nan, np.nan])
    assert data.notes[-2:] == ("No labels for 1 curve: lost.", "No curves for 1 label row: spare.")
    later = join_labels(fdagui.read(files), sheet)
    assert (later.checksum, later.source.options) == (data.checksum, data.source.options)


def test_labels_that_cannot_be_joined(save):
    files = [save("a.csv"), save("b.csv")]
    with pytest.raises(InputError, match="lists 'a' twice, with 'class' as 'u' and as 'v'"):
        fdagui.read(files, labels=save("labels.csv", "id,class\na,u\nb,u\na,v"))
    with pytest.raises(InputError, match="None of its rows names a curve"):
        fdagui.read(files, labels=save("labels.csv", "id,class\nc,u\nd,v"))


def test_labels_for_replicates_join_on_a_shared_column(save):
    table = save("a.csv", "id,sample,1,2,3\n1,p,5,7,6\n2,p,1,1,2\n3,q,4,2,2\n4,q,4,2,3")
    data = fdagui.read(table, labels=save("labels.csv", "sample,fat\nq,2\np,9"))
    assert data.columns["fat"].tolist() == [9, 9, 2, 2]


def test_source_gives_the_data_again(files, monkeypatch, tmp_path):
    monkeypatch.chdir(files / "tables")
    data = fdagui.read(
        "folder_with_labels",
        labels="folder_with_labels/labels.csv",
        where="class=control",
        decimal="point",
    )
    monkeypatch.chdir(tmp_path)
    again = fdagui.read(*data.source.paths, **json.loads(json.dumps(data.source.options)))
    assert (len(data), data.name, again.checksum) == (6, "folder_with_labels", data.checksum)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("clen.csv", {}, "no file.*Did you mean 'clean.csv'"),
        ("clean.csv", {"layuot": "rows"}, "Did you mean 'layout'"),
        ("clean.csv", {"layout": "row"}, "'rows', 'columns'"),
        ("clean.csv", {"where": "class=contrl"}, "Did you mean 'control'"),
    ],
)
def test_slips_get_the_nearest_name(name, options, message, files):
    with pytest.raises(InputError, match=message):
        fdagui.read(files / "tables" / name, **options)


def test_a_huge_table_is_refused_from_its_first_block(save):
    path = save("huge.csv", ("1.5," * 999 + "2\n") * 200)
    with path.open("r+b") as file:
        file.truncate(1_200_000_000)
    with pytest.raises(InputError, match=r"huge\.csv: .* the limit is 250,000,000"):
        fdagui.read(path)


def test_the_limit_holds_for_a_folder(save, monkeypatch):
    monkeypatch.setattr(tidy, "MOST_VALUES", 300)
    with pytest.raises(InputError, match="the limit is 300"):
        fdagui.read([save(f"{name}.csv") for name in "abc"])


def test_reading_reports_progress_and_can_be_cancelled(save):
    seen = []
    monitor = Monitor(lambda progress: (seen.append(progress.message), monitor.cancel()))
    with pytest.raises(Cancelled):
        fdagui.read([save(f"{name}.csv") for name in "abc"], monitor=monitor)
    assert seen == ["Reading file 1 of 3"]


def test_a_third_partys_reader_needs_only_extensions_and_read(save):
    class Tally(Reader):
        id, extensions = "tally", (".txt",)

        def read(self, path, task):
            return fdagui.Dataset.from_arrays([[len(word) for word in path.read_text().split()]])

    class Plugin:
        @hookimpl
        def fdagui_methods(self):
            return [Tally]

    registry().add(Plugin(), "tally")
    try:
        data = fdagui.read(save("a.txt", "I II III"), save("b.txt", "III I I"))
        assert (data.ids, data.values[1].tolist()) == (("a", "b"), [3, 1, 1])
        with pytest.raises(InputError, match=r"c\.txt: .*no curves"):
            fdagui.read(save("c.txt", ""))
    finally:
        registry().remove("tally")


def test_text_stays_text_in_a_workbook(tmp_path):
    data = fdagui.Dataset.from_arrays(
        [[1, 3, 2]] * 2, [5, 6, 7], {"2024": ["=1+1", "b"]}, ["007", "=A1"]
    )
    write_clean_table(data, path := tmp_path / "clean.xlsx")
    sheet = openpyxl.load_workbook(path).active
    assert [(cell.value, cell.data_type) for cell in sheet[2][:2]] == [("007", "s"), ("=1+1", "s")]
    again = fdagui.read(path)
    assert (again.ids, again.x.tolist()) == (data.ids, [5, 6, 7])
