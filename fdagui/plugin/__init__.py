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
from fdagui.data.formulas import escape_formula, unescape_formula
from fdagui.data.gather import gather_curves, gather_grid, gather_points
from fdagui.data.grid import fill_gaps, interpolate, trapezoid_weights
from fdagui.data.tidy import check_size, check_unpacked, tidy_curves
from fdagui.plugin import fields
from fdagui.plugin.analysis import Analysis, Context, Experiment, Prepared
from fdagui.plugin.compiled import compiled
from fdagui.plugin.fits import Data, Fit, Latent, PredictorFit, Selection, TransformerFit
from fdagui.plugin.hooks import CONTRACT_VERSION, Candidate, Defaults, Preset, Shape, hookimpl
from fdagui.plugin.later import Later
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
from fdagui.plugin.model import Answers, Card, Model
from fdagui.plugin.parameters import Relative, Value, absolute, option, tuned
from fdagui.plugin.picker import Pick, Picker
from fdagui.plugin.picture import Picture, Scene
from fdagui.plugin.plot_numbers import VALUES
from fdagui.plugin.reader import Ambiguous, Preview, Reader, Reading, Role, Unsure
from fdagui.plugin.result import Result
from fdagui.plugin.scatter import Scatter
from fdagui.plugin.sklearn import SklearnClassifier, SklearnRegressor
from fdagui.plugin.task import Cancelled, Task
from fdagui.plugin.view_helpers import table_of
from fdagui.plugin.views import (
    CURVES,
    IMPORTANCE,
    Band,
    Bars,
    Bundle,
    Cell,
    Image,
    Layer,
    Line,
    Marks,
    Plot,
    Points,
    Section,
    Strip,
    Table,
    Text,
    View,
)
from fdagui.plugin.writer import Document, Exhibit, Figures, Panel, Paragraph, TextTable, Writer

__all__ = [
    "CONTRACT_VERSION",
    "CURVES",
    "IMPORTANCE",
    "MISSING_NUMBER",
    "VALUES",
    "Ambiguous",
    "Analysis",
    "Answers",
    "AnyCurves",
    "Array",
    "Axes",
    "Band",
    "Bars",
    "Bundle",
    "Cancelled",
    "Candidate",
    "Card",
    "Caution",
    "Cell",
    "Classifier",
    "Context",
    "Curves",
    "Data",
    "Dataset",
    "Defaults",
    "Document",
    "Exhibit",
    "Experiment",
    "Figures",
    "Fit",
    "Form",
    "Goal",
    "Image",
    "Indices",
    "InputError",
    "IrregularCurves",
    "Latent",
    "Later",
    "Layer",
    "LearnedPreprocessor",
    "Line",
    "Marks",
    "Mask",
    "Method",
    "Model",
    "Note",
    "Panel",
    "Paragraph",
    "Pick",
    "Picker",
    "Picture",
    "Plot",
    "Points",
    "Predictor",
    "PredictorFit",
    "Prepared",
    "Preprocessor",
    "Preset",
    "Preview",
    "Reader",
    "Reading",
    "Record",
    "Regressor",
    "Relative",
    "Representation",
    "Result",
    "Role",
    "Scatter",
    "Scene",
    "Section",
    "Selection",
    "Selector",
    "Shape",
    "Simulator",
    "SklearnClassifier",
    "SklearnRegressor",
    "Step",
    "Strip",
    "Table",
    "Target",
    "Task",
    "Text",
    "TextTable",
    "Transformer",
    "TransformerFit",
    "Unsure",
    "Value",
    "View",
    "Writer",
    "absolute",
    "assert_conforms",
    "check_size",
    "check_unpacked",
    "column_from_text",
    "compiled",
    "counted",
    "escape_formula",
    "fields",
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
    "table_of",
    "tidy_curves",
    "trapezoid_weights",
    "tuned",
    "unescape_formula",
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
