"""The pictures and tables of a test along the curve."""

from itertools import combinations
from typing import Any

import numpy as np

from fdagui.plugin import (
    VALUES,
    Array,
    Band,
    Cell,
    InputError,
    Layer,
    Line,
    Plot,
    Points,
    Section,
    Strip,
    Table,
    Target,
    View,
)
from fdagui.plugin.task import Monitor
from fdagui_builtin.analyses.averages import group_means, renumbered
from fdagui_builtin.analyses.comparison import Variances, comparison
from fdagui_builtin.analyses.differences import Differences, runs_of
from fdagui_builtin.analyses.permutation import WelchTest, band_half_width, permutation_test
from fdagui_builtin.analyses.telling import gapped, gapped_x

MOST_CHANNELS, MOST_BANDS, MOST_PAIRED_GROUPS = 6, 8, 6
_REGION = 4


def summary(found: Differences, seed: int) -> list[View]:
    channel = _channels(found)[0]
    plots = [_means(found, channel, seed), _statistic(found, channel)]
    return [*plots, _regions(found)] if found.regions else [*plots]


def further(found: Differences, seed: int, permutations: int, monitor: Monitor) -> list[Section]:
    first, *others = _channels(found)
    sections = []
    if found.statistic_name == "t":
        effects = tuple(_effect(found, channel) for channel in (first, *others))
        sections.append(Section("Size of the effect", effects, "effect"))
    elif found.regions and len(found.target.classes) <= MOST_PAIRED_GROUPS:
        sections.append(Section("Pairs", (_pairs(found, seed, permutations, monitor),), "pairs"))
    if others:
        plots = (plot for k in others for plot in (_means(found, k, seed), _statistic(found, k)))
        sections.append(Section("Other channels", tuple(plots), "channels"))
    return [*sections, Section("Every point", (_values(found),), "numbers")]


def _channels(found: Differences) -> list[int]:
    """Those with the strongest evidence first."""
    peaks = np.abs(found.details.statistic).max(axis=1)
    return [int(k) for k in np.argsort(-peaks, kind="stable")[:MOST_CHANNELS]]


def _titled(found: Differences, title: str, channel: int) -> str:
    curves = found.curves
    return f"{title}: {curves.axes.channels[channel]}" if curves.channels > 1 else title


def _series(found: Differences, y: Array, label: str, colour: int | None) -> Layer:
    if found.feature_names:
        return Points(found.curves.x, y, label, colour)
    return Line(gapped_x(found.curves), gapped(found.curves, y), label, colour)


def _spread(found: Differences, y: Array, half_width: Array, colour: int) -> Layer:
    curves = found.curves
    if found.feature_names:
        bars = np.column_stack([y - half_width, y + half_width, y * np.nan])
        return Line(curves.x.repeat(3), bars.ravel(), "", colour)
    low, high = gapped(curves, y - half_width), gapped(curves, y + half_width)
    return Band(gapped_x(curves), low, high, "", colour)


