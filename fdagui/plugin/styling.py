"""The direction of x and the colours of classes belong to the data. This gives them to a view."""

import re
from dataclasses import replace
from typing import TypeVar

from fdagui.data import Dataset, Target
from fdagui.plugin.views import PALETTE, Plot, View

AnyView = TypeVar("AnyView", bound=View)

_AFTER_A_CLASS_NAME = re.compile(r" \(|: |, ")


def styled(view: AnyView, data: Dataset) -> AnyView:
    if not isinstance(view, Plot):
        return view
    axes, palette = data.curves.axes, _palette(view, data) or view.palette
    reverse_x = axes.drawn_reversed if view.x_label == axes.x_label else view.reverse_x
    if (reverse_x, palette) == (view.reverse_x, view.palette):
        return view
    return replace(view, reverse_x=reverse_x, palette=palette)


def _palette(plot: Plot, data: Dataset) -> tuple[str, ...]:
    """A line for a class has the class's position as its colour, and starts its label."""
    anywhere = {name: colour for each in data.colours.values() for name, colour in each.items()}
    chosen: dict[int, str] = {}
    for layer in (*plot.layers, *(plot.strip.layers if plot.strip else ())) if anywhere else ():
        colour = getattr(layer, "colour", None)
        if isinstance(colour, Target):
            own = data.colours.get(colour.name, {})
            chosen |= {k: own[name] for k, name in enumerate(colour.classes) if name in own}
        elif colour is not None:
            names = layer.label, _AFTER_A_CLASS_NAME.split(layer.label)[0]
            if name := next(filter(anywhere.__contains__, names), ""):
                chosen[colour] = anywhere[name]
    size = max(len(PALETTE), 1 + max(chosen)) if chosen else 0
    return tuple(chosen.get(k, PALETTE[k % len(PALETTE)]) for k in range(size))
