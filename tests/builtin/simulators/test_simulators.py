import numpy as np
import pytest

import fdagui
from fdagui.plugin import InputError, trapezoid_weights
from fdagui_builtin.simulators import Brownian, GaussianProcess, LinearModel, Sinusoidal


def test_the_brownian_example_has_its_published_bayes_error():
    assert Brownian().bayes_error == pytest.approx(0.1587, abs=5e-5)
    assert Brownian(points=10).bayes_error > 0.16
    assert "0.1587" in fdagui.simulate("brownian").notes[-1]


@pytest.mark.parametrize(
    "simulator", [Brownian(curves=20_000, points=33), GaussianProcess(curves=20_000)]
)
def test_the_best_linear_rule_attains_the_stated_bayes_error(simulator):
    data, x = simulator.simulate(0), simulator.x
    second = data.columns["class"] == "B"
    brownian = isinstance(simulator, Brownian)
    covariance = np.minimum.outer(x, x) if brownian else np.exp(-((x - x[:, None]) ** 2))
    assert np.cov(data.values[~second].T) == pytest.approx(covariance, abs=0.05)
    difference = simulator.mean_difference
    direction = np.linalg.pinv(covariance, 1e-10) @ difference
    wrong = ((data.values - difference / 2) @ direction > 0) != second
    assert wrong.mean() == pytest.approx(simulator.bayes_error, abs=0.007)


def test_sinusoidal_classes_overlap_as_stated():
    simulator = Sinusoidal(curves=20_000, spread=0.25)
    data, angle = simulator.simulate(0), np.pi * simulator.x
    waves = np.array([np.sin(angle), np.sin(2 * angle), np.cos(3 * angle), np.cos(4 * angle)])
    amplitudes = data.values @ np.linalg.pinv(np.sqrt(2) * waves)
    denser = (np.abs(amplitudes / [0.9, 1.1, 0.8, 0.8] - 1) <= 0.25).all(axis=1)
    wrong = denser != (data.columns["class"] == "A")
    assert wrong.mean() == pytest.approx(simulator.bayes_error, abs=0.007)


@pytest.mark.parametrize("shape", ["linear", "quadratic", "sinusoidal"])
def test_the_linear_model_is_its_beta_plus_noise(shape):
    simulator = LinearModel(curves=5000, shape=shape, noise=0.5)
    data = simulator.simulate(0)
    residuals = data.columns["y"] - data.values @ (simulator.beta * trapezoid_weights(data.x))
    assert residuals.std() == pytest.approx(0.5, rel=0.05)
    assert data.columns["y"].std() > 3


def test_an_impossible_size_is_refused():
    with pytest.raises(InputError, match="fewer curves"):
        fdagui.simulate("brownian", curves=10**9)
