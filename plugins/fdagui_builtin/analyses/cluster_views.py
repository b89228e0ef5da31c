"""The pictures and tables of groups of curves."""

import numpy as np

from fdagui.plugin import (
    VALUES,
    Band,
    Bundle,
    Cell,
    Dataset,
    Indices,
    Layer,
    Line,
    Plot,
    Points,
    Prepared,
    Scatter,
    Section,
    Table,
    Target,
    View,
    table_of,
)
from fdagui_builtin.analyses.associations import annotations, explained_by
from fdagui_builtin.analyses.averages import group_means
from fdagui_builtin.analyses.grouping import Grouping
from fdagui_builtin.analyses.telling import gapped, gapped_x
from fdagui_builtin.numerics.drawing import channel_titles

STABLE = 0.75
"""Hennig's least overlap for a valid group."""
MOST_DRAWN = 10


def _crossed(found: Grouping, column: Target) -> Indices:
    counts = np.zeros((len(found.names), len(column.classes)), np.intp)
    np.add.at(counts, (found.labels[column.known], column.values[column.known]), 1)
    return counts


def _agreement(found: Grouping, column: Target) -> float:
    """The adjusted Rand index with classes; the adjusted R² with numbers."""
    if not column.classes:
        return float(
            explained_by(found.target[np.flatnonzero(column.known)], column.matrix[column.known])[
                0
            ][0]
        )
    counts = _crossed(found, column).astype(float)
    both, ours, theirs, every = (
        (sizes * (sizes - 1)).sum()
        for sizes in (counts, counts.sum(1), counts.sum(0), counts.sum())
    )
    chance = ours * theirs / every
    return float((both - chance) / ((ours + theirs) / 2 - chance or 1.0))


def _agreements(data: Dataset, rows: Indices, found: Grouping) -> list[tuple[Target, float]]:
    columns = annotations(data, rows).values() if len(found.names) > 1 else ()
    return sorted(((each, _agreement(found, each)) for each in columns), key=lambda pair: -pair[1])


def best_match(data: Dataset, rows: Indices, found: Grouping) -> tuple[str, float] | None:
    pairs = _agreements(data, rows, found)
    return (pairs[0][0].name, pairs[0][1]) if pairs and pairs[0][1] > 0.3 else None


def summary(data: Dataset, prepared: Prepared, found: Grouping) -> list[View]:
    rows, several = prepared.rows, len(found.names) > 1
    variables = {f"PC{k + 1}": scores for k, scores in enumerate(found.scores.T[:6])}
    scatter = Scatter.of(
        "Map of the curves",
        {**variables, "row in the data": rows + 1.0},
        rows,
        tuple(data.ids[row] for row in rows),
        annotations(data, rows) | ({"cluster": found.target} if several else {}),
        "cluster" if several else "",
        caption="Each dot is a curve, placed by its principal component scores.",
        key="scores",
    )
    if not several:
        return [scatter, _number(found)]
    return [scatter, *_means(prepared, found)[:1], _groups(data, prepared, found)]


def further(data: Dataset, prepared: Prepared, found: Grouping) -> list[Section]:
    rows = prepared.rows
    ids = [data.ids[row] for row in rows]
    columns: dict[str, list[Cell]] = {"id": [*ids], "cluster": (found.labels + 1).tolist()}
    members = table_of("Group of every curve", columns, rows, key=VALUES)
    tree = _dendrogram(found, rows, ids)
    if len(found.names) == 1:
        return [Section("Hierarchy", (tree, members), "hierarchy")]
    curves = *_means(prepared, found)[1:], *_members(prepared, found)
    return [
        Section("Each group", curves, "groups"),
        Section("Hierarchy", (tree, _number(found)), "hierarchy"),
        Section("Members", (*_against_columns(data, rows, found), members), "members"),
    ]


def _groups(data: Dataset, prepared: Prepared, found: Grouping) -> Table:
    cells, links = [], []
    for k, name in enumerate(found.names):
        members = np.flatnonzero(found.labels == k)
        away = ((found.scores[members] - found.scores[members].mean(axis=0)) ** 2).sum(axis=1)
        typical = data.ids[prepared.rows[members[away.argmin()]]]
        figures = float(found.stability[k]), float(found.silhouettes[k])
        cells.append((name, len(members), *figures, typical))
        links.append((prepared.rows[members],))
    caption = (
        f"A stability of {STABLE} or more means that resampling finds the group again. A "
        "silhouette near 1 means that it stands apart, and one near 0 that it touches another."
    )
    header = "group", "curves", "stability", "silhouette", "most typical"
    return Table(
        "Groups",
        header,
        tuple(cells),
        caption,
        rows=tuple(links),
        key="groups",
        probabilities=(2, 3),
    )


