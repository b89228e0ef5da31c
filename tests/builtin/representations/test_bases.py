import numpy as np
import pytest
from scipy.interpolate import BSpline, make_lsq_spline

import fdagui
from fdagui.plugin import Axes, IrregularCurves, trapezoid_weights
from fdagui_builtin.representations import Bspline, Fourier, Kriging, Polygonal, Wavelet

BASES = [Bspline, Polygonal, Fourier, Wavelet]
UNEVEN = np.random.default_rng(0).uniform(0.2, 1, 120).cumsum()


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def knots(x, size, degree):
    return np.pad(np.quantile(x, np.linspace(0, 1, size - degree + 1)), degree, "edge")


@pytest.mark.parametrize(("basis", "degree"), [(Bspline, 3), (Polygonal, 1)])
def test_without_a_penalty_splines_are_least_squares(on_grid, scattered, through, basis, degree):
    y = np.random.default_rng(1).normal(size=120)
    peer = make_lsq_spline(UNEVEN, y, knots(UNEVEN, 12, degree), degree)
    for curves in (on_grid(UNEVEN, y), scattered([UNEVEN, UNEVEN], [y, -y])):
        smooth = through(basis(size=12, penalty=0), curves)
        assert smooth.values[0, 0] == pytest.approx(peer(UNEVEN), abs=1e-6)


def test_the_penalty_is_the_one_that_minimises_gcv(on_grid, fit_step):
    values = np.sin(UNEVEN / 5) + np.random.default_rng(1).normal(0, 0.3, (5, 120))
    u, fine = (UNEVEN - UNEVEN[0]) / np.ptp(UNEVEN), np.linspace(0, 1, 20_001)
    splines = BSpline(knots(u, 25, 3), np.eye(25), 3)
    design, bends = splines(u), splines(fine, 2)
    roughness = bends.T * trapezoid_weights(fine) @ bends

    def hat(penalty):
        return design @ np.linalg.solve(design.T @ design + penalty * roughness, design.T)

    def gcv(penalty):
        return rms(values - values @ hat(penalty)) / (120 - hat(penalty).trace())

    fit = fit_step(Bspline(size=25), on_grid(UNEVEN, values))
    best = min(10 ** np.arange(-10, 2, 0.5), key=gcv)
    assert fit.settled() == {"size": 25, "penalty": pytest.approx(best)}
    assert fit.transform(on_grid(UNEVEN, values)).flat == pytest.approx(
        values @ hat(best), abs=1e-5
    )


@pytest.mark.parametrize("basis", BASES)
def test_defaults_remove_noise_and_leave_clean_curves_alone(on_grid, through, basis):
    truth = np.outer([1, 2, 3], np.sin(UNEVEN / 6))
    noisy = truth + np.random.default_rng(1).normal(0, 0.3, truth.shape)
    assert rms(through(basis(), on_grid(UNEVEN, noisy)).flat - truth) < 0.17
    assert rms(through(basis(), on_grid(UNEVEN, truth)).flat - truth) < 0.005


@pytest.mark.parametrize("basis", [Bspline, Fourier, Wavelet])
@pytest.mark.parametrize("x", [np.arange(0, 20, 0.5), np.r_[0:10:0.25, 30:40:0.25], UNEVEN])
def test_the_derivative_of_a_square_is_in_units_of_x(on_grid, through, basis, x):
    slope = through(basis(derivative=1), on_grid(x, x**2, axes=Axes("time", "s", "height", "m")))
    assert slope.flat[0] == pytest.approx(2 * x, abs=1e-3)
    assert slope.axes.y_label == "first derivative of height (m per s)"


def test_a_periodic_fourier_basis_is_the_truncated_transform(on_grid, through):
    y = np.random.default_rng(0).normal(size=64)
    smooth = through(Fourier(size=9, penalty=0, periodic=True), on_grid(np.arange(64), y))
    assert smooth.flat[0] == pytest.approx(np.fft.irfft(np.fft.rfft(y)[:5], 64), abs=1e-8)


def test_haar_wavelets_give_block_means(on_grid, through):
    y = np.random.default_rng(0).normal(size=64)
    smooth = through(Wavelet(size=8, penalty=0, moments=1), on_grid(np.arange(64), y))
    assert smooth.flat[0] == pytest.approx(np.repeat(y.reshape(8, 8).mean(axis=1), 8), abs=1e-8)


