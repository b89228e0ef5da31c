"""Views that several representations share."""

from collections.abc import Callable

import numpy as np

from fdagui.plugin import (
    AnyCurves,
    Array,
    Bars,
    Curves,
    Image,
    Layer,
    Line,
    Plot,
    Points,
    Target,
    View,
    interpolate,
)
from fdagui_builtin.numerics.blocks import spread_rows
from fdagui_builtin.numerics.drawing import channel_titles, lines


def function_plots(curves: Curves, functions: Array, title: str, caption: str) -> list[View]:
    """The first few of (components, channels × points) along x."""
    shaped = functions[:4].reshape(-1, curves.channels, len(curves.x))
    views: list[View] = []
    for channel, heading in channel_titles(curves, title):
        layers = [
            line
            for k, function in enumerate(shaped[:, channel])
            for line in lines(curves, function, f"component {k + 1}", k)
        ]
        views.append(Plot(heading, curves.axes.x_label, "weight", tuple(layers), caption))
    return views


def mode_plots(curves: Curves, number: int, step: Array, share: float) -> list[View]:
    """The mean ± a component. `step` is one standard deviation along it, by channel."""
    mean = curves.values.mean(axis=0)
    swing = 2 * step.reshape(mean.shape)
    caption = (
        "The mean curve, and the curves two standard deviations to either side along this "
        f"component, which holds {100 * share:.3g}% of the variation."
    )
    labels, views = (curves.axes.x_label, curves.axes.y_label), list[View]()
    for channel, title in channel_titles(curves, f"Component {number}"):
        layers = (
            *lines(curves, mean[channel], "mean", None),
            *lines(curves, mean[channel] + swing[channel], "high score", 0),
            *lines(curves, mean[channel] - swing[channel], "low score", 1),
        )
        views.append(Plot(title, *labels, layers, caption, key="mode"))
    return views


def scree_plot(shares: Array) -> Plot:
    number = np.arange(1.0, len(shares) + 1)
    layers = (
        Bars(number, 100 * shares, "each component"),
        Line(number, 100 * np.cumsum(shares), "running total", 1),
    )
    caption = f"The components kept hold {100 * shares.sum():.4g}% of the variation."
    return Plot("Variation explained", "component", "share of variation (%)", layers, caption)


def scores_plot(scores: Array, target: Target) -> Plot:
    rows = np.arange(len(scores))
    single = scores.shape[1] == 1
    points = Points(scores[:, 0], rows + 1.0 if single else scores[:, 1], "", target, rows)
    caption = "Each dot is a training curve. Similar curves lie close together."
    return Plot("Scores", "component 1", "curve" if single else "component 2", (points,), caption)


def covariance_plots(curves: AnyCurves, factor: Array, x: Array) -> list[View]:
    """The first channel's covariance, factorᵀ factor on evenly spaced x, and its correlation."""
    covariance = factor.T @ factor
    _, suffix = next(channel_titles(curves, ""))
    spread = np.sqrt(covariance.diagonal())
    spread = np.where(spread > 1e-12 * spread.max(), spread, np.inf)
    surfaces = {"Covariance": covariance, "Correlation": covariance / np.outer(spread, spread)}
    label = curves.axes.x_label
    caption = "How the values at two places vary together from curve to curve."
    signed = bool(covariance.min() < 0)
    return [
        Plot(name + suffix, label, label, (Image(values, x, x, name.lower(), signed),), caption)
        for name, values in surfaces.items()
    ]


def sample_covariance_plots(curves: Curves) -> list[View]:
    """Of the first channel, at a screen's resolution."""
    x = np.linspace(*curves.span, min(len(curves.x), 200))
    values = interpolate(curves.x, curves.values[spread_rows(len(curves), 5000), 0], x)
    values -= values.mean(axis=0)
    return covariance_plots(curves, values / np.sqrt(max(len(values) - 1, 1)), x)


def fitted_plots(curves: AnyCurves, fit: Callable[[AnyCurves], Curves], title: str) -> list[View]:
    """A few curves' measured points, with the lines fitted to them."""
    measured = curves[spread_rows(len(curves), 4)]
    fitted = fit(measured)
    views: list[View] = []
    for channel, heading in channel_titles(measured, title):
        dots: list[Layer] = []
        drawn: list[Layer] = []
        for row in range(len(measured)):
            x, values = measured.curve(row)
            seen = np.flatnonzero(~np.isnan(values[channel]))[:: len(x) // 200 + 1]
            dots.append(Points(x[seen], values[channel, seen], colour=row))
            drawn += lines(fitted, fitted.values[row, channel], "", row)
        axes = measured.axes
        caption = "Dots are the measured values of a few training curves; lines are their fits."
        views.append(Plot(heading, axes.x_label, axes.y_label, (*dots, *drawn), caption))
    return views
