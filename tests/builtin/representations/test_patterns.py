import numpy as np
import pytest

import fdagui
from fdagui.plugin import Task
from fdagui_builtin.numerics.sliding import FILTERS, RIVALS, summarise, windows, winnings
from fdagui_builtin.representations.patterns import Patterns


@pytest.mark.parametrize("held", [True, False])
def test_windows_equal_their_definition(held):
    values = np.random.default_rng(0).normal(size=(2, 3, 40)).astype(np.float32)
    padded = np.pad(values, ((0, 0), (0, 0), (12, 12)), "edge" if held else "constant")
    plain = np.stack([padded[:, :, 3 * tap :][:, :, :40:2] for tap in range(9)], axis=2)
    found = windows(values, 9, 3, False, 2, held)
    assert found[:, :-1] == pytest.approx(plain.reshape(2, 27, 20))
    assert found[:, -1] == pytest.approx((plain**2).sum(axis=(1, 2)), rel=1e-5)
    centred = (plain - plain.mean(axis=2, keepdims=True)).reshape(2, 27, 20)
    unit = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    assert windows(values, 9, 3, True, 2, held)[:, :-1] == pytest.approx(unit, abs=1e-5)


def test_summaries_equal_their_definition():
    rng = np.random.default_rng(0)
    responses = rng.normal(size=(1, 30, FILTERS)).astype(np.float32)
    thresholds = rng.normal(scale=0.5, size=FILTERS).astype(np.float32)
    found = summarise(responses, thresholds)[0].T
    for response, threshold, summaries in zip(responses[0].T, thresholds, found, strict=True):
        above = np.flatnonzero(response > threshold)
        longest = max(map(len, np.split(above, np.flatnonzero(np.diff(above) > 1) + 1)))
        excess, places = response[above].mean() - threshold, np.arange(30) / 30
        strength = len(above) ** 0.5, excess, longest**0.5, response.max()
        where = places[above].mean() - 0.5, places[response.argmax()]
        assert summaries == pytest.approx((*strength, *where), abs=1e-5)


def test_winnings_equal_their_definition():
    responses = np.random.default_rng(0).normal(size=(2, 2 * RIVALS, 30)).astype(np.float32)
    groups = np.hstack([responses, -responses]).reshape(2, 4, RIVALS, 30)
    won = np.maximum(groups, 0) * (groups == groups.max(axis=2, keepdims=True))
    assert winnings(responses) == pytest.approx(won.sum(axis=3).reshape(2, -1), abs=1e-4)


@pytest.mark.parametrize("points", [1, 2, 7])
def test_very_short_curves_give_finite_features(points):
    values = np.random.default_rng(0).normal(size=(3, points, 2))
    curves = fdagui.Dataset.from_arrays(values).curves
    assert np.isfinite(Patterns(features=2500).fit(curves, None, Task()).transform(curves)).all()


def test_it_finds_a_shape_of_any_height_anywhere():
    rng = np.random.default_rng(0)
    labels, values = np.arange(50) % 2, 0.1 * rng.normal(size=(50, 100))
    for row, start in enumerate(rng.integers(0, 80, size=50)):
        ramp = np.linspace(0, rng.uniform(1, 6), 20)
        values[row, start : start + 20] += ramp[:: 1 - 2 * labels[row]]
    known = fdagui.Dataset.from_arrays(values[:16], columns={"class": labels[:16]})
    model = fdagui.fit(known, "class", "patterns | ridge")
    assert np.mean(model.predict(values[16:]) == labels[16:]) > 0.95
