"""The colours of layers, and the legend that explains them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from html import escape

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor

from fdagui.data import Indices, Target
from fdagui.gui.theme import DARK, NEUTRAL, theme
from fdagui.plugin import Band, Bars, Bundle, Image, Layer, Marks, Plot, Points
from fdagui.plugin.views import PALETTE, Palette, shown

_SHADES = 16
_MOST_ENTRIES = 24
_LONGEST_NAME = 40
_WORD = re.compile(r"[^ _]+")


def colour_of(position: int | None, opacity: float = 1.0, palette: Palette = PALETTE) -> QColor:
    colour = QColor(NEUTRAL if position is None else palette[position % len(palette)])
    if theme().colours is DARK and colour.value() < 190 and position is not None:
        colour = colour.lighter(135)
    colour.setAlphaF(opacity)
    return colour


@cache
def colour_map(diverging: bool) -> pg.ColorMap:
    return pg.colormap.get("CET-D1" if diverging else "viridis")


def _shade(share: float) -> QColor:
    # The darkest and the palest ends of the map would vanish into one background or the other.
    low, high = (0.25, 1.0) if theme().colours is DARK else (0.0, 0.9)
    shade: QColor = colour_map(False).mapToQColor(low + (high - low) * share)
    return shade


def colour_groups(
    colour: int | Target | None, count: int, palette: Palette
) -> list[tuple[Indices, QColor]]:
    """The positions that share each colour. Those with no value are grey."""
    if not isinstance(colour, Target):
        return [(np.arange(count), colour_of(colour, 1, palette))]
    codes, known = np.full(count, -1), colour.known
    if colour.classes:
        codes[known] = colour.values[known] % len(palette)
    elif known.any():
        values = colour.values[known]
        codes[known] = np.round((values - values.min()) / (np.ptp(values) or 1) * (_SHADES - 1))

    def painted(code: int) -> QColor:
        if code < 0:
            return colour_of(None)
        return colour_of(code, 1, palette) if colour.classes else _shade(code / (_SHADES - 1))

    return [(np.flatnonzero(codes == code), painted(int(code))) for code in np.unique(codes)]


def image_levels(image: Image) -> tuple[float, float]:
    values = image.values[np.isfinite(image.values)]
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 1.0)
    if image.diverging:
        low, high = -max(-low, high), max(-low, high)
    return (low, high) if high > low else (low - 1, high + 1)


def legend(plots: Sequence[Plot]) -> str:
    """Rich text. A class links to its code, so that a click can select it."""
    layers = [(layer, plot.colours) for plot in plots for layer in _explained(plot)]
    labels = {layer.label for layer, _ in layers}
    names = _short_names(list(labels), _LONGEST_NAME if len(labels) <= 9 else _LONGEST_NAME // 2)
    entries = list(
        dict.fromkeys(
            entry
            for layer, palette in layers
            for entry in _entries(layer, names[layer.label], palette)
        )
    )
    if len(entries) > _MOST_ENTRIES:
        entries[_MOST_ENTRIES:] = [_words(f"and {len(entries) - _MOST_ENTRIES} more")]
    return "&nbsp;&nbsp; ".join(entries)


def _explained(plot: Plot) -> list[Layer]:
    """A strip's label names the first of its layers, unless that has a label of its own."""
    if not plot.strip:
        return [*plot.layers]
    first = (replace(each, label=each.label or plot.strip.label) for each in plot.strip.layers[:1])
    return [*plot.layers, *first, *plot.strip.layers[1:]]


def _entries(layer: Layer, name: str, palette: Palette) -> Iterator[str]:
    if isinstance(layer, Image):
        shades = colour_map(layer.diverging).mapToQColor(np.linspace(0, 1, _SHADES))
        yield _scale(layer.label, *image_levels(layer), shades)
    elif isinstance(layer, Marks):
        if layer.label:
            yield _entry("┆", QColor(theme().colours.text), layer.label)
    elif isinstance(layer.colour, Target):
        yield from _target_entries(layer.colour, palette)
    elif layer.label:
        symbol = (
            "■" if isinstance(layer, Band | Bars) else "●" if isinstance(layer, Points) else "━"
        )
        dashed = not isinstance(layer, Bundle) and getattr(layer, "dashed", False)
        opacity = 0.45 if isinstance(layer, Band) else 1.0
        yield _entry("╍" if dashed else symbol, colour_of(layer.colour, opacity, palette), name)


def _target_entries(target: Target, palette: Palette) -> Iterator[str]:
    style = f"color: {theme().colours.text}; text-decoration: none"
    present = np.flatnonzero(target.counts) if target.classes else np.arange(0)
    if len(present):
        yield _words(f"{target.name}:")
    names = _short_names(target.classes, _LONGEST_NAME if len(present) <= 6 else _LONGEST_NAME // 3)
    for code in present:
        entry = _entry("●", colour_of(int(code), 1, palette), names[target.classes[code]])
        yield f"<a href='{code}' style='{style}'>{entry}</a>"
    if not target.classes and target.known.any():
        values, shades = target.values[target.known], map(_shade, np.linspace(0, 1, _SHADES))
        yield _scale(target.name, float(values.min()), float(values.max()), shades)
    if not target.known.all():
        yield _entry("●", colour_of(None), "no value")


def _entry(symbol: str, colour: QColor, text: str) -> str:
    name = colour.name(QColor.NameFormat.HexArgb)
    return f"<span style='color: {name}'>{symbol}</span>&nbsp;{_words(text)}"


def _scale(name: str, low: float, high: float, shades: Iterable[QColor]) -> str:
    bar = "".join(f"<span style='background: {shade.name()}'>&nbsp;</span>" for shade in shades)
    start = f"{name}:  {shown(low)} " if name else f"{shown(low)} "
    return f"{_words(start, 80)}{bar}{_words(f' {shown(high)}')}"


def _short_names(names: Sequence[str], most: int) -> dict[str, str]:
    """Long names lose the words that they all have, which tell nothing apart."""
    long = {name for name in names if len(name) > most}
    shared = set.intersection(*(set(_WORD.findall(name)) for name in long)) if long else set()

    def distinctive(name: str) -> str:
        start, bracket, remark = name.partition(" (")
        kept = _WORD.sub(lambda word: "…" if word[0] in shared else word[0], start)
        return re.sub(r"[ _]*…[… _]*", "…", kept) + bracket + remark

    return {n: _shortened(distinctive(n) if n in long and long - {n} else n, most) for n in names}


def _shortened(text: str, most: int) -> str:
    """Without its middle, since names often differ only at the end."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def _words(text: str, most: int = _LONGEST_NAME) -> str:
    """Escaped, and never broken across lines."""
    return re.sub("[-/…]", r"\g<0>&#8288;", escape(_shortened(text, most))).replace(" ", "&nbsp;")
