import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.interpolate import BSpline
from scipy.special import diric
from sklearn.svm import SVC, SVR

import fdagui
from fdagui.plugin import Target, Task
from fdagui_builtin.classifiers.svm import Svm

CUBIC = BSpline.basis_element([-2, -1, 0, 1, 2], extrapolate=False)
GAMMA = 0.7
KERNELS = {
    "linear": lambda dot, u: dot,
    "polynomial": lambda dot, u: (GAMMA * dot + 1) ** 3,
    "gaussian": lambda dot, u: np.exp(-GAMMA * (u**2).sum(-1)),
    "tanh": lambda dot, u: np.tanh(GAMMA * dot - 1),
    "bspline": lambda dot, u: np.nan_to_num(1.5 * CUBIC(u * np.sqrt(GAMMA / 1.5))).prod(-1),
    "multiquadric": lambda dot, u: -np.sqrt(GAMMA * (u**2).sum(-1) + 1),
    "inverse_multiquadric": lambda dot, u: (GAMMA * (u**2).sum(-1) + 1) ** -0.5,
    "fourier": lambda dot, u: diric(u * np.sqrt(GAMMA / 2), 7).prod(-1),
}


@pytest.mark.parametrize("name", KERNELS)
def test_each_kernel_agrees_with_libsvm_on_its_formula(name, blobs, scaled):
    train, target, test = blobs(2)
    # tanh is not positive definite, so only at a low cost is there a single optimum.
    c = 0.3 if name == "tanh" else 30
    ours = Svm(kernel=name, gamma=GAMMA, c=c).fit(train, target, Task()).predict(test)
    known, new = scaled(train, test)
    peer = SVC(C=c, tol=1e-7, kernel=lambda a, b: KERNELS[name](a @ b.T, a[:, None] - b))
    assert_allclose(ours[:, 1], peer.fit(known, target.values).decision_function(new), atol=2e-3)


def test_many_classes_go_one_against_the_rest(blobs, scaled):
    train, target, test = blobs(4)
    ours = Svm(c=1e4).fit(train, target, Task()).predict(test)
    known, new = scaled(train, test)
    for k in range(4):
        peer = SVC(C=1e4, gamma=1, tol=1e-7).fit(known, target.values == k)
        assert_allclose(ours[:, k], peer.decision_function(new), atol=5e-3)


@pytest.mark.parametrize(("kernel", "peer"), [("linear", "linear"), ("gaussian", "rbf")])
@pytest.mark.parametrize("epsilon", [0, 0.2])
def test_regression_agrees_with_libsvm(kernel, peer, epsilon, blobs, scaled):
    train, target, test = blobs(0)
    ours = Svm(kernel=kernel, c=25, epsilon=epsilon).fit(train, target, Task()).predict(test)
    (known, new), y = scaled(train, test), target.values
    theirs = SVR(kernel=peer, C=25, gamma=1, epsilon=epsilon, tol=1e-7).fit(known, y / y.std())
    assert_allclose(ours, y.std() * theirs.predict(new), atol=5e-3)


@given(st.integers(0, 10**6), st.sampled_from([0.01, 1.0, 300.0, 1e6]))
def test_the_optimum_is_reached_with_repeated_and_contradictory_curves(seed, c):
    rng = np.random.default_rng(seed)
    features = rng.integers(3, size=(40, 3)).astype(float)
    target, task = Target("class", np.arange(40) % 2, ("a", "b")), Task()
    fit = Svm(c=c).fit(features, target, task)
    signs, scores = 2 * target.values - 1, fit.predict(features)[:, 1]
    a = fit.coefficients[:, 1]
    norm = a @ (scores[fit.support] - fit.intercept[1])
    primal = norm / 2 + c * np.maximum(1 - signs * scores, 0).sum()
    assert primal == pytest.approx(abs(a).sum() - norm / 2, rel=1e-3)
    assert not task.notes


def test_the_defaults_find_the_signal_in_small_components(samples):
    data = fdagui.read(samples / "tecator.csv")
    assert fdagui.evaluate(data, "class", "bspline | fpca | svm").metrics["accuracy"] >= 0.95
