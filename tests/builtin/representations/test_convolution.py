from itertools import combinations

import numpy as np
import pytest
from scipy.ndimage import correlate1d

import fdagui
from fdagui.plugin import Target, Task
from fdagui_builtin.representations.convolution import Convolution


@pytest.mark.parametrize(("points", "channels"), [(9, 1), (40, 1), (25, 3)])
def test_features_equal_their_definition(points, channels):
    curves = fdagui.Dataset.from_arrays(
        np.random.default_rng(0).normal(size=(4, points, channels))
    ).curves
    fit = Convolution(features=500).fit(curves, Target("", np.zeros(4)), Task())
    values, thresholds, expected = (
        (curves.values - fit.centre) / fit.scale,
        iter(fit.thresholds),
        [],
    )
    for d, dilation in enumerate(fit.dilations):
        for k, triple in enumerate(combinations(range(9), 3)):
            kernel = np.zeros(8 * dilation + 1)
            kernel[::dilation] = np.where(np.isin(range(9), triple), 2, -1)
            response = fit.channel_weights[d, k] @ correlate1d(values, kernel, mode="constant")
            edge = 4 * dilation * ((d + k) % 2)
            part = response[:, edge : points - edge]
            expected += [(part > next(thresholds)).mean(axis=1) for _ in range(fit.counts[d])]
    shares = np.transpose(expected)
    standard = (shares - shares.mean(axis=0)) / np.maximum(shares.std(axis=0), 1e-5)
    assert np.mean(np.isclose(fit.transform(curves), standard, atol=1e-5)) > 0.99


def test_it_finds_a_shape_wherever_it_is():
    rng = np.random.default_rng(0)
    labels, values = np.arange(60) % 2, 0.2 * rng.normal(size=(60, 120))
    for row, start in enumerate(rng.integers(0, 100, size=60)):
        values[row, start : start + 20] += np.linspace(0, 2, 20)[:: 1 - 2 * labels[row]]
    data = fdagui.Dataset.from_arrays(values, columns={"class": labels})
    assert fdagui.evaluate(data, "class", "convolution | ridge").metrics["accuracy"] > 0.95