@pytest.mark.parametrize("basis", BASES)
@pytest.mark.parametrize("derivative", [0, 1])
def test_coefficients_keep_l2_inner_products(on_grid, through, basis, derivative):
    x = np.linspace(100, 150, 2000)
    curves = on_grid(x, [np.sin(x / 4), np.cos(x / 9), x / 100])
    smooth = through(basis(size=24, derivative=derivative), curves).as_features()
    features = through(basis(size=24, derivative=derivative, output="coefficients"), curves)
    assert features @ features.T == pytest.approx(smooth @ smooth.T, rel=0.01, abs=0.005)


@pytest.mark.parametrize("basis", BASES)
def test_nothing_is_smoothed_across_a_cut(on_grid, through, basis):
    x, step = np.arange(40.0), np.repeat([0.0, 5.0], 20)
    smooth = through(basis(size=6, penalty=1), on_grid(x, step, breaks=(20,)))
    assert smooth.flat[0] == pytest.approx(step, abs=1e-6)
    assert smooth.breaks == (20,)


def modes(t):
    return np.array([np.ones_like(t), 0.8 * np.cos(np.pi * t)])


@pytest.mark.parametrize("method", [*BASES, Kriging])
def test_sparse_curves_come_close_to_the_best_possible_prediction(scattered, through, method):
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(300, 2))
    xs = [np.sort(rng.random(rng.integers(1, 5))) for _ in scores]
    ys = [
        3 * x + s @ modes(x) + rng.normal(0, 0.2, len(x)) for x, s in zip(xs, scores, strict=True)
    ]
    best = [
        np.linalg.solve(modes(x) @ modes(x).T + 0.04 * np.eye(2), modes(x) @ (y - 3 * x))
        for x, y in zip(xs, ys, strict=True)
    ]
    filled = through(method(), scattered(xs, ys))
    error = rms(filled.flat - 3 * filled.x - scores @ modes(filled.x))
    assert error < 1.15 * rms((best - scores) @ modes(filled.x))


def test_a_single_point_gives_a_curve_under_a_given_penalty(scattered, through):
    xs = [np.linspace(0, 1, 9), np.linspace(0, 1, 9), np.array([0.5])]
    smooth = through(Bspline(penalty=1e-3), scattered(xs, [xs[0] + 1, xs[1] - 1, np.array([0.5])]))
    assert smooth.flat[2] == pytest.approx(smooth.x, abs=0.15)


def test_kriging_keeps_dense_values_and_bridges_a_peak_in_a_gap(scattered, through):
    x, rng = np.linspace(0, 1, 100), np.random.default_rng(0)
    shape = np.exp(-(((x - 0.5) / 0.05) ** 2)) + np.sin(6 * x)
    truth = np.outer(rng.uniform(1, 3, 40), shape) + rng.normal(0, 0.01, (40, 100))
    seen = np.ones(truth.shape, bool)
    seen[0, 40:60] = seen[1, 70:] = False
    filled = through(
        Kriging(), scattered([x[s] for s in seen], list(map(np.compress, seen, truth)))
    )
    assert filled.flat[seen] == pytest.approx(truth[seen])
    assert filled.flat[~seen] == pytest.approx(truth[~seen], abs=0.1)


@pytest.mark.parametrize("method", [Bspline(), Kriging()])
def test_a_channel_that_one_curve_lacks_is_given_the_mean(through, method):
    x = np.tile(np.linspace(0, 1, 30), 3)
    values = np.array([x, 1e6 * (x + np.repeat([np.nan, 1, 3], 30))])
    filled = through(method, IrregularCurves(x, values, np.arange(0, 91, 30)))
    assert filled.values[0, 1] == pytest.approx(1e6 * (filled.x + 2), rel=0.05)


def test_default_smoothing_keeps_what_tecator_classes_need(samples):
    data = fdagui.read(samples / "tecator.csv")
    assert fdagui.evaluate(data, "class", "bspline | fpca | svm").metrics["accuracy"] >= 0.95


@pytest.mark.parametrize("recipe", ["fpca | lda", "bspline | fpca | lda"])
@pytest.mark.parametrize(
    ("name", "auc"), [("geneexp", 0.95), ("bone", 0.65), ("pbc_bilirubin", 0.7)]
)
def test_irregular_sets_run_with_plain_recipes(shared, name, auc, recipe):
    data = fdagui.read(shared / "data" / "reference" / f"{name}.csv")
    assert fdagui.evaluate(data, "class", recipe).metrics["auc"] > auc


@pytest.mark.parametrize("step", ["fpca", "fourier | fpls", "kpca", "rkvs", "maxima", "mrmr"])
def test_several_channels_run_with_plain_recipes(samples, step):
    data = fdagui.read(samples / "basicmotions.csv")
    assert fdagui.evaluate(data, "class", f"{step} | lda").metrics["accuracy"] > 0.5
