from dataclasses import replace
from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import fdagui
from fdagui.plugin import Bundle
from fdagui_builtin.pictures.depth import band_depth


@given(st.integers(0, 10_000), st.integers(2, 9))
def test_band_depth_is_the_share_of_bands_that_hold_the_curve(seed, count):
    values = np.random.default_rng(seed).integers(0, 5, (count, 6)).astype(float)
    inside = [
        (np.minimum(one, other) <= values) & (values <= np.maximum(one, other))
        for one, other in combinations(values, 2)
    ]
    np.testing.assert_allclose(band_depth(values), np.mean(inside, axis=(0, 2)))


def test_the_boxplot_of_level_curves_is_that_of_their_levels():
    levels = np.array([0.0, 3, 4, 5, 6, 7, 8, 9, 40])
    data = fdagui.Dataset.from_arrays(np.repeat(levels[:, None], 5, axis=1))
    (plot,) = fdagui.draw("boxplot", data)
    box, lowest, highest, median, outliers = plot.layers
    assert (box.low[0], box.high[0], median.y[0]) == (4, 8, 6)
    assert (lowest.y[0], highest.y[0]) == (0, 9)
    assert isinstance(outliers, Bundle)
    assert outliers.rows.tolist() == [8]


def test_the_scores_are_those_of_the_step(samples):
    data = fdagui.read(samples / "gunpoint.csv")
    step = fdagui.fit(data, "class", "fpca(components=3) | lda").chains[0].steps[0]
    second, third = (plot.layers[0] for plot in fdagui.draw("fpca_scores", data))
    drawn = np.column_stack([second.x, second.y, third.y])
    np.testing.assert_allclose(drawn, step.transform(data.curves), atol=1e-8)


def test_class_means_end_where_the_measurements_do():
    values = np.random.default_rng(0).normal(1e6, size=(8, 30))
    values[:3, 10:], values[3:7, 20:] = np.nan, np.nan
    data = fdagui.Dataset.from_arrays(values)
    for curves in (data.curves, data.curves.as_irregular()):
        band, mean = fdagui.draw("class_means", replace(data, curves=curves))[0].layers
        assert mean.x.tolist() == list(range(1, 21))
        np.testing.assert_allclose(mean.y, np.nanmean(values, axis=0)[:20], rtol=1e-12)
        spread = np.nanstd(values[:, :20], axis=0, ddof=1)
        np.testing.assert_allclose(band.high - mean.y, spread, rtol=1e-6)


def test_correlation_is_numpys():
    values = np.random.default_rng(0).normal(size=(20, 7))
    (plot,) = fdagui.draw("correlation", fdagui.Dataset.from_arrays(values))
    np.testing.assert_allclose(plot.layers[0].values, np.corrcoef(values.T), atol=1e-12)
