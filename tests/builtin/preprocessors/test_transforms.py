import numpy as np
import pytest
from scipy.interpolate import BSpline

import fdagui
from fdagui.plugin import Axes, InputError
from fdagui_builtin.preprocessors import (
    Align,
    Autoscale,
    ConvertX,
    Crop,
    Detrend,
    Emsc,
    Log,
    MeasureBand,
    Stretch,
)
from fdagui_builtin.representations import Bspline

X = np.linspace(0, 1, 401) ** 1.3


def bump(x, at, width=0.03):
    return np.exp(-0.5 * ((x - at) / width) ** 2)


def test_stretch_puts_each_trial_on_its_own_length(scattered):
    xs = [np.linspace(2, 2.86, 87), np.linspace(0, 1.32, 133)]
    stretched = Stretch().apply(scattered(xs, [(x - x[0]) / np.ptp(x) for x in xs]))
    assert stretched.x.tolist() == list(range(101))
    assert stretched.flat == pytest.approx(np.tile(stretched.x / 100, (2, 1)))


def test_stretch_invents_nothing_inside_a_cut(on_grid):
    cut = Crop(start=3.5, stop=6.5, mode="cut").apply(on_grid(np.arange(11), np.arange(11)))
    stretched = Stretch(points=11).apply(cut)
    assert (stretched.x.tolist(), stretched.breaks) == ([0, 10, 20, 30, 70, 80, 90, 100], (4,))


def test_emsc_is_the_regression_on_the_mean_and_a_parabola(on_grid, through):
    rng = np.random.default_rng(0)
    powers = np.array([X**0, X, X**2])
    rows = rng.uniform(1, 2, (6, 1)) * bump(X, 0.4) + rng.normal(size=(6, 3)) @ powers
    curves = on_grid(X, rows + 0.01 * rng.normal(size=rows.shape))
    design, root = np.vstack([powers, curves.flat.mean(axis=0)]).T, np.sqrt(curves.weights)
    terms = np.linalg.lstsq(design * root[:, None], (curves.flat * root).T)[0].T
    expected = (curves.flat - terms[:, :3] @ powers) / terms[:, 3:]
    assert through(Emsc(), curves).flat == pytest.approx(expected)


@pytest.mark.parametrize("degree", [0, 1, 2])
def test_detrend_subtracts_the_least_squares_polynomial(on_grid, degree):
    curves = on_grid(1000 + X, bump(X, 0.3) + X**2)
    trend = np.polynomial.Polynomial.fit(X, curves.flat[0], degree, w=np.sqrt(curves.weights))
    assert Detrend(degree=degree).apply(curves).flat[0] == pytest.approx(curves.flat[0] - trend(X))


def test_autoscale_uses_the_training_curves(on_grid, fit_step):
    rows = np.random.default_rng(0).normal(5, 3, (12, 4))
    scaled = fit_step(Autoscale(), on_grid(range(4), rows[:9])).transform(on_grid(range(4), rows))
    assert scaled.flat == pytest.approx((rows - rows[:9].mean(0)) / rows[:9].std(0, ddof=1))


def test_log_refuses_what_has_no_logarithm(on_grid):
    counts = on_grid(range(3), [0, 9, 99])
    assert Log(offset=1).apply(counts).flat[0] == pytest.approx([0, 1, 2])
    with pytest.raises(InputError, match="offset"):
        Log().apply(counts)


def test_x_converts_to_wavenumbers_and_back(on_grid):
    curves = on_grid([1000, 1250, 2500], [1, 2, 3], axes=Axes("wavelength", "nm"), breaks=(1,))
    converted = ConvertX().apply(curves)
    assert (converted.x.tolist(), converted.flat.tolist()) == ([4000, 8000, 10000], [[3, 2, 1]])
    assert (converted.axes.x_label, converted.breaks) == ("wavenumber (cm⁻¹)", (2,))
    assert ConvertX().apply(converted).x == pytest.approx(curves.x)
    shifts = ConvertX(laser=1000).apply(curves)
    assert shifts.x == pytest.approx([0, 2000, 6000])
    assert ConvertX(laser=1000).apply(shifts).x == pytest.approx(curves.x)
    with pytest.raises(InputError, match="not in s"):
        ConvertX().apply(on_grid([1, 2], [1, 2], axes=Axes("time", "s")))


@pytest.mark.parametrize("irregular", [False, True])
def test_bands_match_the_closed_forms(on_grid, fit_step, through, irregular):
    curves = on_grid(X, 2 * bump(X, 0.3001) + bump(X, 0.7) + 1 + X)
    curves = curves.as_irregular() if irregular else curves

    def measured(**settings):
        return through(MeasureBand(start=0.45, stop=0.15, baseline="line", **settings), curves)[0]

    area = 2 * 0.03 * np.sqrt(2 * np.pi)
    assert measured(more="0.55..0.85") == pytest.approx([area, area / 2], rel=1e-3)
    assert measured(measure="height") == pytest.approx([2], rel=1e-3)
    assert measured(measure="position") == pytest.approx([0.3001], abs=2e-5)
    assert measured(over="0.55-0.85") == pytest.approx([2], rel=1e-3)
    assert through(MeasureBand(start=0.9), curves)[0] == pytest.approx([0.195])
    with pytest.raises(InputError, match="no points from 2 to 3"):
        fit_step(MeasureBand(start=2, stop=3), curves)


@pytest.mark.parametrize("landmarks", [None, "0.3 0.7"])
def test_landmarks_meet_at_their_mean_positions(on_grid, through, landmarks):
    x, places = np.linspace(0, 1, 201), np.random.default_rng(0).uniform(-0.05, 0.05, (2, 20, 1))
    curves = on_grid(x, bump(x, 0.3 + places[0]) - bump(x, 0.7 + places[1]))
    aligned = through(Align(method="landmarks", landmarks=landmarks), curves).flat
    assert x[aligned.argmax(axis=1)] == pytest.approx(0.3 + places[0].mean(), abs=0.004)
    assert x[aligned.argmin(axis=1)] == pytest.approx(0.7 + places[1].mean(), abs=0.004)


@pytest.mark.parametrize("start", [1, 3, 8])
@pytest.mark.parametrize(("derivative", "tolerance"), [(1, 0.55), (2, 0.8)])
def test_growth_derivatives_follow_ramsay_and_silverman(
    shared, through, start, derivative, tolerance
):
    """Theirs: order 6, a knot at each age, and 0.1 times the squared fourth derivative."""
    curves = fdagui.read(shared / "data/reference/growth.csv").curves
    basis = BSpline(np.pad(curves.x, 5, "edge"), np.eye(35), 5)
    rough, design = basis(np.linspace(1, 18, 1701), 4), basis(curves.x)
    fitted = np.linalg.solve(design.T @ design + 1e-3 * rough.T @ rough, design.T @ curves.flat.T)
    found = through(Bspline(derivative=derivative), Crop(start=start).apply(curves))
    errors = found.flat - (basis(found.x, derivative) @ fitted).T
    assert errors[:, (found.x > start + 1) & (found.x < 17)].std() < tolerance
