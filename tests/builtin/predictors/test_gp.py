import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern

from fdagui.plugin import Target, Task
from fdagui_builtin.classifiers.ridge import Ridge
from fdagui_builtin.regressors import gp
from fdagui_builtin.regressors.gp import Gp


def rmse(method, train, y, test, truth):
    said = method.fit(train, Target("y", y), Task()).predict(test)
    return np.sqrt(np.mean((said - truth) ** 2))


def one_band(curves, seed=0):
    """Noise everywhere, and a curved response to the height of one band."""
    rng = np.random.default_rng(seed)
    height, features = rng.uniform(-2, 2, curves), rng.normal(size=(curves, 150))
    features[:, 40:46] = height[:, None] + 0.1 * rng.normal(size=(curves, 6))
    return features, height + np.sin(2 * height)


def test_with_one_width_and_noise_it_is_scikit_learns(monkeypatch):
    monkeypatch.setattr(gp, "GAMMAS", (0.25,))
    monkeypatch.setattr(gp, "NOISES", np.array([0.01]))
    monkeypatch.setattr(gp, "_WILD", 1e9)
    features, y = one_band(60)
    fit = Gp().fit(features[:40], Target("y", y[:40]), Task())
    points = fit.scaling(fit.metric(features))
    kernel = Matern(2.0, nu=1.5) + ConstantKernel(1e6)
    peer = GaussianProcessRegressor(kernel, alpha=0.01, optimizer=None).fit(points[:40], y[:40])
    assert fit.predict(features[40:]) == pytest.approx(peer.predict(points[40:]), abs=1e-4)


def test_it_finds_the_band_and_the_curve():
    (train, y), new = one_band(80), one_band(200, 1)
    fit = Gp().fit(train, Target("y", y), Task())
    assert 38 <= fit.profiles()["weight in the distance"].argmax() < 48
    assert rmse(Gp(), train, y, *new) < 0.4 * rmse(Ridge(kernel="gaussian"), train, y, *new)


def test_a_wild_target_is_tamed(monkeypatch):
    (train, y), new = one_band(80), one_band(200, 1)
    y[0] += 15
    tamed = rmse(Gp(), train[:, 38:48], y, new[0][:, 38:48], new[1])
    monkeypatch.setattr(gp, "_WILD", 1e9)
    assert tamed < 0.7 * rmse(Gp(), train[:, 38:48], y, new[0][:, 38:48], new[1])


@pytest.mark.parametrize("metric", ["relevance", "nuisance"])
@pytest.mark.parametrize("shape", [(2, 5), (3, 1), (9, 4)])
def test_few_or_constant_values_give_finite_answers(metric, shape):
    varied = np.random.default_rng(0).normal(size=shape)
    for features, y in ((np.ones(shape), varied[:, 0]), (varied, np.ones(len(varied)))):
        said = Gp(metric=metric).fit(features, Target("y", y), Task()).predict(features)
        assert said == pytest.approx(np.full(len(y), y.mean()), abs=np.ptp(y) + 1e-9)


def test_beyond_its_sample_it_still_learns_from_every_curve(monkeypatch):
    (train, y), (test, truth) = one_band(400), one_band(200, 1)
    train, new = train[:, 40:46], (test[:, 40:46], truth)
    y = y + 0.5 * np.random.default_rng(2).normal(size=400)
    exact = rmse(Gp(), train, y, *new)
    monkeypatch.setattr(gp, "MOST_WEIGHED", 80)
    monkeypatch.setattr(gp, "LANDMARKS", 80)
    assert rmse(Gp(), train, y, *new) < min(1.2 * exact, 0.8 * rmse(Gp(), train[:80], y[:80], *new))
