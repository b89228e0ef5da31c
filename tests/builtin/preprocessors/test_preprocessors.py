import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pybaselines import Baseline as PeerBaseline
from scipy.signal import savgol_filter
from scipy.spatial import ConvexHull

from fdagui.plugin import Axes, InputError, Target, Task
from fdagui_builtin.preprocessors import (
    Absorbance,
    Align,
    Baseline,
    Crop,
    Despike,
    Msc,
    Normalize,
    Resample,
    Savgol,
    ScaleChannels,
    Snv,
)

EVEN = np.linspace(0, 1, 400)
UNEVEN = np.random.default_rng(0).uniform(0.3, 1, 400).cumsum()
UNEVEN = (UNEVEN - UNEVEN[0]) / np.ptp(UNEVEN)


def peaks(x, width=0.015):
    return sum(h * np.exp(-0.5 * ((x - at) / width) ** 2) for h, at in [(1, 0.3), (0.6, 0.7)])


def noise(*shape):
    return np.random.default_rng(1).normal(size=shape)


def test_crop_keeps_both_ends_in_either_order(on_grid):
    x = np.arange(10) * 0.1
    crop = Crop(start=0.7, stop=0.3)
    assert crop.apply(on_grid(x, x)).flat[0].tolist() == x[3:8].tolist()
    assert crop.reads() == pytest.approx((0.3, 0.7))


def test_cuts_accumulate_and_are_not_integrated_across(on_grid):
    curves = on_grid(np.arange(20), np.ones(20))
    for crop in (
        Crop(start=5, stop=7, mode="cut"),
        Crop(start=12, stop=12, mode="cut"),
        Crop(start=2),
    ):
        curves = crop.apply(curves)
    assert [curves.x[part].tolist() for part in curves.segments][:2] == [[2, 3, 4], [8, 9, 10, 11]]
    assert curves.weights.sum() == 2 + 3 + 6


def test_crop_says_when_it_empties_curves(on_grid, scattered, fit_step):
    with pytest.raises(InputError, match="run from 0 to 1"):
        fit_step(Crop(start=900), on_grid(EVEN, EVEN))
    xs, task = [np.array([0.0, 1, 2]), np.array([5.0])], Task()
    curves = scattered(xs, xs)
    kept = Crop(stop=1).fit(curves, Target("", np.zeros(2)), task).transform(curves)
    assert (kept.x.tolist(), kept.offsets.tolist()) == ([0, 1], [0, 2, 2])
    assert "1 curve with no points" in task.notes[0]


@pytest.mark.parametrize(("method", "power"), [("linear", 1), ("cubic", 3)])
def test_resampling_is_exact_for_polynomials(on_grid, method, power):
    moved = Resample(points=33, method=method).apply(on_grid(UNEVEN, UNEVEN**power))
    assert moved.flat[0] == pytest.approx(np.linspace(0, 1, 33) ** power)


def test_averaging_keeps_the_area_of_narrow_peaks(on_grid):
    curves = on_grid(UNEVEN, peaks(UNEVEN, 0.003))
    moved = Resample(points=9, method="average").apply(curves)
    assert moved.flat @ moved.weights == pytest.approx(curves.flat @ curves.weights)


def test_resampling_invents_nothing_in_a_cut(on_grid):
    moved = Resample(points=20).apply(
        Crop(start=0.2, stop=0.6, mode="cut").apply(on_grid(EVEN, EVEN))
    )
    assert len(moved.x) == 20
    assert moved.x[moved.breaks[0] - 1] < 0.2 < 0.6 < moved.x[moved.breaks[0]]


@given(half=st.integers(2, 20), degree=st.integers(2, 4), derivative=st.integers(0, 2))
def test_savgol_equals_scipy_on_an_even_grid(on_grid, half, degree, derivative):
    values, window = noise(2, 2, 150), 2 * half + 1
    method = Savgol(window=window, degree=degree, derivative=derivative)
    expected = savgol_filter(values, window, degree, derivative, delta=0.5)
    assert method.apply(on_grid(np.arange(150) / 2, values)).values == pytest.approx(
        expected, abs=1e-8
    )


