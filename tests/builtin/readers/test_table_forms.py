"""Tables as other programs and people write them."""

# One case to a line reads better than wrapped ones.
# ruff: noqa: E501

import numpy as np
import pytest

from fdagui import InputError
from fdagui.data import IrregularCurves
from fdagui.plugin import Ambiguous
from fdagui.storage.reading import read, read_text

X = np.arange(400, 440, 2)
VALUES = (
    np.exp(-(((X - np.array([[412], [425], [417], [430], [410], [421]])) / 9) ** 2)) + 0.1
).round(4)
IDS = ("a1", "b7", "c3", "d9", "e2", "f4")
CLASSES = ["u", "v", "u", "v", "u", "v"]
FAT = [22.5, 40.1, 8.4, 5.9, 25.5, 42.7]
POSITIONS = np.arange(1, len(X) + 1)
NUMBERED = tuple("123456")


def table(*rows, separator=","):
    return "\n".join(separator.join(map(str, row)) for row in rows) + "\n"


def wide(header, *beside, after=(), values=VALUES, separator=","):
    rows = [[*(c[i] for c in beside), *values[i], *(c[i] for c in after)] for i in range(6)]
    return table(*([] if header is None else [header]), *rows, separator=separator)


def down(*headers, x=X, before=()):
    return table(*headers, *([*(c[i] for c in before), x[i], *VALUES[:, i]] for i in range(len(X))))


def long(header, row, by_x=False):
    pairs = [(i, j) for i in range(6) for j in range(len(X))]
    pairs = sorted(pairs, key=lambda pair: pair[::-1]) if by_x else pairs
    return table(*([] if header is None else [header]), *(row(i, j) for i, j in pairs))


def pairs(*headers):
    return table(
        *headers, *([c for i in range(6) for c in (X[j], VALUES[i, j])] for j in range(len(X)))
    )


CLEAN = wide(["id", "class", *X], IDS, CLASSES)
LINES = CLEAN.splitlines(keepends=True)
C = {"class": CLASSES}