def _shading(found: Differences, channel: int, low: float, high: float) -> list[Layer]:
    """The regions, each half a step wider so that a single point shows."""
    x, points = found.curves.x, len(found.curves.x)
    steps = np.diff(x) if points > 1 else np.ones(1)
    edges = []
    for region in found.regions:
        if region.peak // points == channel:
            first, last = region.first % points, region.last % points
            margin = steps[max(first - 1, 0) : last + 1].min() / 2
            edges += [x[first] - margin, x[last] + margin, x[last] + margin]
    inside = np.tile([1, 1, np.nan], len(edges) // 3)
    return [Band(np.array(edges), low * inside, high * inside, "significant", _REGION)] * bool(
        edges
    )


def _groups(found: Differences, channel: int) -> list[tuple[str, Array]]:
    """Each class's samples; for a number, those in its lower and upper halves."""
    used, target = found.compared.used, found.target
    values, samples, labels = (
        found.curves.values[used, channel],
        found.samples[used],
        target.values[used],
    )
    names = target.classes
    if not names:
        middle = float(np.median(np.unique(labels)))
        labels = (labels > middle).astype(np.intp)
        names = f"{target.name} up to {middle:.4g}", f"{target.name} above {middle:.4g}"
    if samples.max() == 0:
        samples = np.arange(len(samples))
    return [
        (name, group_means(values[own], renumbered(samples[own])) if own.any() else values[:0])
        for name, own in ((name, labels == k) for k, name in enumerate(names))
    ]


def _means(found: Differences, channel: int, seed: int) -> Plot:
    rng, groups = np.random.default_rng(seed), _groups(found, channel)
    bands, lines = [], []
    for k, (name, units) in enumerate(groups):
        if len(units):
            mean = units.mean(axis=0)
            if len(units) >= 4 and len(groups) <= MOST_BANDS:
                half_width = band_half_width(units, found.alpha, rng)
                bands.append(_spread(found, mean, half_width, k))
            lines.append(_series(found, mean, name, k))
    regions = tuple(_shading(found, channel, 0, 1))
    strip = Strip(f"p ≤ {found.alpha:g}", regions, channel) if regions else None
    caption = ""
    if bands:
        caption = (
            f"Each band holds the whole of its true mean with {1 - found.alpha:.0%} confidence."
        )
        caption += " Bands can overlap where paired curves differ." * found.compared.within
    axes, title = found.curves.axes, _titled(found, f"Means by {found.target.name}", channel)
    layers = *bands, *lines
    return Plot(title, axes.x_label, axes.y_label, layers, caption, key="means", strip=strip)


def _statistic(found: Differences, channel: int) -> Plot:
    statistic, threshold, name = (
        found.details.statistic[channel],
        found.threshold,
        found.statistic_name,
    )
    levels = [threshold, -threshold][: 1 + (name == "t")] if np.isfinite(threshold) else []
    ends = np.array(found.curves.span) + 0.5 * np.array([-1, 1]) * bool(found.feature_names)
    layers = (
        *_shading(
            found, channel, min([statistic.min(), 0, *levels]), max([statistic.max(), *levels])
        ),
        *(Line(ends, np.full(2, y), "threshold" * (y > 0), None, True) for y in levels),
        _series(found, statistic, "", 0),
    )
    caption = (
        f"With no real difference, the curve would cross the threshold anywhere in only "
        f"{100 * found.alpha:g}% of experiments."
    )
    title, x_label = _titled(found, "Evidence", channel), found.curves.axes.x_label
    return Plot(
        title, x_label, f"{name} statistic", layers, caption * bool(levels), key="statistic"
    )


def _effect_name(found: Differences) -> str:
    classes = found.compared.test.target.classes
    if len(classes) > 2:
        return "highest mean less lowest"
    return (
        f"{classes[1]} less {classes[0]}" if classes else f"change per unit of {found.target.name}"
    )


def _effect(found: Differences, channel: int) -> Plot:
    effect, t = found.details.effect[channel], found.details.statistic[channel]
    layers = [Line(np.array(found.curves.span), np.zeros(2), "", None, True)]
    caption, axes = "", found.curves.axes
    band = []
    if np.isfinite(found.threshold):
        errors = np.divide(effect, t, out=np.zeros(len(t)), where=t != 0)
        band = [_spread(found, effect, found.threshold * errors, 0)]
        caption = (
            f"With its simultaneous {1 - found.alpha:.0%} band, which leaves zero exactly in the "
            "significant regions."
        )
    label = _effect_name(found) + f" ({axes.y_unit})" * bool(axes.y_unit)
    drawn = *band, *layers, _series(found, effect, "", 0)
    return Plot(
        _titled(found, "Effect", channel), axes.x_label, label, drawn, caption, key="effect"
    )


def _regions(found: Differences) -> Table:
    unit = found.curves.axes.y_unit
    header = ["region", "p-value", "strongest at", "effect there" + f" ({unit})" * bool(unit)]
    header += ["higher", "lower"] * bool(found.target.classes)
    cells: list[tuple[Any, ...]] = []
    for region in found.regions:
        effect = float(found.details.effect.flat[region.peak])
        rest = (abs(effect), *found.extremes(region.peak)) if found.target.classes else (effect,)
        p_value = float(found.outcome.p_values[region.peak])
        cells.append((found.place(region), p_value, found.x_of(region.peak), *rest))
    what = "difference of the means" if found.target.classes else _effect_name(found)
    caption = f"p-values are corrected for all points and channels. The effect is the {what}."
    return Table("Regions", tuple(header), tuple(cells), caption, key="regions")


def _pairs(found: Differences, seed: int, permutations: int, monitor: Monitor) -> Table:
    target, used, test = found.target, found.compared.used, found.compared.test
    pairs = list(combinations(np.unique(target.values[used]).tolist(), 2))
    cells: list[tuple[Cell, ...]] = []
    variances: Variances = "unequal" if isinstance(test, WelchTest) else "equal"
    for pair in pairs:
        own = used[np.isin(target.values[used], pair)]
        names = tuple(target.classes[k] for k in pair)
        two = Target(target.name, renumbered(target.values[own]), names)
        title, samples = f"{names[1]} less {names[0]}", renumbered(found.samples[own])
        batches = None if found.batches is None else found.batches[own]
        try:
            compared = comparison(found.curves.flat[own], two, samples, batches, variances)
        except InputError:
            cells.append((title, "too few samples", None, None))
            continue
        rng, level = np.random.default_rng(seed), found.alpha / len(pairs)
        outcome = permutation_test(
            compared.test, permutations, level, rng, lambda _: monitor.check()
        )
        regions = runs_of(found.curves, outcome.p_values <= level, outcome.f)
        corrected = np.minimum(outcome.p_values * len(pairs), 1)
        effects = compared.test.effects[0]
        cells += [
            (title, found.place(region), float(corrected[region.peak]), float(effects[region.peak]))
            for region in regions
        ] or [(title, "none", float(corrected.min()), None)]
    caption = f"Each pair was tested alone. p-values allow for all {len(pairs)} (Bonferroni)."
    header = "pair", "region", "p-value", "difference at its peak"
    return Table("Pairs of groups", header, tuple(cells), caption, key="pairs")


def _values(found: Differences) -> Table:
    curves, details = found.curves, found.details
    columns: dict[str, list[Any]] = {}
    if curves.channels > 1:
        columns["channel"] = np.repeat(curves.axes.channels, len(curves.x)).tolist()
    places = [*found.feature_names] or np.tile(curves.x, curves.channels).tolist()
    columns[curves.axes.x_label] = places
    for channel in range(curves.channels):
        for name, units in _groups(found, channel):
            if len(units):
                columns.setdefault(f"mean of {name}", []).extend(units.mean(axis=0).tolist())
    columns[_effect_name(found)] = details.effect.ravel().tolist()
    columns[found.statistic_name] = details.statistic.ravel().tolist()
    columns["corrected p-value"] = details.p_values.ravel().tolist()
    cells = tuple(zip(*columns.values(), strict=True))
    return Table("The test at every point", tuple(columns), cells, key=VALUES)
