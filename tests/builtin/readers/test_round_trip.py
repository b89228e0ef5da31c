"""The same curves, saved in any combination of forms, read back the same."""

import csv
import io
import tempfile
from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import fdagui
from fdagui.storage.reading import write_clean_table

NAMES = ["007", "Probe ä", "a<b", "=1+1", "$a$", "#let", "a, b", 'the "good"', "S-5", "1.10", "k;l"]


@st.composite
def curves(draw):
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    count, points = draw(st.integers(2, 9)), draw(st.integers(8, 70))
    steps = rng.integers(1, 4, points) if draw(st.booleans()) else np.ones(points)
    x = draw(st.sampled_from([-20, 0, 400, 3600])) + steps.cumsum() * draw(
        st.sampled_from([0.25, 2])
    )
    values = np.sin(np.linspace(0, 5, points) + rng.uniform(0, 6, (count, 1)))
    values = (values + rng.normal(0, 0.02, values.shape)).round(5) * draw(
        st.sampled_from([1, 1e-18, 1e9])
    )
    if draw(st.booleans()):
        values[rng.integers(count), rng.integers(1, points - 1)] = np.nan
    columns = {"class": rng.permutation(np.resize(["low", "high"], count))}
    if draw(st.booleans()):
        columns["fat"] = rng.uniform(1, 50, count).round(2)
    return fdagui.Dataset.from_arrays(values, x, columns, draw(st.permutations(NAMES))[:count])


@st.composite
def saved(draw, data):
    separator = draw(st.sampled_from(",;\t"))
    decimal, gap = draw(st.sampled_from(".,")), draw(st.sampled_from(["", "NA", "NaN", "#N/A"]))
    way = draw(st.sampled_from([1, -1]))

    def cell(value):
        if isinstance(value, str):
            return value
        return (
            gap if value != value else repr(float(value)).removesuffix(".0").replace(".", decimal)
        )

    x, values = data.x[::way], data.values[:, ::way]
    beside = [[id, *(own[row] for own in data.columns.values())] for row, id in enumerate(data.ids)]
    headers = ["id", *data.columns]
    layout = draw(st.sampled_from(["rows", "rows, annotations last", "columns", "long"]))
    if layout == "long":
        rows = [[*headers, "wavelength (nm)", "absorbance"]]
        rows += [
            [*own, *point]
            for own, y in zip(beside, values, strict=True)
            for point in zip(x, y, strict=True)
        ]
    elif layout == "columns":
        rows = [[name, *own] for name, *own in zip(["nm", *data.columns], *beside, strict=True)]
        rows += np.c_[x, values.T].tolist()
    else:
        form = draw(st.sampled_from(["{}", "{} nm", "nm_{}"]))
        pairs = zip([headers, *beside], [[form.format(cell(at)) for at in x], *values], strict=True)
        last = "last" in layout
        rows = [[own[0], *y, *own[1:]] if last else [*own, *y] for own, y in pairs]
    rows = [
        [*map(cell, row), *[""] * draw(st.shared(st.integers(0, 1), key="trailing"))]
        for row in rows
    ]
    if draw(st.booleans()):
        rows.insert(draw(st.integers(4, len(rows))) if len(rows) > 4 else len(rows), [])
    rows = (
        draw(st.sampled_from([[], [["Run 3, 2026"], []], [["Operator", "Kim"], ["Scans", "16"]]]))
        + rows
    )
    rows += draw(st.sampled_from([[], [[], ["End of export"]]]))
    text = io.StringIO()
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    line_end = draw(st.sampled_from(["\n", "\r\n", "\r"]))
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=line_end).writerows(rows)
    return text.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))


def assert_same(found, data):
    assert found.ids == data.ids
    assert {n: c.tolist() for n, c in found.columns.items()} == {
        n: c.tolist() for n, c in data.columns.items()
    }
    assert (type(found.curves), found.curves.axes.channels) == (
        type(data.curves),
        data.curves.axes.channels,
    )
    np.testing.assert_array_equal(found.curves.x, data.curves.x)
    np.testing.assert_array_equal(found.curves.values, data.curves.values)


@settings(max_examples=150)
@given(st.data())
def test_any_combination_of_forms(drawn):
    data = drawn.draw(curves())
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "table.csv")).write_bytes(drawn.draw(saved(data)))
        assert_same(fdagui.read(path), data)


@given(
    curves(), st.sampled_from([".csv", ".tsv"]), st.sampled_from(["plain", "channels", "sparse"])
)
def test_clean_table_reads_back(data, suffix, kind):
    values = data.values
    if kind == "channels":
        data = fdagui.Dataset.from_arrays(
            np.stack([values, -values], -1), data.x, data.columns, data.ids
        )
    if kind == "sparse":
        kept = (np.arange(len(data.x)) - np.arange(len(data))[:, None]) % min(
            max(3, len(data)), 8
        ) == 0
        own = data.curves.with_values(np.where(kept, np.nan_to_num(values), np.nan)[:, None])
        data = fdagui.Dataset(own.as_irregular(), data.ids, data.columns)
    with tempfile.TemporaryDirectory() as folder:
        write_clean_table(data, path := Path(folder, f"clean{suffix}"))
        assert_same(fdagui.read(path), data)