# name: text, x, ids, columns
FORMS = {
    "pandas index": (wide(["", "id", "class", *X], range(6), IDS, CLASSES), X, IDS, C),
    "pandas index saved twice": (wide(["", "Unnamed: 0", "id", *X], range(6), range(6), IDS), X, IDS, {}),
    "pandas named index": (wide(["", *X], IDS), X, IDS, {}),
    "pandas numbered columns": (wide(["", *range(len(X)), "class"], range(6), after=[CLASSES]), POSITIONS - 1, tuple("012345"), C),
    "pandas numbered label": (wide(range(len(X) + 1), after=[[1, 2, 1, 2, 3, 3]]), POSITIONS - 1, NUMBERED, {"20": [1, 2, 1, 2, 3, 3]}),
    "R write.csv": (wide(['""', '"class"', *(f'"X{x}"' for x in X)], [f'"{i}"' for i in NUMBERED], CLASSES), X, NUMBERED, C),
    "R write.table": (wide(['"fat"', *(f'"X{x}"' for x in X)], [f'"{i}"' for i in IDS], FAT, separator=" "), X, IDS, {"fat": FAT}),
    "R negative x": (wide(["id", *(f"X{x}".replace("-", ".") for x in X - 410)], IDS), X - 410, IDS, {}),
    "MATLAB names": (wide(["id", *(f"x{x:g}".replace(".", "_") for x in X / 4)], IDS), X / 4, IDS, {}),
    "numpy comment header": ("# " + wide(["fat", *X], FAT, separator=" "), X, NUMBERED, {"fat": FAT}),
    "x alone above": (wide(X), X, NUMBERED, {}),
    "uneven x alone above": (wide(X**2), X**2, NUMBERED, {}),
    "zero in the corner": (wide([0, *X], NUMBERED), X, NUMBERED, {}),
    "no header": (wide(None), POSITIONS, NUMBERED, {}),
    "no header, ids": (wide(None, IDS, CLASSES), POSITIONS, IDS, {"column B": CLASSES}),
    "no header, label first": (wide(None, [1, 2, 1, 2, 2, 1], separator="\t"), POSITIONS, NUMBERED, {"column A": [1, 2, 1, 2, 2, 1]}),
    "no header, sorted label first": (wide(None, [0, 0, 0, 1, 1, 1]), POSITIONS, NUMBERED, {"column A": [0, 0, 0, 1, 1, 1]}),
    "no header, label last": (wide(None, after=[[0.0, 1.0, 0.0, 1.0, 1.0, 0.0]]), POSITIONS, NUMBERED, {"column U": [0, 1, 0, 1, 1, 0]}),
    "no header, numbered, amounts": (wide(None, NUMBERED, FAT), POSITIONS, NUMBERED, {"column B": FAT}),
    "names but no x": (wide(["id", "fat", *(f"p{c}" for c in "abcdefghijklmnopqrst")], IDS, FAT), POSITIONS, IDS, {"fat": FAT}),
    "annotations named, curves not": (wide(["id", "fat", *[""] * len(X)], IDS, FAT), POSITIONS, IDS, {"fat": FAT}),
    "V1 and so on": (wide(["class", *(f"V{i}" for i in POSITIONS)], CLASSES), POSITIONS, NUMBERED, C),
    "numbered annotations": (wide(["id", "y1", "y2", "y3", *X], IDS, FAT, FAT, FAT), X, IDS, dict.fromkeys(["y1", "y2", "y3"], FAT)),
    "ratio after falling x": (wide(["id", *X[::-1], "ratio"], IDS, after=[FAT], values=VALUES[:, ::-1]), X, IDS, {"ratio": FAT}),
    "rising amounts first": (wide(["conc", *X], sorted(FAT)), X, NUMBERED, {"conc": sorted(FAT)}),
    "time as an annotation": (wide(["id", "time", *X], IDS, range(0, 60, 10)), X, IDS, {"time": list(range(0, 60, 10))}),
    "numeric ids": (wide(["sample", *X], range(101, 107)), X, tuple(map(str, range(101, 107))), {}),
    "ids like numbers": (wide(["id", *X], ids := ("1.1", "1.10", "1E5", "1_2", "NA", "007")), X, ids, {}),
    "wavenumbers with units": (wide(["id", *(f"{x} cm-1" for x in X)], IDS), X, IDS, {}),
    "prefix and dash": (wide(["id", *(f"wl-{x}" for x in X)], IDS), X, IDS, {}),
    "units row": (LINES[0] + table(["", "", *["nm"] * len(X)]) + "".join(LINES[1:]), X, IDS, C),
    "point numbers above x": (table(["", "", *POSITIONS]) + CLEAN, X, IDS, C),
    "point numbers below x": (LINES[0] + table(["", "", *POSITIONS]) + "".join(LINES[1:]), X, IDS, C),
    "group names above": (table(["About", "", "Absorbance"]) + CLEAN, X, IDS, C),
    "numbers in the title": ("Range,400,438\nScans,16\n" + CLEAN + "\nOperator,Kim,2026\n", X, IDS, C),
    "repeated header": ("".join([*LINES[:4], LINES[0], *LINES[4:]]), X, IDS, C),
    "section title": ("".join([*LINES[:4], "\nSecond day\n", *LINES[4:]]), X, IDS, C),
    "summary rows": (CLEAN + table(["Mean", "", *VALUES.mean(0)], ["SD", "", *VALUES.std(0)]), X, IDS, C),
    "sep line": ("sep=;\n" + CLEAN.replace(",", ";"), X, IDS, C),
    "trailing separators": (CLEAN.replace("\n", ",,\n"), X, IDS, C),
    "trailing separators in the data only": (LINES[0] + "".join(LINES[1:]).replace("\n", ",\n"), X, IDS, C),
    "aligned with spaces": (CLEAN.replace(",", "   "), X, IDS, C),
    "spaces and decimal commas": (CLEAN.replace(",", " ").replace(".", ","), X, IDS, C),
    "points above, commas below": (wide(["id", *(X + 0.125)], IDS, values=np.char.replace(VALUES.astype(str), ".", ","), separator=";"), X + 0.125, IDS, {}),
    "thousands in x": (wide(["id", *(f'"{x:,}"' for x in X * 10)], IDS), X * 10, IDS, {}),
    "Excel's text formula": (wide(["id", *X], [f'="00{i}"' for i in NUMBERED]), X, tuple(f"00{i}" for i in NUMBERED), {}),
    "line break in a cell": (wide(["id", "note", *X], IDS, ['"x,\ny"'] * 6), X, IDS, {"note": ["x, y"] * 6}),
    "inches": (wide(["id", "size", *X], IDS, ['5" disc'] * 6), X, IDS, {"size": ['5" disc'] * 6}),
    "ISO dates": (wide(["id", *(f"2026-03-{d:02}" for d in POSITIONS)], IDS), POSITIONS - 1, IDS, {}),
    "day first": (wide(["id", *(f"{d:02}/03/2026" for d in POSITIONS)], IDS), POSITIONS - 1, IDS, {}),
    "month first": (wide(["id", *(f"3/{d}/26" for d in POSITIONS)], IDS), POSITIONS - 1, IDS, {}),
    "months in words": (wide(["id", *(f"{d} Mar 2026" for d in POSITIONS)], IDS), POSITIONS - 1, IDS, {}),
    "clock past midnight": (wide(["id", *(f"{(h + 19) % 24}:00" for h in POSITIONS)], IDS), POSITIONS - 1, IDS, {}),
    "dates as an annotation": (wide(["id", "date", *X], IDS, days := [f"2026-03-0{d}" for d in NUMBERED]), X, IDS, {"date": days}),
    "columns": (down(["nm", *IDS]), X, IDS, {}),
    "columns, no header": (down(), X, NUMBERED, {}),
    "columns, blank corner": (down(["", *IDS]), X, IDS, {}),
    "columns, numbered": (down(["wavelength", *NUMBERED]), X, NUMBERED, {}),
    "columns, numbered, blank corner": (down(["", *NUMBERED]), X, NUMBERED, {}),
    "columns, S1 and so on": (down(["", *(ids := tuple(f"S{i}" for i in NUMBERED))]), X, ids, {}),
    "columns, from pandas": (down(["", "band", *IDS], before=[range(len(X))]), X, IDS, {}),
    "columns, all numbered": (down(range(7)), X, NUMBERED, {}),
    "columns, turned round": (down(["id", *IDS], ["class", *CLASSES], ["fat", *FAT]), X, IDS, {**C, "fat": FAT}),
    "columns, class last": (down(["nm", *IDS]) + table(["class", *CLASSES]), X, IDS, C),
    "columns, class as header": (down(["wavelength", *CLASSES]), X, NUMBERED, {"label": CLASSES}),
    "columns, merged cells": (down(["", "u", "", "", "v", "", ""], ["nm", *IDS]), X, IDS, {"label": list("uuuvvv")}),
    "columns, units row": (down(["wavelength", *IDS], ["nm", *["AU"] * 6]), X, IDS, {}),
    "columns, units in x": (down(["", *IDS], x=[f"{x} nm" for x in X]), X, IDS, {}),
    "columns, pixel first": (down(["pixel", "wavelength", *IDS], before=[POSITIONS]), X, IDS, {}),
    "columns, time stamps": (down(["when", *IDS], x=[f"01/02/2026 10:{m:02}:00" for m in POSITIONS]), POSITIONS - 1, IDS, {}),
    "columns, no x": (table(IDS, *VALUES.T), POSITIONS, IDS, {}),
    "pairs": (pairs([c for i in IDS for c in ("nm", i)]), X, IDS, {}),
    "pairs, no header": (pairs(), X, NUMBERED, {}),
    "pairs, from a Cary": (pairs([c for i in IDS for c in (i, "")], ["Wavelength (nm)", "Abs"] * 6) + "\na1\nScan rate,600\n", X, IDS, {}),
    "pairs, with suffixes": (pairs([f"{i}_{axis}" for i in IDS for axis in "xy"]), X, IDS, {}),
    "long, no header": (long(None, lambda i, j: [IDS[i], X[j], VALUES[i, j]]), X, IDS, {}),
    "long, numeric ids": (long(None, lambda i, j: [i + 1, X[j], VALUES[i, j]]), X, NUMBERED, {}),
    "long, unknown names": (long(["mouse", "q", "r", "fat"], lambda i, j: [IDS[i], X[j], VALUES[i, j], FAT[i]]), X, IDS, {"fat": FAT}),
    "long, melted": (long(["", "id", "class", "variable", "value"], lambda i, j: [6 * j + i, IDS[i], CLASSES[i], f"X{X[j]}", VALUES[i, j]], by_x=True), X, IDS, C),
    "long, melted from columns": (long(["nm", "variable", "value"], lambda i, j: [X[j], IDS[i], VALUES[i, j]]), X, IDS, {}),
    "long, x first": (long(["time", "od", "well"], lambda i, j: [X[j], VALUES[i, j], IDS[i]], by_x=True), X, IDS, {}),
    "long, merged cells": (long(["id", "class", "t", "y"], lambda i, j: [*([IDS[i], CLASSES[i]] if j == 0 else ["", ""]), X[j], VALUES[i, j]]), X, IDS, C),
    "long, with age": (long(["id", "age", "day", "value"], lambda i, j: [IDS[i], FAT[i], X[j], VALUES[i, j]]), X, IDS, {"age": FAT}),
    "long, replicates": (long(["sample", "rep", "nm", "abs"], lambda i, j: ["uv"[i // 3], i % 3, X[j], VALUES[i, j]]), X, ("u 0", "u 1", "u 2", "v 0", "v 1", "v 2"), {"sample": list("uuuvvv"), "rep": [0, 1, 2] * 2}),
    "long, runs in turn": (long(["batch", "timestamp", "ph"], lambda i, j: [IDS[i], f"2026-03-0{i + 1}T0{i}:{j:02}:00", VALUES[i, j]]), POSITIONS - 1, IDS, {}),
    "stacked without ids": (long(None, lambda i, j: [X[j], VALUES[i, j]]), X, NUMBERED, {}),
    "Raman map": (long(["#X", "#Y", "#Wave", "#Intensity"], lambda i, j: [i % 3, i // 3, X[j], VALUES[i, j]]), X, NUMBERED, {"#X": [0, 1, 2] * 2, "#Y": [0, 0, 0, 1, 1, 1]}),
}  # fmt: skip


@pytest.mark.parametrize("form", FORMS)
def test_form_gives_the_same_curves(form):
    text, x, ids, columns = FORMS[form]
    data = read_text(text)
    assert data.ids == ids
    np.testing.assert_allclose(data.x, x)
    np.testing.assert_array_equal(data.values, VALUES)
    assert {name: column.tolist() for name, column in data.columns.items()} == columns


ONE = table(*zip(X, VALUES[0], strict=True))
SWEEP = np.r_[np.arange(0, 1, 0.05), np.arange(1, 0, -0.05)].round(2)

REFUSED = {
    "cut short": (CLEAN[:-40], "Row 7 stops after column .* cut short"),
    "a cell lost": (CLEAN.replace(f",{VALUES[1, 12]}", "", 1), "Row 3 stops"),
    "a cell too many": (CLEAN.replace(f"{VALUES[1, 12]}", "0,5", 1), "Row 3 has 23 cells"),
    "a slip in x": (CLEAN.replace("410", "4l0", 1), "'4l0' in row 1, column 8"),
    "x missing": (CLEAN.replace(",410,", ",,", 1), "x value in row 1, column 8"),
    "a slip in the first curve": (wide(None).replace(str(VALUES[0, 3]), "oops", 1), "'oops' in row 1"),
    "a slip in two columns": (ONE.replace("404", "4O4"), "'4O4' in row 3"),
    "a word among two columns": (ONE.replace(str(VALUES[0, 1]), "over"), "'over' in row 2"),
    "a slip in the last value": (ONE + "440,1.O\n", "'1.O' in row 21"),
    "a slip in the last x": (ONE + "44O,1.0\n", "'44O' in row 21"),
    "the first x lost": (ONE.replace("400", "n/a"), "x value in row 1, column 1"),
    "two columns cut short": (ONE + "44", "Row 21 stops"),
    "a number split in two": (ONE.replace(str(VALUES[0, 5]), "1,25"), "Row 6"),
    "two classes for one curve": (long(["id", "class", "t", "y"], lambda i, j: [IDS[i], "w" if i == j == 2 else "u", X[j], VALUES[i, j]]), "'u' in row 42 and 'w' in row 44"),
    "labels alone": (table(["id", "fat", "water"], *zip(NUMBERED, FAT, FAT, strict=True)), "no curves"),
    "prose": ("Dear all,\nthe 2 runs went well.\n", "no curves"),
}  # fmt: skip


@pytest.mark.parametrize("fault", REFUSED)
def test_fault_is_named(fault):
    text, message = REFUSED[fault]
    with pytest.raises(InputError, match=message):
        read_text(text)


@pytest.mark.parametrize(
    ("text", "option", "value", "x", "first"),
    [
        ("id,1/2/26,2/2/26,3/2/26\na,5,6,4", "dates", "day-first", [0, 1, 2], [5, 6, 4]),
        ("id,1/2/26,2/2/26,3/2/26\na,5,6,4", "dates", "month-first", [0, 31, 59], [5, 6, 4]),
        (
            '1,"1,024"\n2,987\n3,"1,300"\n4,640',
            "decimal",
            "point",
            [1, 2, 3, 4],
            [1024, 987, 1300, 640],
        ),
        (
            "1;1.024\n2;987\n3;1.300\n4;640",
            "decimal",
            "comma",
            [1, 2, 3, 4],
            [1024, 987, 1300, 640],
        ),
    ],
)
def test_ambiguity_is_asked_about(text, option, value, x, first):
    with pytest.raises(Ambiguous, match=f"--{option}"):
        read_text(text)
    data = read_text(text, **{option: value})
    assert (data.x.tolist(), data.values[0].tolist()) == (x, first)


@pytest.mark.parametrize(
    ("cell", "number"),
    [("0,125", 0.125), ("−0,5", -0.5), ("1.234,5", 1234.5), ("1 234,5", 1234.5), ("1,5D-03", 0.0015),
     ("12,5 %", 12.5), ("#DIV/0!", np.nan), ("n/a", np.nan), ("inf", np.nan), ("１２", 12)],
)  # fmt: skip
def test_spellings_of_a_number(cell, number):
    data = read_text(f"id;1;2;3\na;0,25;{cell};0,5\nb;0,75;0,5;1")
    np.testing.assert_equal(data.values[0, 1], number)


@pytest.mark.parametrize(
    "text",
    [ONE, "wavelength,absorbance\n" + ONE, "20\n" + ONE, table(X, VALUES[0]), table(["id", *X], ["a", *VALUES[0]]),
     table(VALUES[0]), table(*VALUES[:1].T), table(["signal"], *VALUES[:1].T), "0,1\n" + ONE,
     table(*VALUES[:1].T).replace(".", ",")],
)  # fmt: skip
def test_single_curve(text):
    np.testing.assert_array_equal(read_text(text).values, VALUES[:1])


def test_durations_as_x():
    times = [f"{at // 2} h {at % 2 * 30} min".removesuffix(" 0 min") for at in range(len(X))]
    assert read_text(wide(["id", *times], IDS)).x[:4].tolist() == [0, 30, 60, 90]


def test_events_beside_a_recording_are_annotations():
    marks = {404: "R", 420: "R", 410: "T"}
    rows = ([x, y, marks.get(x, "")] for x, y in zip(X, VALUES[0], strict=True))
    data = read_text(table(["time", "ecg", "event"], *rows))
    assert (data.columns["event R"][0], data.columns["event T"][0]) == ("404 420", 410)


def test_channels_that_begin_far_down_a_long_table_are_found():
    rows = ([id, name, t, t % 7] for name in "xy" for id in range(80) for t in range(400))
    assert read_text(table(["id", "channel", "t", "value"], *rows)).values.shape == (80, 400, 2)


def test_rising_curves_are_not_taken_for_x():
    growth = VALUES.cumsum(axis=1).round(4) + 50
    np.testing.assert_array_equal(read_text(wide(None, values=growth)).values, growth)
    np.testing.assert_array_equal(read_text(table(*np.c_[X, growth[:5].T])).values, growth[:5])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id,0,1,1,2\na,0,2,4,6", [0, 3, 6]),
        ("x,y\n0,0\n1,2\n1,4\n2,6", [0, 3, 6]),
        ("id,t,value\na,0,0\na,1,6\na,1,\na,1,6\na,2,1", [0, 6, 1]),
    ],
)
def test_repeated_x_is_averaged_with_a_note(text, expected):
    data = read_text(text)
    assert (data.x.tolist(), data.values[0].tolist()) == ([0, 1, 2], expected)
    assert any("averaged" in note for note in data.notes)


@pytest.mark.parametrize(
    "text",
    [
        long(["id", "t", "ax", "ay"], lambda i, j: [IDS[i], X[j], VALUES[i, j], -VALUES[i, j]]),
        table(["id", "sensor", *X], *([IDS[i], n, *s * VALUES[i]] for n, s in (("ax", 1), ("ay", -1)) for i in range(6))),
        wide(["id", *(f"{n}_{x}" for n in ("ax", "ay") for x in X)], IDS, values=np.c_[VALUES, -VALUES]),
        table(["id", "t", "channel", "value"], *([IDS[i], X[j], n, s * VALUES[i, j]] for i in range(6) for j in range(len(X)) for n, s in (("ax", 1), ("ay", -1)))),
    ],
)  # fmt: skip
def test_channels(text):
    data = read_text(text)
    assert (data.ids, data.curves.axes.channels) == (IDS, ("ax", "ay"))
    np.testing.assert_array_equal(data.values, np.stack([VALUES, -VALUES], axis=-1))


def test_sparse_curves_keep_their_own_x():
    in_long = read_text("id,t,value\na,1,5\na,4,6\nb,2,7\nb,3,8\nb,9,9\nc,5,1\n")
    in_wide = read_text("id,1,2,3,4,5,9\na,5,,,6,,\nb,,7,8,,,9\nc,,,,,1,\n")
    for data in (in_long, in_wide):
        assert isinstance(data.curves, IrregularCurves)
        assert [part.tolist() for part in data.curve(1)] == [[2, 3, 9], [7, 8, 9]]


def test_curves_of_different_lengths_are_not_extended():
    rows = [[IDS[i], *VALUES[i, : len(X) - i]] for i in range(6)]
    data = read_text(table(["id", *X], *rows))
    assert np.isnan(data.values).sum(axis=1).tolist() == list(range(6))
    assert any("5 curves lack the start or the end" in note for note in data.notes)


@pytest.mark.parametrize("name", ["growth", "fungi", "beer", "phoneme256_aa_ao", "ecg200"])
@pytest.mark.parametrize("count", [1, 3, 50])
def test_real_curves_are_found_whichever_way_they_lie(name, count, shared):
    data = read(shared / "data" / "reference" / f"{name}.csv")
    x, values = data.x[:200], data.values[:count, :200]
    numbers = range(1, count + 1)
    for text in (
        table(*values),
        table(x, *values),
        table(["", *x], *np.c_[numbers, values]) if count > 1 else table(*values.T),
        table(*np.c_[x, values.T]),
    ):
        np.testing.assert_array_equal(read_text(text).values, values)


def test_annotation_types():
    cells = {
        "count": [1, 2, 3, 4, 5, 6],
        "dose": [1, "NA", 3, "n/a", "-", 6],
        "stray": [1.5, 2, "<3", 4, 5, 6],
        "code": ["01", "02", "01", "02", "01", "02"],
        "drug": ["none", "-", "NA", "none", "+", "+"],
        "genotype": ["AA", "Aa", "aa", "AA", "AA", "aa"],
    }
    data = read_text(wide(["id", *cells, *X], IDS, *cells.values()))
    assert [column.dtype.kind for column in data.columns.values()] == list("ifUUUU")
    assert data.columns["drug"].tolist() == ["none", "-", "", "none", "+", "+"]
    assert data.columns["genotype"].tolist() == cells["genotype"]
    assert data.columns["stray"][2] == "<3"


def test_every_guess_can_be_overridden():
    data = read_text(CLEAN, id_column="class", value_columns="D:F", last_row=4)
    assert (data.ids, data.x.tolist()) == (("u", "v", "u"), [402, 404, 406])
    assert read_text(wide(X), header_row=0, layout="rows").values[0].tolist() == X.tolist()
    assert len(read_text(down(), layout="columns", x_column="none")) == 7
    assert read_text(down(["t", *IDS]), layout="channels").curves.axes.channels == IDS
    with pytest.raises(InputError, match="Did you mean 'class'"):
        read_text(CLEAN, id_column="clas")


@pytest.mark.parametrize("mark", [" ", "\u202f", "."])
def test_marks_for_thousands_with_decimal_commas(mark):
    def typed(number):
        return f"{number:,.1f}".replace(",", "_").replace(".", ",").replace("_", mark)

    x, values = X + 1000, (VALUES * 900 + 1000).round(1)
    across = table(
        ["id", "fat", *(typed(at).removesuffix(",0") for at in x)],
        *([name, 0.25, *map(typed, curve)] for name, curve in zip(IDS, values, strict=True)),
        separator=";",
    )
    downwards = table(["nm", *IDS], *(map(typed, row) for row in np.c_[x, values.T]), separator=";")
    for text in across, downwards:
        data = read_text(text)
        np.testing.assert_array_equal(data.x, x)
        np.testing.assert_array_equal(data.values, values)


def test_a_damaged_first_point_is_not_taken_for_a_heading():
    with pytest.raises(InputError, match="x value in row 2"):
        read_text(down(["nm", *IDS], x=["", *X[1:]]))
    text = long(["id", "date", "value"], lambda i, j: [IDS[i], f"2026-03-{j + 1:02}", VALUES[i, j]])
    with pytest.raises(InputError, match=r"'about 0\.269' in row 2"):
        read_text(text.replace("0.269", "about 0.269", 1))


@pytest.mark.parametrize("gap", [1, 25])
def test_an_empty_value_does_not_end_a_long_table_with_some_numeric_ids(gap):
    ids, values = ["101", "103b", "104", "105", "106", "107b"], VALUES.astype(object)
    values.flat[[len(X) + gap, -gap - 2]] = ""
    text = long(
        ["id", "class", "nm", "value"], lambda i, j: [ids[i], CLASSES[i], X[j], values[i, j]]
    )
    np.testing.assert_array_equal(
        read_text(text).values, np.where(values == "", np.nan, values).astype(float)
    )


def test_two_curves_in_rows_are_not_taken_for_pairs():
    data = read_text(table(["id", *(f"{at} nm" for at in X)], *np.c_[IDS, VALUES][:2]))
    assert data.ids == IDS[:2]
    np.testing.assert_array_equal(data.values, VALUES[:2])


COUNTS = (VALUES * 9).round()
DAYS = [f"2026-02-{day:02}" for day in range(1, 7)]
RISING = VALUES.cumsum(axis=1).round(4) + 50 * np.eye(6, 1)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (long(["id", "y", "nm", "OD"], lambda i, j: [IDS[i], FAT[i], X[j], VALUES[i, j]]), VALUES),
        (long(["id", "nm", "signal"], lambda i, j: [IDS[i], X[j], COUNTS[i, j]]), COUNTS),
        (wide([*X, "age"], after=[[61, 25, 47, 33, 70, 52]]), VALUES),
        (wide(["id", "date", *(f"t{at}" for at in X)], IDS, DAYS), VALUES),
        (wide(["id", *X], IDS, values=RISING), RISING),
        (down(["nm", *IDS], ["date", *DAYS]), VALUES),
        (pairs([c for id in (101, "104b", 107, 110, 113, 116) for c in ("nm", id)]), VALUES),
    ],
    ids=["y", "counts", "age", "date", "rising", "row of dates", "numbered pairs"],
)
def test_annotations_that_resemble_x_or_values_are_not_taken_for_them(text, values):
    data = read_text(text)
    np.testing.assert_array_equal(data.x, X)
    np.testing.assert_array_equal(data.values, values)


def test_a_long_table_of_long_recordings_opens_unasked():
    rows = (
        f"{id},{at / 500},{np.sin(at / 90 + id):.4f}" for id in range(3) for at in range(40_000)
    )
    assert read_text("\n".join(["id,x,value", *rows])).values.shape == (3, 40_000)
