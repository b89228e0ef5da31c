"""How figures look: a style for all of a project's, and the edits to one."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

from fdagui.data import Array, Curves, Target
from fdagui.plugin import Band, Bundle, Layer, Line, Method, Plot, Points, option

WIDTHS = {"One column": 85.0, "One and a half columns": 120.0, "Two columns": 175.0}
"""In millimetres, as most journals ask."""
_MOST_STACKED = 20
_GREYS = ("#000000", "#777777", "#444444", "#aaaaaa")


class FigureStyle(Method):
    """What all of a project's figures share. Reports take its font, colours and legend."""

    id = "figure"

    width: float = option(165, ge=40, le=600, help="In millimetres")
    height: float = option(105, ge=30, le=600, help="In millimetres, with the title and the legend")
    font: str = option("DejaVu Sans", help="The name of an installed font")
    font_size: float = option(8, ge=5, le=24, help="In points")
    dpi: int = option(300, ge=72, le=1200, help="Dots an inch, for PNG and for dense layers")
    legend: Literal["below", "inside", "none"] = option("below", help="Where the legend goes")
    colours: Literal["colour", "grey"] = option("colour", help="Grey uses dashes and shapes too")

    def applied(self, plot: Plot) -> Plot:
        return replace(plot, palette=_GREYS) if self.colours == "grey" else plot


class FigureEdits(Method):
    """Changes to one figure. What is left out stays as it is."""

    id = "figure"

    heading: str | None = option(None, help="The title; empty for none")
    x_label: str | None = option(None, help="The title of the x axis")
    y_label: str | None = option(None, help="The title of the y axis")
    x_from: float | None = option(None, help="The lowest x in view")
    x_to: float | None = option(None, help="The highest x in view")
    y_from: float | None = option(None, help="The lowest y in view")
    y_to: float | None = option(None, help="The highest y in view")
    stack: float = option(
        0, ge=0, le=500, help="Shift each curve or class up by this % of the range"
    )
    peaks: int = option(0, ge=0, le=50, help="Label this many of the most prominent peaks")
    ids: bool = option(False, help="Write each curve's id beside its point")

    def applied(self, plot: Plot, ids: tuple[str, ...] = ()) -> Plot:
        """`ids` are those of the data that the plot was drawn from."""
        layers = _stacked(plot.layers, self.stack / 100) if self.stack else plot.layers
        if self.ids and ids:
            layers = tuple(_with_ids(layer, ids) for layer in layers)
        if self.peaks:
            layers += _peak_labels(layers, self.peaks, self.x_from, self.x_to)
        texts = {"title": self.heading, "x_label": self.x_label, "y_label": self.y_label}
        given: dict[str, Any] = {name: text for name, text in texts.items() if text is not None}
        return replace(plot, layers=layers, **given)


def has_curves(plot: Plot) -> bool:
    """Whether stacking and labelling peaks mean anything."""
    return any(map(_is_curve, plot.layers))


def _is_curve(layer: Layer) -> bool:
    return isinstance(layer, Bundle) or (isinstance(layer, Line) and len(layer.x) > 2)


def _with_ids(layer: Layer, ids: tuple[str, ...]) -> Layer:
    if not isinstance(layer, Points) or layer.rows is None:
        return layer
    return replace(layer, texts=tuple(ids[row] for row in layer.rows))


def _heights(layer: Layer) -> Array:
    if isinstance(layer, Bundle):
        return layer.curves.values[..., layer.channel, :]
    assert isinstance(layer, Line)
    return layer.y


def _stacked(layers: tuple[Layer, ...], share: float) -> tuple[Layer, ...]:
    """Lines and bands move by their colour; a bundle's curves one by one, or class by class."""
    heights = [_heights(layer) for layer in layers if _is_curve(layer)]
    if not heights:
        return layers
    step = share * float(max(map(np.nanmax, heights)) - min(map(np.nanmin, heights)))
    colours = list(
        dict.fromkeys(each.colour for each in layers if isinstance(each, Line) and _is_curve(each))
    )

    def moved(layer: Layer) -> Layer:
        if isinstance(layer, Bundle):
            return _stacked_bundle(layer, step)
        if isinstance(layer, Band) and layer.colour in colours:
            shift = step * colours.index(layer.colour)
            return replace(layer, low=layer.low + shift, high=layer.high + shift)
        if isinstance(layer, Line) and _is_curve(layer):
            return replace(layer, y=layer.y + step * colours.index(layer.colour))
        return layer

    return tuple(map(moved, layers))


def _stacked_bundle(bundle: Bundle, step: float) -> Bundle:
    curves, colour = bundle.curves, bundle.colour
    if len(curves) <= _MOST_STACKED or not isinstance(colour, Target):
        levels = np.arange(len(curves))
    elif colour.classes:
        levels = np.unique(colour.values, return_inverse=True)[1]
    else:
        levels = np.searchsorted(np.nanquantile(colour.values, [1 / 3, 2 / 3]), colour.values)
    shifts = (
        levels[:, None, None]
        if isinstance(curves, Curves)
        else np.repeat(levels, np.diff(curves.offsets))
    )
    return replace(bundle, curves=replace(curves, values=curves.values + step * shifts))


def _peak_labels(
    layers: tuple[Layer, ...], count: int, low: float | None, high: float | None
) -> tuple[Layer, ...]:
    """On the upper outline of all the curves, so that no label lies among them."""
    from scipy.signal import find_peaks

    traces = [trace for layer in layers if _is_curve(layer) for trace in _traces(layer)]
    if not traces:
        return ()
    x = max((own_x for own_x, _ in traces), key=len)
    top = np.fmax.reduce([np.interp(x, own_x, y, np.nan, np.nan) for own_x, y in traces])
    seen = (
        np.isfinite(top)
        & (x >= (-np.inf if low is None else low))
        & (x <= (np.inf if high is None else high))
    )
    x, top = x[seen], top[seen]
    places, found = find_peaks(top, prominence=0)
    best = places[np.argsort(-found["prominences"], kind="stable")[:count]]
    return (
        Points(
            x[best],
            top[best],
            colour=None,
            texts=tuple(f"{at:.4g}" if abs(at) < 1e3 else f"{at:.0f}" for at in x[best]),
        ),
    )


def _traces(layer: Layer) -> list[tuple[Array, Array]]:
    if isinstance(layer, Line):
        return [(layer.x, layer.y)]
    assert isinstance(layer, Bundle)
    if isinstance(layer.curves, Curves):
        return [(layer.curves.x, np.fmax.reduce(_heights(layer)))]
    own = map(layer.curves.curve, range(len(layer.curves)))
    return [(x, values[layer.channel]) for x, values in own if len(x)]
