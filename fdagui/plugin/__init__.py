"""Everything that a plugin needs. See docs/plugins.md."""

import fdagui
from fdagui.data import (
    AnyCurves,
    Array,
    Axes,
    Caution,
    Curves,
    Dataset,
    Goal,
    Indices,
    InputError,
    IrregularCurves,
    Mask,
    Note,
    Record,
    Target,
    counted,
    listing,
    unknown,
    upgrade,
)
from fdagui.data.cells import MISSING_NUMBER, column_from_text, is_code, spelling_key
from fdagui.data.gather import gather_curves, gather_grid, gather_points
from fdagui.data.grid import fill_gaps, interpolate, trapezoid_weights
from fdagui.data.tidy import check_size, tidy_curves
from fdagui.plugin.compiled import compiled
from fdagui.plugin.fits import Data, Fit, PredictorFit, Selection, TransformerFit
from fdagui.plugin.hooks import CONTRACT_VERSION, Candidate, Defaults, Preset, Shape, hookimpl
from fdagui.plugin.methods import (
    Classifier,
    Form,
    LearnedPreprocessor,
    Method,
    Predictor,
    Preprocessor,
    Regressor,
    Representation,
    Selector,
    Simulator,
    Step,
    Transformer,
)
from fdagui.plugin.parameters import Relative, Value, absolute, option, tuned
from fdagui.plugin.reader import Ambiguous, Preview, Reader, Role
from fdagui.plugin.sklearn import SklearnClassifier, SklearnRegressor
from fdagui.plugin.task import Cancelled, Task
from fdagui.plugin.views import (
    Band,
    Bars,
    Bundle,
    Image,
    Layer,
    Line,
    Marks,
    Plot,
    Points,
    Table,
    Text,
    View,
)

__all__ = [
    "CONTRACT_VERSION",
    "MISSING_NUMBER",
    "Ambiguous",
    "AnyCurves",
    "Array",
    "Axes",
    "Band",
    "Bars",
    "Bundle",
    "Cancelled",
    "Candidate",
    "Caution",
    "Classifier",
    "Curves",
    "Data",
    "Dataset",
    "Defaults",
    "Fit",
    "Form",
    "Goal",
    "Image",
    "Indices",
    "InputError",
    "IrregularCurves",
    "Layer",
    "LearnedPreprocessor",
    "Line",
    "Marks",
    "Mask",
    "Method",
    "Note",
    "Plot",
    "Points",
    "Predictor",
    "PredictorFit",
    "Preprocessor",
    "Preset",
    "Preview",
    "Reader",
    "Record",
    "Regressor",
    "Relative",
    "Representation",
    "Role",
    "Selection",
    "Selector",
    "Shape",
    "Simulator",
    "SklearnClassifier",
    "SklearnRegressor",
    "Step",
    "Table",
    "Target",
    "Task",
    "Text",
    "Transformer",
    "TransformerFit",
    "Value",
    "View",
    "absolute",
    "assert_conforms",
    "check_size",
    "column_from_text",
    "compiled",
    "counted",
    "fill_gaps",
    "gather_curves",
    "gather_grid",
    "gather_points",
    "hookimpl",
    "interpolate",
    "is_code",
    "listing",
    "option",
    "spelling_key",
    "tidy_curves",
    "trapezoid_weights",
    "tuned",
    "unknown",
    "upgrade",
]


def assert_conforms(*methods: type[Method] | Method) -> None:
    """For pytest: raise AssertionError, with every failure and its fix, unless all conform."""
    __tracebackhide__ = True
    failures = [
        f"{getattr(method, 'id', method)}: {failure}"
        for method in methods
        for failure in fdagui.check_method(method)
    ]
    if failures:
        raise AssertionError("\n".join(failures))
