"""Cutting recordings, trials of unequal length, and getting numbers out."""

import csv

import numpy as np
import openpyxl
import pytest

import fdagui
from fdagui import Axes, Dataset, InputError
from fdagui.cli import main
from fdagui.data import edits
from fdagui.storage.reading import write_clean_table

T = np.arange(6000) / 200


def bump(x, at, width):
    return np.exp(-(((x - at) / width) ** 2))


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def trials(shape):
    """20 curves of 50 to 69 points; `shape` gets x, and x as a share of the length."""
    values, rng = np.full((20, 69), np.nan), np.random.default_rng(0)
    for row in range(20):
        x = np.arange(50 + row)
        values[row, : len(x)] = shape(x, x / x[-1]) + rng.normal(0, 0.02, len(x))
    return Dataset.from_arrays(values, np.arange(69))


@pytest.mark.parametrize(
    ("t_wave", "irregular", "wander"),
    [(0.3, 0.05, 0.2), (0.6, 0.05, 0), (0.3, 0.25, 0.3), (0.3, 0.05, 1)],
)
def test_every_beat_is_found_and_nothing_else(t_wave, irregular, wander):
    rng = np.random.default_rng(0)
    beats = np.cumsum(0.8 * np.exp(irregular * rng.normal(size=60)))
    beats = beats[beats < 29.2, None]
    y = (bump(T, beats, 0.015) + t_wave * bump(T, beats + 0.27, 0.07)).sum(axis=0)
    y += wander * np.sin(1.5 * T) + rng.normal(0, 0.02, len(T))
    cycles = fdagui.cut_cycles(Dataset.from_arrays([y], T), before=0.1, after=0.1)
    assert cycles.columns["start"] == pytest.approx(beats[:, 0], abs=0.006)
    assert cycles.x[cycles.values.argmax(axis=1)] == pytest.approx(0)


def test_crossings_ignore_noise_and_cycles_keep_their_recordings_columns():
    noise = np.random.default_rng(0).normal(0, 0.03, (2, len(T)))
    values = np.sin(2 * np.pi * (T - 0.5) / np.c_[[1.0, 1.5]]) + noise
    data = Dataset.from_arrays(values, T, {"side": ["L", "R"]}, ["a", "b"])
    cycles = fdagui.cut_cycles(data, at="rises", level=0)
    assert cycles.columns["duration"] == pytest.approx([1.0] * 29 + [1.5] * 19, abs=0.04)
    assert (cycles.ids[29], cycles.columns["side"][29], cycles.columns["recording"][29]) == (
        "b_1",
        "R",
        "b",
    )
    assert cycles.curve(29)[0][[0, -1]] == pytest.approx([0, 1.5], abs=0.04)


@pytest.mark.parametrize("form", ["channel", "curve", "column"])
def test_events_mark_cycles_and_a_pause_is_set_aside(form):
    events = [1, 2, 3, 4, 9, 10]
    marks = np.isin(T, events).astype(float)
    data = {
        "channel": Dataset.from_arrays(
            [np.c_[T, marks]], T, axes=Axes(channels=("knee", "strike"))
        ),
        "curve": Dataset.from_arrays([T, marks], T, ids=["knee", "strike"]),
        "column": Dataset.from_arrays([T], T, {"strike": ["1 2 3; 4, 9 10"]}),
    }[form]
    cycles = fdagui.cut_cycles(data, at="events", signal="strike")
    assert [cycles.curve(k)[1][[0, -1]].tolist() for k in (0, 4)] == [[1, 2], [9, 10]]
    assert (len(cycles), cycles.excluded) == (5, (3,))


def test_a_flat_recording_is_refused():
    with pytest.raises(InputError, match="0 marks were found"):
        fdagui.cut_cycles(Dataset.from_arrays([0 * T], T))


def test_a_recording_to_scores_on_the_command_line(tmp_path):
    recording, beats, scores = (str(tmp_path / name) for name in ("r.csv", "b.csv", "s.xlsx"))
    y = np.sin(2 * np.pi * T * (1 + T / 200)) * (1 + T / 30)
    write_clean_table(Dataset.from_arrays([y], T, ids=["walk"]), recording)
    assert main(["cycles", recording, "--at", "rises", "--level", "0", "--out", beats]) == 0
    assert main(["explore", beats, "--steps", "stretch", "--save-table", scores]) == 0
    header, *rows = openpyxl.load_workbook(scores).active.values
    assert (header[:2], rows[0][0], len(rows)) == (("id", "PC1"), "walk_1", 33)


@pytest.mark.parametrize(
    ("shape", "code"),
    [(lambda x, u: bump(u, 0.7, 0.1), "stretched"), (lambda x, u: bump(x, 30, 5), "shared_range")],
)
def test_unequal_trials_are_stretched_only_where_that_aligns_them(shape, code):
    assert [each["code"] for each in fdagui.analyse("explore", trials(shape)).cautions] == [code]


def test_stretching_after_the_lengths_are_lost_is_refused():
    with pytest.raises(InputError, match="Put stretch first"):
        fdagui.process(trials(lambda x, u: u), "savgol | stretch")


def test_a_band_is_measured_in_each_curves_own_units_and_length():
    data = edits.exclude(trials(lambda x, u: 1 + 0 * x), [19])
    whole = fdagui.process(data, "band").columns["area 0 to 67"]
    assert whole[:19] == pytest.approx(49 + np.arange(19), abs=0.6) and np.isnan(whole[19])
    late = fdagui.process(data, "band(start=40, stop=60)").columns["area 40 to 60"]
    assert np.isnan(late[:11]).all() and late[11:19] == pytest.approx(20, abs=0.4)
    two = Dataset.from_arrays(np.random.default_rng(0).normal(size=(5, 9, 2)) * [1, 1000])
    heights = fdagui.process(two, "band(measure=height)").columns["channel 2 height 1 to 9"]
    assert heights.tolist() == two.values[..., 1].max(axis=1).tolist()


def test_convert_writes_processed_curves_and_named_features(samples, tmp_path):
    source, out = str(samples / "tecator.csv"), tmp_path / "out.csv"
    data = fdagui.read(source)
    assert main(["convert", source, "--steps", "log", "--out", str(out)]) == 0
    assert fdagui.read(out).values == pytest.approx(np.log10(data.values))
    out = tmp_path / "features.csv"
    steps = "snv | rkvs(points=2)"
    assert main(["convert", source, "--steps", steps, "--out", str(out)]) == 2
    assert main(["convert", source, "--steps", steps, "--target", "fat", "--out", str(out)]) == 0
    header, *rows = rows_of(out)
    assert header[:2] == ["id", "fat"] and header[-1].startswith("at ") and len(rows) == 215


def test_the_numbers_behind_every_plot_are_whole_and_named(samples, tmp_path):
    data, out = fdagui.read(samples / "gunpoint.csv"), tmp_path / "plot.csv"
    result = fdagui.analyse("cluster", data, clusters=2)
    plots = {each.key: each for part in result.sections for each in part.views}
    fdagui.save_table(plots["scores"], out, data)
    header, *rows = rows_of(out)
    assert ([row[0] for row in rows], header[-1]) == (list(data.ids), "cluster")
    assert [float(row[1]) for row in rows] == result.scores[:, 0].tolist()
    fdagui.save_table(plots["group"], out, data)
    header, *rows = rows_of(out)
    members = np.flatnonzero(result.labels == 1)
    assert header[1:-1] == [data.ids[row] for row in members]
    assert [float(row[1]) for row in rows] == data.values[members[0]].tolist()
