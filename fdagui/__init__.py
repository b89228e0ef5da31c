"""Learn from curves: read them, validate recipes, fit models and write reports.

Names are imported at first use, so that the window appears before the numerical code loads.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fdagui.analysis.early.run import early
    from fdagui.analysis.estimator import RecipeClassifier, RecipeRegressor
    from fdagui.analysis.evaluation import compare, evaluate, fit
    from fdagui.analysis.model import Model
    from fdagui.analysis.result import Result
    from fdagui.analysis.simulation import simulate
    from fdagui.data import Axes, Dataset, InputError
    from fdagui.report import write_report
    from fdagui.storage.model_file import load_model
    from fdagui.storage.project import Project, Run, load_project, save_project
    from fdagui.storage.reading import read

_HOMES = {
    "Axes": "data",
    "Dataset": "data",
    "InputError": "data",
    "Model": "analysis.model",
    "Project": "storage.project",
    "RecipeClassifier": "analysis.estimator",
    "RecipeRegressor": "analysis.estimator",
    "Result": "analysis.result",
    "Run": "storage.project",
    "compare": "analysis.evaluation",
    "early": "analysis.early.run",
    "evaluate": "analysis.evaluation",
    "fit": "analysis.evaluation",
    "load_model": "storage.model_file",
    "load_project": "storage.project",
    "read": "storage.reading",
    "save_project": "storage.project",
    "simulate": "analysis.simulation",
    "write_report": "report",
}
__all__ = [
    "Axes",
    "Dataset",
    "InputError",
    "Model",
    "Project",
    "RecipeClassifier",
    "RecipeRegressor",
    "Result",
    "Run",
    "compare",
    "early",
    "evaluate",
    "fit",
    "load_model",
    "load_project",
    "read",
    "save_project",
    "simulate",
    "write_report",
]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("fdagui")
    if name not in _HOMES:
        raise AttributeError(f"module 'fdagui' has no attribute '{name}'")
    return getattr(import_module(f"fdagui.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
