"""Whether files that are to be joined measure the same thing on the same scale."""

from collections import Counter
from dataclasses import replace
from typing import TypeVar

import numpy as np

from fdagui.data import Axes, Dataset, Note, listing

Key = TypeVar("Key")

_QUANTITIES = (
    *("absorbance", "transmittance", "reflectance", "log 1/r", "kubelka-munk"),
    *("interferogram", "single beam", "counts", "radiance", "irradiance"),
)
_UNCALIBRATED = ("point", "pixel")
_LARGEST_FRACTION = 1.5
_GAP = 30
"""Files are on different scales if their sizes part by this factor, with none between."""


def misfits(parts: dict[Key, Axes], others: str = "in most files") -> dict[Key, str]:
    """Why each part that measures something other than most do is unlike them."""
    traits = {
        "x is in {}": {
            key: axes.x_unit or f"{axes.x_name}s"
            for key, axes in parts.items()
            if axes.x_unit or axes.x_name in _UNCALIBRATED
        },
        "values are in {}": {
            key: axes.y_unit for key, axes in parts.items() if axes.y_unit not in ("", "%", "1.0")
        },
        "values are {}": {
            key: name for key, axes in parts.items() if (name := axes.y_name.lower()) in _QUANTITIES
        },
        "channels are {}": {
            key: listing(axes.channels, 999) or "a single one" for key, axes in parts.items()
        },
    }
    causes = {}
    for phrase, by_part in traits.items():
        for usual, _ in Counter(by_part.values()).most_common(1):
            for key, own in by_part.items():
                if own != usual:
                    causes[key] = (
                        f"Its {phrase.format(own)}, but {others} the {phrase.format(usual)}."
                    )
    return causes


def on_one_scale(datasets: list[Dataset], names: list[str]) -> tuple[list[Dataset], list[str]]:
    """Fractions among percentages are converted. Any other gulf in size is pointed out."""
    sizes = np.array([np.fmax.reduce(np.abs(data.curves.values), axis=None) for data in datasets])
    percent = np.array([data.curves.axes.y_unit == "%" for data in datasets])
    unitless = np.array([data.curves.axes.y_unit in ("", "1.0") for data in datasets])
    fractions = unitless & (sizes <= _LARGEST_FRACTION)
    notes: list[str] = []
    if fractions.any() and (sizes[percent] > _LARGEST_FRACTION).any():
        datasets = [
            _in_percent(d) if own else d for d, own in zip(datasets, fractions, strict=True)
        ]
        sizes[fractions] *= 100
        text = "Multiplied by 100, as they hold fractions where the others hold percent"
        notes.append(Note("scales", f"{text}: {listing(np.array(names)[fractions], 20)}."))
    ranked = np.sort(sizes[sizes > 0])
    if len(ranked) > 1 and (ratios := ranked[1:] / ranked[:-1]).max() > _GAP:
        small = sizes <= ranked[ratios.argmax()]
        fewer, way = (small, "smaller") if small.mean() <= 0.5 else (~small, "larger")
        text = (
            f"The values of {listing(np.array(names)[fewer], 20)} are at least {ratios.max():.0f} "
            f"times {way} than the others'. Check that all are in the same unit."
        )
        notes.append(Note("scales", text))
    return datasets, notes


def _in_percent(data: Dataset) -> Dataset:
    axes = replace(data.curves.axes, y_unit="%")
    return replace(data, curves=replace(data.curves, values=100 * data.curves.values, axes=axes))
