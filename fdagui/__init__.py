"""Learn from curves: read them, validate recipes, fit models and write reports.

Names are imported at first use, so that the window appears before the numerical code loads.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fdagui.analysis.early.run import early
    from fdagui.analysis.evaluation import compare, evaluate, fit
    from fdagui.analysis.model import Model
    from fdagui.analysis.result import Result
    from fdagui.analysis.simulation import simulate
    from fdagui.data import Axes, Dataset, InputError
    from fdagui.storage.reading import read

_HOMES = {
    "Axes": "data",
    "Dataset": "data",
    "InputError": "data",
    "Model": "analysis.model",
    "Result": "analysis.result",
    "compare": "analysis.evaluation",
    "early": "analysis.early.run",
    "evaluate": "analysis.evaluation",
    "fit": "analysis.evaluation",
    "read": "storage.reading",
    "simulate": "analysis.simulation",
}
__all__ = [
    "Axes",
    "Dataset",
    "InputError",
    "Model",
    "Result",
    "compare",
    "early",
    "evaluate",
    "fit",
    "read",
    "simulate",
]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("fdagui")
    if name not in _HOMES:
        raise AttributeError(f"module 'fdagui' has no attribute '{name}'")
    return getattr(import_module(f"fdagui.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
