"""Learn from curves: read them, validate recipes, fit models and write reports.

Names are imported at first use, so that the window appears before the numerical code loads.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fdagui.conformance import check_method
    from fdagui.data import Axes, Dataset, InputError
    from fdagui.installation.plugins import install_plugin, remove_plugin
    from fdagui.plugin.model import Model
    from fdagui.plugin.result import Result
    from fdagui.predict.validate import fit
    from fdagui.report import save_table, write_report
    from fdagui.running.analyses import analyse
    from fdagui.running.cycles.cutting import cut_cycles
    from fdagui.running.estimator import RecipeClassifier, RecipeRegressor
    from fdagui.running.pictures import draw
    from fdagui.running.processing import process
    from fdagui.running.routine.log import Log
    from fdagui.running.shortcuts import compare, early, evaluate
    from fdagui.running.simulators import simulate
    from fdagui.storage.model_file import load_model, save_model
    from fdagui.storage.project import Project, Run, load_project, save_project
    from fdagui.storage.reading import read, readings
    from fdagui.storage.reading.adding import add_files

_HOMES = {
    "Axes": "data",
    "Dataset": "data",
    "InputError": "data",
    "Log": "running.routine.log",
    "Model": "plugin.model",
    "Project": "storage.project",
    "RecipeClassifier": "running.estimator",
    "RecipeRegressor": "running.estimator",
    "Result": "plugin.result",
    "Run": "storage.project",
    "analyse": "running.analyses",
    "add_files": "storage.reading.adding",
    "check_method": "conformance",
    "compare": "running.shortcuts",
    "cut_cycles": "running.cycles.cutting",
    "draw": "running.pictures",
    "early": "running.shortcuts",
    "evaluate": "running.shortcuts",
    "fit": "predict.validate",
    "install_plugin": "installation.plugins",
    "load_model": "storage.model_file",
    "load_project": "storage.project",
    "process": "running.processing",
    "read": "storage.reading",
    "readings": "storage.reading",
    "remove_plugin": "installation.plugins",
    "save_model": "storage.model_file",
    "save_project": "storage.project",
    "save_table": "report",
    "simulate": "running.simulators",
    "write_report": "report",
}
__all__ = [
    "Axes",
    "Dataset",
    "InputError",
    "Log",
    "Model",
    "Project",
    "RecipeClassifier",
    "RecipeRegressor",
    "Result",
    "Run",
    "add_files",
    "analyse",
    "check_method",
    "compare",
    "cut_cycles",
    "draw",
    "early",
    "evaluate",
    "fit",
    "install_plugin",
    "load_model",
    "load_project",
    "process",
    "read",
    "readings",
    "remove_plugin",
    "save_model",
    "save_project",
    "save_table",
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