@pytest.mark.parametrize("x", [np.arange(0, 9, 0.5), np.r_[0:10, 1000:1010], UNEVEN, np.arange(3)])
def test_savgol_differentiates_in_true_units(on_grid, x):
    slope = Savgol(derivative=1).apply(on_grid(x, x**2, axes=Axes("wavenumber", "cm⁻¹")))
    assert slope.flat[0] == pytest.approx(2 * x, abs=1e-7)
    assert slope.axes.y_label == "first derivative of value (per (cm⁻¹))"


def test_savgol_refuses_what_cannot_be_computed(on_grid):
    with pytest.raises(ValueError, match="degree must be at least"):
        Savgol(degree=1, derivative=2)
    with pytest.raises(InputError, match="only 2 points"):
        Savgol(derivative=2).apply(on_grid(np.arange(9), np.arange(9), breaks=(2,)))


@pytest.mark.parametrize(
    "method",
    [
        Savgol(derivative=1),
        Despike(),
        *(Baseline(method=m) for m in ("als", "polynomial", "rubberband")),
    ],
)
def test_each_side_of_a_cut_is_blind_to_the_other(on_grid, method):
    values = np.tile(peaks(UNEVEN), (2, 1))
    values[1, 100:] += 50 + 20 * noise(300)
    first, second = method.apply(on_grid(UNEVEN, values, breaks=(100,))).flat[:, :100]
    assert first == pytest.approx(second)


@pytest.mark.parametrize("method", [Snv(), Msc(), Normalize(method="range")])
def test_offset_and_scale_are_removed(on_grid, through, method):
    shape = peaks(UNEVEN)
    first, second, flat = through(
        method, on_grid(UNEVEN, [shape, 4 + 3 * shape, 0 * shape + 0.1])
    ).flat
    assert first == pytest.approx(second)
    assert np.ptp(flat) < 1e-12


def test_snv_averages_over_x_not_over_points(on_grid):
    x = EVEN**3
    assert Snv().apply(on_grid(x, x)).flat[0] == pytest.approx((x - 0.5) * np.sqrt(12), abs=1e-3)


def test_msc_is_weighted_regression_on_the_training_mean(on_grid, fit_step):
    curves = on_grid(UNEVEN, peaks(UNEVEN) + 0.1 * noise(6, 400))
    slope, offset = np.polyfit(
        curves.flat[:5].mean(axis=0), curves.flat[5], 1, w=curves.weights**0.5
    )
    corrected = fit_step(Msc(), curves[:5]).transform(curves[5:])
    assert corrected.flat[0] == pytest.approx((curves.flat[5] - offset) / slope)


@pytest.mark.parametrize(
    ("method", "size"),
    [
        (Normalize(method="area"), 2),
        (Normalize(method="vector"), np.sqrt(8)),
        (Normalize(method="peak"), 4),
        (Normalize(method="peak", at=0.5), 2),
    ],
)
def test_normalize_measures_size_on_the_true_x(on_grid, method, size):
    curve, zeros = method.apply(on_grid([0, 1, 10], [[4, 0, 0], [0, 0, 0]])).flat
    assert curve == pytest.approx([4 / size, 0, 0])
    assert not zeros.any()


def test_a_reference_band_must_be_on_the_curve(on_grid):
    with pytest.raises(InputError, match="no values at 7"):
        Normalize(method="peak", at=7).apply(on_grid(EVEN, EVEN))


def test_als_agrees_with_pybaselines(on_grid):
    y = peaks(EVEN) + np.sin(3 * EVEN) + 0.01 * noise(400)
    peer, _ = PeerBaseline().asls(y, lam=(0.03 * 399) ** 4, p=0.005, tol=0)
    assert Baseline().apply(on_grid(EVEN, y)).flat[0] == pytest.approx(y - peer, abs=0.005)