def _means(prepared: Prepared, found: Grouping) -> list[View]:
    curves, x = prepared.curves, gapped_x(prepared.curves)
    means = group_means(curves.flat, found.labels).reshape(-1, *curves.values.shape[1:])
    labels = curves.axes.x_label, curves.axes.y_label
    views: list[View] = []
    for channel, title in channel_titles(curves, "Group means"):
        lines = enumerate(gapped(curves, means[:, channel]))
        layers = tuple(Line(x, mean, found.names[k], k) for k, mean in lines)
        views.append(Plot(title, *labels, layers, key="means"))
    return views


def _members(prepared: Prepared, found: Grouping) -> list[View]:
    """In the channel where the groups differ most."""
    curves, views = prepared.curves, list[View]()
    spread = curves.values.var(axis=0).mean(axis=-1)
    means = group_means(curves.flat, found.labels).reshape(-1, *curves.values.shape[1:])
    channel = int((means.var(axis=0).mean(axis=-1) / np.where(spread > 0, spread, 1)).argmax())
    suffix = f": {curves.axes.channels[channel]}" * (curves.channels > 1)
    overall = Line(
        gapped_x(curves),
        gapped(curves, curves.values[:, channel].mean(0)),
        "mean of all curves",
        None,
        True,
    )
    for k, name in enumerate(found.names[:MOST_DRAWN]):
        members = np.flatnonzero(found.labels == k)
        layers = Bundle(curves[members], channel, name, k, prepared.rows[members]), overall
        labels = curves.axes.x_label, curves.axes.y_label
        views.append(Plot(name.capitalize() + suffix, *labels, layers, key="group"))
    return views


def _dendrogram(found: Grouping, rows: Indices, ids: list[str]) -> Plot:
    from scipy.cluster.hierarchy import leaves_list

    order, count = leaves_list(found.merges), len(found.leaves)
    x, heights = np.empty(2 * count - 1), np.concatenate([np.zeros(count), found.merges[:, 2]])
    x[order] = np.arange(1, count + 1)
    left, right = found.merges[:, :2].astype(np.intp).T
    for merge in range(count - 1):
        x[count + merge] = (x[left[merge]] + x[right[merge]]) / 2
    gaps, tops = np.full(count - 1, np.nan), heights[count:]
    branches = Line(
        np.column_stack([x[left], x[left], x[right], x[right], gaps]).ravel(),
        np.column_stack([heights[left], tops, tops, heights[right], gaps]).ravel(),
        colour=None,
    )
    groups = len(found.names)
    colour = found.target[found.leaves] if groups > 1 else 0
    texts = tuple(ids[leaf] for leaf in found.leaves) if count <= 20 else ()
    layers: list[Layer] = [branches]
    if groups > 1:
        cut = np.full(2, heights[len(heights) - groups : len(heights) - groups + 2].mean())
        layers.append(Line(np.array([1.0, count]), cut, "", None, dashed=True))
    layers.append(Points(x[:count], heights[:count], "", colour, rows[found.leaves], texts))
    caption = "Each dot is a curve. The higher two branches join, the more they differ."
    labels = "curves, with similar ones side by side", "Ward distance"
    return Plot("Dendrogram", *labels, tuple(layers), caption, key="dendrogram")


def _number(found: Grouping) -> Plot:
    support = found.support
    x = np.arange(2.0, len(support.silhouettes) + 2)
    layers = (
        Band(
            x, support.clouds.min(axis=0), support.clouds.max(axis=0), "clouds with no groups", None
        ),
        Line(x, support.silhouettes, "these curves", 0),
        Points(x, support.silhouettes),
    )
    caption = (
        "How cleanly the curves divide, against clouds of the same spread that have no groups. The "
        "best number is where the curves stand furthest above the clouds."
    )
    return Plot("How many groups?", "groups", "mean silhouette", layers, caption, key="number")


def _against_columns(data: Dataset, rows: Indices, found: Grouping) -> list[View]:
    pairs = _agreements(data, rows, found)
    if not pairs:
        return []
    caption = (
        "1 is full agreement and 0 is chance: the adjusted Rand index for classes, and the "
        "adjusted R² for numbers."
    )
    cells = tuple((column.name, value) for column, value in pairs)
    header = "column", "agreement"
    views: list[View] = [
        Table("Groups and columns", header, cells, caption, key="agreement", probabilities=(1,))
    ]
    if best := next((column for column, _ in pairs if 0 < len(column.classes) <= 12), None):
        counts = zip(found.names, _crossed(found, best).tolist(), strict=True)
        links = tuple(
            (
                None,
                *(rows[(found.labels == k) & (best.values == c)] for c in range(len(best.classes))),
            )
            for k in range(len(found.names))
        )
        crossed = tuple((name, *row) for name, row in counts)
        title = f"Groups by {best.name}"
        views.append(Table(title, ("group", *best.classes), crossed, "", True, links, "crossed"))
    return views
