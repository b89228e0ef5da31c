"""Curves, data sets and targets. Immutable, and built on numpy alone."""

from fdagui.data.curves import AnyCurves, Axes, Curves, IrregularCurves, within
from fdagui.data.dataset import Dataset, Source
from fdagui.data.errors import InputError, counted, listing, unknown
from fdagui.data.record import Array, Indices, Mask, Record
from fdagui.data.target import Goal, Target

__all__ = [
    "AnyCurves",
    "Array",
    "Axes",
    "Curves",
    "Dataset",
    "Goal",
    "Indices",
    "InputError",
    "IrregularCurves",
    "Mask",
    "Record",
    "Source",
    "Target",
    "counted",
    "listing",
    "unknown",
    "within",
]