@pytest.mark.parametrize("method", ["als", "polynomial", "rubberband"])
@pytest.mark.parametrize(("direction", "sign"), [("up", 1), ("down", -1)])
def test_a_sloping_baseline_is_removed_on_an_uneven_grid(on_grid, method, direction, sign):
    x = UNEVEN**2
    curves = on_grid(400 + 900 * x, 5 + 3 * x + sign * peaks(x))
    corrected = Baseline(method=method, peaks=direction).apply(curves)
    assert corrected.flat[0] == pytest.approx(sign * peaks(x), abs=0.03)


def test_the_rubber_band_is_the_lower_convex_hull(on_grid):
    y = noise(400).cumsum()
    roof = [[0, 1e6], [1, 1e6]]
    corners = np.sort(ConvexHull([*zip(UNEVEN, y, strict=True), *roof]).vertices)[:-2]
    corrected = Baseline(method="rubberband").apply(on_grid(UNEVEN, y))
    assert corrected.flat[0] == pytest.approx(y - np.interp(UNEVEN, UNEVEN[corners], y[corners]))


@pytest.mark.parametrize("level", [0, 0.005])
def test_despike_removes_spikes_and_nothing_else(on_grid, level):
    clean = peaks(UNEVEN, 0.005) + UNEVEN + level * noise(400)
    spikes = [0, 50, 200, 201, 202, 350]
    spiked = clean.copy()
    spiked[spikes] += [2, 0.5, 1, 3, 1, -1]
    untouched, mended = Despike().apply(on_grid(UNEVEN, [clean, spiked])).flat
    assert untouched.tolist() == clean.tolist()
    assert np.flatnonzero(mended != spiked).tolist() == spikes
    assert mended == pytest.approx(clean, abs=0.03)


def test_despike_takes_no_wide_gap_for_a_spike(on_grid):
    x = np.r_[0:50, 500]
    assert Despike().apply(on_grid(x, x)).flat[0].tolist() == x.tolist()


@pytest.mark.parametrize("full", [1, 100])
def test_absorbance_takes_shares_or_percent(on_grid, through, full):
    converted = through(Absorbance(), on_grid([0, 1, 2, 3], full * np.array([1, 0.1, 0.01, -0.01])))
    assert converted.flat[0] == pytest.approx([0, 1, 2, 6])
    assert converted.axes.y_label == "absorbance"


def test_channel_units_do_not_matter_after_scaling(on_grid, through):
    values = noise(20, 1, 400) * np.array([1e-9, 1e6, 0])[:, None]
    scaled = through(ScaleChannels(), on_grid(UNEVEN, values))
    assert scaled.values[:, 0] == pytest.approx(scaled.values[:, 1])
    assert scaled.values[:, 0].var(axis=0) @ scaled.weights == pytest.approx(1)
    assert not scaled.values[:, 2].any()


@pytest.mark.parametrize("x", [EVEN, UNEVEN])
@pytest.mark.parametrize(("method", "bend"), [("shift", np.ones_like), ("elastic", np.sin)])
def test_new_curves_are_aligned_to_the_training_template(on_grid, fit_step, x, method, bend):
    amounts = np.random.default_rng(0).permutation(np.linspace(-0.04, 0.04, 30))
    moved = peaks(x + np.outer(amounts, bend(2 * np.pi * x)))
    curves = on_grid(1e-7 * x, np.stack([moved, 1e6 * (1 - moved)], axis=1))
    aligned = fit_step(Align(method=method), curves[:20]).transform(curves[20:]).values
    assert aligned[:, 0].var(axis=0).sum() < 0.01 * moved[20:].var(axis=0).sum()
    assert x[aligned[:, 0].argmax(axis=1)] == pytest.approx(0.3, abs=0.01)
    assert aligned[:, 1] == pytest.approx(1e6 * (1 - aligned[:, 0]))


@pytest.mark.parametrize("method", ["shift", "elastic"])
def test_curves_that_differ_only_in_size_stay_in_place(on_grid, through, method):
    curves = on_grid(EVEN, np.outer([1, 2, 5], peaks(EVEN)) + np.array([[0], [3], [1]]))
    assert through(Align(method=method), curves).flat == pytest.approx(curves.flat, abs=1e-3)
