"""Which parts of the curve a model relies on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fdagui.data import AnyCurves, Array, Axes, Curves, Indices, Target, within
from fdagui.data.curves import x_text
from fdagui.plugin import (
    IMPORTANCE,
    Band,
    Bars,
    Layer,
    Line,
    Marks,
    Plot,
    Selection,
    Strip,
    Table,
    View,
    view_helpers,
)
from fdagui.plugin.views import Cell
from fdagui.predict.model.coefficients import Coefficients
from fdagui.predict.model.recipe_model import RecipeModel
from fdagui.recipes.chain import width

REGIONS = "regions"
"""The key of the table of the most important regions, or of the selected points."""

_WINDOWS = 48
_PROBED_VALUES = 10_000
_TOP_REGIONS = 5
_LEAST_VARIATION = 0.05


def importance(model: RecipeModel, curves: AnyCurves, target: Target) -> tuple[Array, Array]:
    """Window centres, and for each channel how far the answers move when that window is erased.

    Erasing fades the curves smoothly into their mean, so that derivatives meet no false edge.
    The largest value is 1.
    """
    probed = int(np.clip(_PROBED_VALUES // width(curves), 4, 20))
    curves = within(curves[view_helpers.representative(target, probed)], *model.domain.span)
    distinct = np.unique(curves.x)
    count = max(2, min(len(distinct), _WINDOWS, 3 * _WINDOWS // curves.channels))
    # Equal numbers of points, not equal widths, so that no window is empty.
    position = np.interp(curves.x, distinct, np.linspace(0, count - 1, len(distinct)))
    centres = np.interp(
        np.linspace(0, len(distinct) - 1, count), np.arange(len(distinct)), distinct
    )
    deviations = curves.values - _mean_curve(curves, position)
    effects = np.zeros((curves.channels, count))
    for weight, chain in zip(model.combiner.weights, model.chains, strict=True):
        base = _contrasts(chain.scores(curves))
        scale = base.std(axis=0).mean() or 1.0
        for channel, window in np.ndindex(effects.shape):
            fade = np.cos(np.pi / 2 * np.minimum(np.abs(position - window), 1)) ** 2
            values = curves.values.copy()
            values[..., channel, :] -= fade * deviations[..., channel, :]
            change = _contrasts(chain.scores(replace(curves, values=values))) - base
            effects[channel, window] += weight * np.abs(change).mean() / scale
    # Where curves vary much, erasing moves the answers even if the model only corrects for that.
    # Halfway to the effect of an equal change, a narrow band stands out against such regions.
    for channel, window in np.ndindex(effects.shape):
        varies = np.abs(deviations[..., channel, :])
        near = np.nanmean(varies[..., np.abs(position - window) < 1]) / (np.nanmean(varies) or 1)
        effects[channel, window] /= max(float(near), _LEAST_VARIATION) ** 0.5
    return centres, effects / (effects.max() or 1.0)


def _contrasts(scores: Array) -> Array:
    return scores - scores.mean(axis=1, keepdims=True) if scores.shape[1] > 1 else scores


def _mean_curve(curves: AnyCurves, position: Array) -> Array:
    if isinstance(curves, Curves):
        return np.asarray(curves.values.mean(axis=0))
    bins, seen = (position // 4).astype(np.intp), ~np.isnan(curves.values)
    return np.array(
        [
            (np.bincount(bins, np.nan_to_num(row)) / np.maximum(np.bincount(bins, present), 1))[
                bins
            ]
            for row, present in zip(curves.values, seen, strict=True)
        ]
    )


def importance_views(
    model: RecipeModel, curves: AnyCurves, target: Target, rows: Indices
) -> list[View]:
    """The importance curve and any selected points, in a strip beneath the data."""
    centres, effects = importance(model, curves, target)
    axes, selection = curves.axes, model.chains[0].selection if model.selected else None
    views: list[View] = []
    strongest = np.argsort(-effects.max(axis=1), kind="stable")[
        : len(view_helpers.shown_channels(curves))
    ]
    for channel in map(int, strongest):
        bundle = view_helpers.bundle(curves, channel, target, rows)
        band = Band(centres, np.zeros(len(centres)), effects[channel], "importance", 0)
        beneath: list[Layer] = [band]
        if selection:
            chosen = selection.positions[selection.channels == channel]
            beneath.append(Marks(chosen, tuple(map(x_text, chosen)), "selected"))
        views.append(
            Plot(
                view_helpers.in_channel("What the model relies on", axes, channel),
                axes.x_label,
                axes.y_label,
                (bundle,),
                "The strip beneath shows how much the answers change when that "
                "part of the curve is replaced by the mean curve.",
                strip=Strip("importance", tuple(beneath), channel),
                key=IMPORTANCE,
            )
        )
    return [
        *views,
        _selected_table(selection, axes) if selection else _regions_table(centres, effects, axes),
    ]


def _regions_table(centres: Array, effects: Array, axes: Axes) -> Table:
    padded = np.pad(effects, ((0, 0), (1, 1)))
    peaks = np.argwhere((effects > padded[:, :-2]) & (effects >= padded[:, 2:]))
    edges = np.concatenate([centres[:1], (centres[1:] + centres[:-1]) / 2, centres[-1:]])

    def extent(profile: Array, peak: int) -> tuple[float, float]:
        """The peak's window, and each neighbour that has a third of its height."""
        high = np.pad(profile, 1)[[peak, peak + 2]] > profile[peak] / 3
        return float(edges[peak - high[0]]), float(edges[peak + 1 + high[1]])

    cells: list[tuple[Cell, ...]] = [
        (
            *extent(effects[channel], window),
            float(effects[channel, window]),
            axes.channels[channel],
        )
        for channel, window in sorted(peaks.tolist(), key=lambda peak: -effects[tuple(peak)])[
            :_TOP_REGIONS
        ]
    ]
    return _with_channel(
        "Most important regions", (f"From {axes.x_label}", "To", "Relative importance"), cells, axes
    )


