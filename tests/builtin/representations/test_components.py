import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import KernelPCA

import fdagui
from fdagui.plugin import Target
from fdagui_builtin.numerics.principal import principal_components
from fdagui_builtin.representations import Fpca, Fpls, Kpca, Unusual


def walks(curves, points, seed=0):
    rng = np.random.default_rng(seed)
    return rng.uniform(0.1, 2, points).cumsum(), rng.normal(size=(curves, points)).cumsum(axis=1)


def assert_equal_but_for_sign(ours, theirs):
    assert ours * np.sign((ours * theirs).sum(axis=0)) == pytest.approx(theirs, abs=1e-6)


@pytest.mark.parametrize("name", ["tecator", "gunpoint"])
def test_eigenvalues_equal_the_reference(samples, reference_values, fit_step, name):
    fit = fit_step(Fpca(components=4), fdagui.read(samples / f"{name}.csv").curves)
    assert fit.components.variances == pytest.approx(reference_values[name]["fpca_eigenvalues"])


@given(curves=st.integers(2, 30), points=st.integers(1, 30), seed=st.integers(0, 1000))
def test_fpca_equals_the_weighted_svd(on_grid, fit_step, curves, points, seed):
    data = on_grid(*walks(curves, points, seed))
    features = data.as_features()
    left, sizes, _ = np.linalg.svd(features - features.mean(axis=0), full_matrices=False)
    rank = min(curves - 1, points, 5)
    fit = fit_step(Fpca(components=5), data)
    assert fit.settled() == {"components": rank}
    assert_equal_but_for_sign(fit.transform(data), (left * sizes)[:, :rank])
    modes = fit.components.modes
    assert (modes * data.weights) @ modes.T == pytest.approx(np.eye(rank), abs=1e-8)
    assert (modes.max(axis=1) >= -modes.min(axis=1)).all()


def test_scores_hardly_depend_on_the_grid(on_grid, through):
    amounts = np.random.default_rng(0).normal(size=(20, 2)) * [2, 0.5]
    grids = np.linspace(0, 1, 11), np.linspace(0, 1, 101) ** 2
    coarse, fine = (
        through(Fpca(components=2), on_grid(x, amounts @ [np.sin(np.pi * x), x])) for x in grids
    )
    assert coarse == pytest.approx(fine, abs=0.02)


@pytest.mark.parametrize("shape", [(60, 20), (20, 60)])
def test_tiny_eigenvalues_are_accurate_and_rounding_is_not_a_component(shape):
    rng = np.random.default_rng(0)
    raw = rng.normal(size=(shape[0], 5))
    left, right = (
        np.linalg.qr(raw - raw.mean(axis=0))[0],
        np.linalg.qr(rng.normal(size=(shape[1], 5)))[0],
    )
    sizes = np.array([1, 1e-2, 1e-4, 1e-6, 1e-8])
    found = principal_components((left * sizes) @ right.T + 1, 10)
    assert found.variances == pytest.approx(sizes**2 / (shape[0] - 1), rel=1e-4, abs=0)


def test_a_large_matrix_needs_no_copy():
    _, values = walks(6000, 1250)
    tracemalloc.start()
    found = principal_components(values, 8)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 2
    assert found.variances == pytest.approx(np.linalg.eigvalsh(np.cov(values.T))[:-9:-1], rel=1e-6)
    assert found.total == pytest.approx(values.var(axis=0, ddof=1).sum())


def test_fpls_gives_the_scores_of_pls_in_the_l2_geometry(on_grid, fit_step):
    x, values = walks(30, 20)
    curves, y = on_grid(x, values), values[:, 4] - values[:, 11] ** 2
    peer = PLSRegression(4, scale=False).fit(curves.as_features(), y)
    ours = fit_step(Fpls(components=4), curves, Target("y", y)).transform(curves)
    assert_equal_but_for_sign(ours, peer.x_scores_)


@pytest.mark.parametrize("kernel", ["gaussian", "distance"])
@pytest.mark.parametrize("metric", ["mahalanobis", "l2"])
def test_kpca_equals_kernel_pca_on_the_distances(on_grid, fit_step, kernel, metric):
    curves = on_grid(*walks(40, 15))
    points = curves.as_features() - curves.as_features()[:30].mean(axis=0)
    if metric == "mahalanobis":
        _, sizes, axes = np.linalg.svd(points[:30], full_matrices=False)
        points = points @ axes[:4].T / sizes[:4]
    distances = cdist(points, points[:30]) / np.sqrt(points[:30].var(axis=0).sum())
    matrix = np.exp(-(distances**2) / (2 * 1.5**2)) if kernel == "gaussian" else -distances
    peer = KernelPCA(3, kernel="precomputed").fit(matrix[:30])
    fit = fit_step(Kpca(components=3, metric=metric, modes=4, kernel=kernel), curves[:30])
    assert_equal_but_for_sign(fit.transform(curves), peer.transform(matrix))


def test_unusual_gives_t_squared_and_the_residual_distance(on_grid, through):
    curves = on_grid(*walks(40, 15))
    features = curves.as_features() - curves.as_features().mean(axis=0)
    left, sizes, _ = np.linalg.svd(features, full_matrices=False)
    within, off = through(Unusual(components=3), curves).T
    assert within == pytest.approx(39 * (left[:, :3] ** 2).sum(axis=1))
    assert off == pytest.approx(np.linalg.norm((left * sizes)[:, 3:], axis=1))


@pytest.mark.parametrize("name", ["tecator", "gunpoint", "coffee_origin_ftir"])
def test_foreign_curves_lie_far_beyond_held_out_ones(samples, fit_step, name):
    curves = fdagui.read(samples / f"{name}.csv").curves
    fit, held_out = fit_step(Unusual(), curves[::2]), curves[1::2]
    noise = np.random.default_rng(0).normal(
        curves.values.mean(), curves.values.std(), held_out.values.shape
    )
    ordinary = np.quantile(fit.transform(held_out)[:, 1], 0.95)
    assert fit.transform(held_out.with_values(noise))[:, 1].min() > 5 * ordinary
