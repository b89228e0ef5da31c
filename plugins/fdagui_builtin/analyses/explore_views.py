"""The pictures and tables of an exploration."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fdagui.plugin import (
    VALUES,
    Array,
    Band,
    Cell,
    Later,
    Layer,
    Line,
    Plot,
    Points,
    Scatter,
    Section,
    Table,
    View,
    table_of,
)
from fdagui_builtin.analyses.exploration import Exploration
from fdagui_builtin.analyses.outliers import Distances
from fdagui_builtin.analyses.telling import gapped, gapped_x, percent
from fdagui_builtin.representations.component_plots import function_plots, mode_plots, scree_plot

MOST_DRAWN, MOST_EXPLAINED, MOST_LABELS = 4, 200, 12


def later_views(found: Exploration) -> tuple[Later[Sequence[View]], Later[Sequence[Section]]]:
    def summary() -> list[View]:
        scree = replace(scree_plot(found.found.explained), key="scree")
        return [_scores(found), scree, _overview(found)]

    def further() -> list[Section]:
        sections = [Section("Components", tuple(_components(found)), "components")]
        if found.found.distances:
            views = _unusual(found, found.found.distances)
            sections.append(Section("Unusual curves", tuple(views), "unusual"))
        return [*sections, Section("Scores", (_values(found), _associations(found)), "numbers")]

    return Later(lambda _: summary()), Later(lambda _: further())


def _ids(found: Exploration) -> tuple[str, ...]:
    return tuple(found.data.ids[row] for row in found.prepared.rows)


def _colour(found: Exploration) -> str:
    """The column that the first two components follow most."""
    shares = {name: found.associations[name][0][:2].max() for name in found.columns}
    few = [
        name for name in shares if 0 < len(found.columns[name].classes) <= 12 or shares[name] > 0.2
    ]
    return max(few, key=lambda name: shares[name], default="")


def _scores(found: Exploration) -> Scatter:
    components, rows = found.found, found.prepared.rows
    variables = {
        f"PC{k + 1} ({percent(share)})": components.scores[:, k]
        for k, share in enumerate(components.explained)
    }
    several = len(variables) > 1
    variables["row in the data"] = rows + 1.0
    caption = "Each dot is a curve, and similar curves lie close together."
    return Scatter.of(
        "Scores", variables, rows, _ids(found), found.columns, _colour(found), several, caption,
        "scores",
    )  # fmt: skip


def _overview(found: Exploration) -> Table:
    explained = found.found.explained
    cells = tuple(
        (
            f"PC{k + 1}",
            100 * float(share),
            100 * float(explained[: k + 1].sum()),
            ", ".join(f"{name} ({percent(part)})" for name, part in found.followed(k)[:3]),
        )
        for k, share in enumerate(explained)
    )
    caption = "In brackets: the share of the component's variation that the column accounts for."
    header = "component", "variation (%)", "running total (%)", "follows"
    return Table("Components", header, cells, caption, key="components")


def _associations(found: Exploration) -> Table:
    header = "column", *(f"PC{k + 1}" for k in range(len(found.found.explained)))
    cells = tuple((name, *shares.tolist()) for name, (shares, _) in found.associations.items())
    caption = "The share of each component's variation that a column accounts for (adjusted R²)."
    return Table(
        "Components and columns", header, cells, caption, shaded=True, key="associations",
        probabilities=tuple(range(1, len(header))),
    )  # fmt: skip


def _values(found: Exploration) -> Table:
    columns: dict[str, list[Cell]] = {"id": list(_ids(found))}
    columns |= {f"PC{k}": row for k, row in enumerate(found.found.scores.T.tolist(), 1)}
    if distances := found.found.distances:
        columns["T²"], columns["residual"] = distances.within.tolist(), distances.off.tolist()
        columns["unusual"] = np.where(distances.unusual, "yes", "no").tolist()
    return table_of("Scores of every curve", columns, found.prepared.rows, key=VALUES)


def _components(found: Exploration) -> list[View]:
    curves, components = found.prepared.curves, found.found
    caption = "How the curves change as each score rises."
    loadings = function_plots(curves, components.loadings, "Loadings", caption)
    views: list[View] = [replace(plot, key="loadings") for plot in loadings]
    for k, share in enumerate(components.explained[: MOST_DRAWN if curves.channels < 3 else 2]):
        step = components.scores[:, k].std(ddof=1) * components.loadings[k]
        views += mode_plots(curves, k + 1, step, share)
    return views


def _unusual(found: Exploration, distances: Distances) -> list[View]:
    ids, rows, unusual = _ids(found), found.prepared.rows, found.unusual
    texts = tuple(id if k in unusual[:MOST_LABELS] else "" for k, id in enumerate(ids))
    within, off = distances.within, distances.off
    top = np.where(np.isfinite(distances.limits), distances.limits, [within.max(), off.max()])
    layers = (
        Line(np.array([0, top[0], top[0]]), np.array([top[1], top[1], 0]), "limits", None, True),
        Points(within, off, "", found.columns.get(_colour(found), 0), rows, texts),
    )
    caption = (
        "To the right of the limits: an extreme mix of the usual shapes. Above them: a shape that "
        "the others lack."
    )
    labels = "Hotelling's T²", "residual distance"
    views: list[View] = [Plot("Distances", *labels, layers, caption, key="distances")]
    if not unusual:
        return views
    listed, excess = unusual[:MOST_EXPLAINED], distances.excess
    reasons = [_reason(found, distances, k, excess[1, k] > 1) for k in listed]
    table: dict[str, list[Cell]] = {
        "id": [ids[k] for k in listed],
        "why": ["new shape" if excess[1, k] > 1 else "extreme" for k in listed],
        "where": [where for where, _ in reasons],
        "T² / limit": excess[0, listed].tolist(),
        "residual / limit": np.sqrt(excess[1, listed]).tolist(),
    }
    caption = f"The {len(listed)} most unusual." if len(listed) < len(unusual) else ""
    views.append(table_of("Unusual curves", table, rows[listed], caption, "unusual"))
    return views + [plot for _, plot in reasons[:MOST_DRAWN] if plot]


def _reason(
    found: Exploration, distances: Distances, position: int, new_shape: bool
) -> tuple[str, Plot | None]:
    """Where one curve departs from the usual ones, in words and as a picture."""
    prepared, model = found.prepared, distances.model
    curves, own = prepared.curves, prepared.features[position]
    expected = model.mean + (model.scores(own[None])[0] @ model.modes if new_shape else 0)
    if prepared.feature_names:
        return prepared.feature_names[int(np.abs(own - expected).argmax())], None
    departure = (own - expected).reshape(curves.channels, -1)
    channel = int((departure**2).sum(axis=1).argmax())
    part = _main_part(departure[channel] ** 2, curves.weights)
    name = f"{curves.axes.channels[channel]}, " if curves.channels > 1 else ""
    where = curves.axes.between(curves.x[part][0], curves.x[part][-1]) if part else "throughout"
    # Features are the values times a factor for each channel and the root of the weights.
    root, block = (
        np.sqrt(curves.weights),
        slice(channel * len(curves.x), (channel + 1) * len(curves.x)),
    )
    sample = slice(0, None, max(1, len(curves) // 50))
    scale = np.abs(prepared.features[sample, block] / root).sum() or 1.0
    difference = departure[channel] / root * np.abs(curves.values[sample, channel]).sum() / scale
    y, x = curves.values[position, channel], gapped_x(curves)
    low, high = min(y.min(), (y - difference).min()), max(y.max(), (y - difference).max())
    id = found.data.ids[prepared.rows[position]]
    usual = "the nearest usual shape" if new_shape else "the usual curves' mean"
    shade = (
        [Band(curves.x[part][[0, -1]], np.full(2, low), np.full(2, high), "", 4)] if part else []
    )
    layers: tuple[Layer, ...] = (
        *shade,
        Line(x, gapped(curves, y - difference), usual, None, dashed=True),
        Line(x, gapped(curves, y), id, 0),
    )
    caption = "The shaded part departs most." if part else "It departs over much of its length."
    title = f"Why {id} is unusual" + f": {name[:-2]}" * bool(name)
    labels = curves.axes.x_label, curves.axes.y_label
    return name + where, Plot(title, *labels, layers, caption, key="contribution")


def _main_part(squares: Array, weights: Array) -> slice | None:
    """The stretch whose squares most exceed twice their mean, unless they are spread widely."""
    running = np.concatenate(
        [[0], np.cumsum(squares - 2 * squares.sum() * weights / weights.sum())]
    )
    stop = int((running - np.minimum.accumulate(running)).argmax())
    part = slice(int(running[: stop + 1].argmin()), stop)
    return part if squares[part].sum() > 0.3 * squares.sum() else None
