import json
from dataclasses import replace
from math import factorial

import clarabel
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.integrate import quad

import fdagui
from fdagui.plugin import Axes, Curves, InputError, Target, Task
from fdagui_builtin.regressors.robust import Robust
from fdagui_builtin.regressors.sobolev import Sobolev


def reproducing_kernels(t, order):
    """Lee's equations 5.11 and 5.12, by numerical integration."""
    polynomials = np.array([t**i / factorial(i) for i in range(order)])

    def rough(s, v):
        return quad(lambda u: ((s - u) * (v - u)) ** (order - 1), 0, min(s, v))[0]

    return polynomials.T @ polynomials, np.vectorize(rough)(t[:, None], t) / factorial(
        order - 1
    ) ** 2


def clarabel_optimum(curves, y, method):
    """The optimum of the dual quadratic program, whose kernel is written out in full."""
    length, n = np.ptp(curves.x), len(y)
    r0, r1 = reproducing_kernels((curves.x - curves.x[0]) / length, method.order)
    masses = curves.values.transpose(1, 0, 2) * curves.weights / length
    kernel = sum(m @ (r0 / method.lambda0 + r1 / method.lambda1) @ m.T for m in masses) / 2
    signs, equalities = np.repeat([1.0, -1.0], n), int(method.has_intercept)
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    solution = clarabel.DefaultSolver(
        sparse.csc_matrix(np.triu(np.kron([[1, -1], [-1, 1]], kernel))),
        method.epsilon - signs * np.tile(y, 2),
        sparse.csc_matrix(np.vstack([signs[None][:equalities], np.eye(2 * n), -np.eye(2 * n)])),
        np.repeat([0, 1 / n, 0], [equalities, 2 * n, 2 * n]),
        [clarabel.ZeroConeT(equalities), clarabel.NonnegativeConeT(4 * n)],
        settings,
    ).solve()
    return -solution.obj_val


def random_problem(seed, channels=1, curves=25, points=9):
    rng = np.random.default_rng(seed)
    x = np.cumsum(rng.uniform(0.1, 3, points))
    values = rng.normal(size=(curves, channels, points)).cumsum(axis=2)
    values[1] = values[0]
    y = np.round(values[:, -1, points // 2] + rng.standard_t(2, curves) + 4)
    return Curves(x, values, Axes(channels=tuple("ab"[:channels]))), Target("y", y)


@pytest.fixture(scope="module")
def tecator(samples):
    data = fdagui.read(samples / "tecator.csv")
    return data.curves, data.target("fat")


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_the_factor_gives_the_reproducing_kernel_on_an_uneven_grid(order):
    x = np.array([3, 3.1, 4, 7, 7.5, 13])
    space = Sobolev(x, order)
    expected = reproducing_kernels((x - 3) / 10, order)[1]
    assert_allclose(space.functions(space.coordinates(np.eye(6))), expected, rtol=1e-10)


@given(
    st.integers(0, 10**6),
    st.integers(1, 2),
    st.builds(
        Robust,
        order=st.integers(1, 4),
        epsilon=st.sampled_from([0.0, 0.7]),
        lambda0=st.sampled_from([1.0, 1e-3]),
        lambda1=st.sampled_from([1e-2, 1e-6]),
        intercept=st.booleans(),
    ),
)
def test_the_objective_is_clarabels_optimum(seed, channels, method):
    curves, target = random_problem(seed, channels)
    fit = method.fit(curves, target, Task())
    assert fit.objective == pytest.approx(clarabel_optimum(curves, target.values, method), rel=1e-5)
    assert fit.gap < 1e-6 * fit.objective


@pytest.mark.parametrize("case", range(3))
def test_the_reference_optima_on_tecator(case, tecator, files):
    references = json.loads((files / "reference_values.json").read_text(encoding="utf-8"))
    settings = references["tecator"]["robust_fat_train_split"][case]
    objective, rmse = settings.pop("objective"), settings.pop("test_rmse")
    curves, fat = tecator
    fit = Robust(**settings).fit(curves[:172], fat[:172], Task())
    assert fit.objective == pytest.approx(objective, rel=1e-5)
    errors = fit.predict(curves[172:]) - fat.values[172:]
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(rmse, rel=1e-4)
    assert dict(fit.views(curves[:172], fat[:172])[-1].cells)["Objective"] == fit.objective


def test_the_optimum_is_certified_where_hundreds_of_components_matter():
    curves, target = random_problem(0, curves=330, points=400)
    method = Robust(order=1, epsilon=0.1, lambda0=1e-3, lambda1=1e-4)
    fit = method.fit(curves[:300], target[:300], Task())
    assert fit.gap < 1e-5 * fit.objective
    (quick,) = Robust.path([method], curves[:300], target[:300], curves[300:], Task())
    assert_allclose(quick, fit.predict(curves[300:]), atol=0.01 * target.values.std())


def test_smo_reaches_the_optimum_of_the_model_with_no_intercept():
    curves, target = random_problem(0)
    method, task = Robust(solver="smo", epsilon=0.3, lambda0=0.1, lambda1=1e-3), Task()
    fit = method.fit(curves, target, task)
    assert fit.objective == pytest.approx(clarabel_optimum(curves, target.values, method), rel=1e-6)
    assert not task.notes
    assert fit.predict(curves.with_values(0 * curves.values)) == pytest.approx(0)


def test_a_stalled_smo_is_finished_and_reported(tecator):
    task = Task()
    fit = Robust(solver="smo", epsilon=0.5, lambda0=1e-8, lambda1=1e-13).fit(*tecator, task)
    assert fit.gap < 1e-5 * fit.objective
    assert ["SMO stalled" in note for note in task.notes] == [True]


def test_smo_with_an_intercept_is_refused(samples):
    with pytest.raises(InputError, match="solver=interior"):
        fdagui.fit(
            fdagui.read(samples / "tecator.csv"), "fat", "robust(solver=smo, intercept=true)"
        )


def test_support_curves_are_those_on_or_outside_the_tube():
    curves, target = random_problem(3)
    method = Robust(epsilon=1.0, lambda0=1e-3, lambda1=1e-5)
    fit = method.fit(curves, target, Task())
    kept = fit.support
    assert 0 < len(kept) < len(curves)
    # The loss is a mean, so fewer curves need proportionally larger penalties.
    share = len(kept) / len(curves)
    alone = Robust(epsilon=1.0, lambda0=1e-3 / share, lambda1=1e-5 / share)
    assert_allclose(
        alone.fit(curves[kept], target[kept], Task()).predict(curves),
        fit.predict(curves),
        atol=1e-3,
    )


@pytest.mark.parametrize("wild", [0, 50, 1e9])
def test_points_on_a_line_give_the_line(wild):
    amounts = np.arange(20.0)
    values = np.outer(amounts, np.sin(np.linspace(0, 3, 15)))
    y = 2 + 3 * amounts
    data = fdagui.Dataset.from_arrays(values, columns={"y": y + wild * (amounts == 13)})
    assert_allclose(fdagui.fit(data, "y", "robust").predict(values), y, atol=1e-3)


def test_wild_targets_hurt_it_less_than_half_as_much_as_pls():
    train, test = (fdagui.simulate("linear_model", seed) for seed in (0, 1))
    y = train.columns["y"].copy()
    y[::10] += 10 * y.std()
    robust, pls = (
        np.linalg.norm(
            fdagui.fit(replace(train, columns={"y": y}), "y", recipe).predict(test)
            - test.columns["y"]
        )
        for recipe in ("robust", "pls")
    )
    assert robust < pls / 2
