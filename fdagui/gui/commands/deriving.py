"""New numbers from the curves: bands, cycles, and processed curves to save."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from fdagui.files import check_output
from fdagui.gui.activity import ActivityBar
from fdagui.gui.dialogs.band import BandDialog
from fdagui.gui.dialogs.cycles import CyclesDialog
from fdagui.gui.dialogs.files import ask_destination
from fdagui.plugin import Transformer
from fdagui.recipes.applying import curve_steps
from fdagui.recipes.text import Recipe, RecipeStep
from fdagui.running.processing import write_processed
from fdagui.workspace.workspace import Workspace

_FORMATS = {".csv": "CSV", ".xlsx": "Excel workbook", ".tsv": "Tab-separated text"}


class Deriving:
    def __init__(self, window: QWidget, workspace: Workspace, activity: ActivityBar) -> None:
        self._window, self._workspace, self._activity = window, workspace, activity

    def measure_band(self, low: float | None = None, high: float | None = None) -> None:
        span = None if low is None or high is None else (low, high)
        BandDialog(self._window, self._workspace, span)

    def cut_into_cycles(self) -> None:
        workspace = self._workspace
        CyclesDialog(self._window, workspace.data, partial(workspace.edit, "cut into cycles"))

    def processing(self) -> tuple[RecipeStep, ...]:
        """The recipe's steps that give curves."""
        return curve_steps(self._workspace.inquiry.recipe)

    def features(self) -> tuple[RecipeStep, ...]:
        """All that comes before the predictor, if it gives features."""
        steps = tuple(
            s for s in self._workspace.inquiry.recipe.steps if issubclass(s.method, Transformer)
        )
        return steps if len(steps) > len(self.processing()) else ()

    def export(self, what: str, steps: tuple[RecipeStep, ...]) -> None:
        data, plan = self._workspace.data, self._workspace.plan
        stem = f"{Path(data.name).stem} {what}"
        if not (path := ask_destination(self._window, f"Export the {what}", stem, _FORMATS)):
            return
        check_output(path, _FORMATS)
        learns = any(getattr(step.method, "uses_target", False) for step in steps)
        write = partial(
            write_processed, data, str(Recipe(steps)), path, (learns and plan.target) or None
        )
        self._activity.start(
            f"Writing the {what}",
            write,
            lambda written: self._activity.announce(f"Saved {written[0]}, to {path}", path),
        )