def _selected_table(selection: Selection, axes: Axes) -> Table:
    chosen = zip(selection.positions.tolist(), selection.channels, strict=True)
    cells: list[tuple[Cell, ...]] = [
        (order, x, axes.channels[k]) for order, (x, k) in enumerate(chosen, 1)
    ]
    return _with_channel("Selected points", ("Order", axes.x_label), cells, axes)


def _with_channel(
    title: str, header: tuple[str, ...], cells: Sequence[tuple[Cell, ...]], axes: Axes
) -> Table:
    """The last cell of each row is a channel, which is dropped if there is only one."""
    if len(axes.channels) > 1:
        return Table(title, (*header, "Channel"), tuple(cells), key=REGIONS)
    return Table(title, header, tuple(row[:-1] for row in cells), key=REGIONS)


def stability_views(selections: Sequence[Selection], axes: Axes) -> list[View]:
    if len(selections) < 2:
        return []
    layers: list[Layer] = []
    for channel, name in enumerate(axes.channels):
        chosen = np.concatenate([each.positions[each.channels == channel] for each in selections])
        x, counts = np.unique(chosen, return_counts=True)
        if len(x):
            layers.append(Bars(x, counts / len(selections), name, channel))
    ends = selections[0].x[[0, -1]]
    layers.append(Line(ends, np.zeros(2), colour=None))
    caption = (
        "A point that few folds choose depends on the sample. Folds share most of their curves, "
        "so even noise can be chosen in several."
    )
    return [
        Plot(
            "How often each point was selected",
            axes.x_label,
            "share of folds",
            tuple(layers),
            caption,
        )
    ]


def coefficient_views(coefficients: Coefficients, axes: Axes) -> list[View]:
    x, names = coefficients.x, coefficients.names
    labels = [
        ", ".join(
            filter(
                None, (name if len(names) > 1 else "", channel if len(axes.channels) > 1 else "")
            )
        )
        for name in names
        for channel in axes.channels
    ]
    lines = coefficients.beta.reshape(-1, len(x))
    layers = tuple(
        Line(x, line, label, k) for k, (line, label) in enumerate(zip(lines, labels, strict=True))
    )
    what = names[0] if len(names) == 1 else "each class"
    caption = f"The score for {what} is the intercept plus the integral of β(t) times the curve."
    intercepts = np.zeros((len(names), len(axes.channels)), dtype=object)
    intercepts[:], intercepts[:, 0] = None, coefficients.intercept.tolist()
    numbers = np.column_stack([x, coefficients.weights, lines.T]).tolist()
    return [
        Plot(
            "Coefficient function β(t)",
            axes.x_label,
            "β",
            (Line(x[[0, -1]], np.zeros(2), colour=None), *layers),
            caption,
        ),
        Table(
            "Coefficients",
            (axes.x_label, "weight", *(f"β {label}".strip() for label in labels)),
            (("intercept", None, *intercepts.ravel().tolist()), *map(tuple, numbers)),
            "score = intercept + Σ weight × β × value. For classes, scores are log-odds.",
        ),
    ]
