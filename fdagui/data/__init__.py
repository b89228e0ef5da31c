"""Curves, data sets and targets. Immutable, and built on numpy alone."""

from fdagui.data.curves import AnyCurves, Axes, Curves, IrregularCurves, within
from fdagui.data.dataset import Dataset, Source
from fdagui.data.errors import InputError, counted, listing, unknown
from fdagui.data.record import Array, Indices, Mask, Record, upgrade
from fdagui.data.remarks import Caution, Note, Question
from fdagui.data.target import Goal, Target

__all__ = [
    "AnyCurves",
    "Array",
    "Axes",
    "Caution",
    "Curves",
    "Dataset",
    "Goal",
    "Indices",
    "InputError",
    "IrregularCurves",
    "Mask",
    "Note",
    "Question",
    "Record",
    "Source",
    "Target",
    "counted",
    "listing",
    "unknown",
    "upgrade",
    "within",
]
