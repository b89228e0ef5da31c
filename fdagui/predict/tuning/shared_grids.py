"""Per-curve steps do not depend on the target, so several targets share their results."""

from dataclasses import dataclass, field, replace

import numpy as np

from fdagui.data import AnyCurves, Indices
from fdagui.plugin import Task
from fdagui.predict.tuning.grid import Branch, ParameterGrid, parameter_grid
from fdagui.predict.tuning.search import take
from fdagui.recipes.chain import width
from fdagui.recipes.text import Recipe

_MOST_VALUES = 50_000_000


@dataclass(frozen=True)
class SharedGrids:
    curves: AnyCurves
    """Of every curve that has any of the targets."""
    positions: Indices
    """Of one target's curves among them."""
    made: dict[str, tuple[ParameterGrid, list[str]]] = field(default_factory=dict)

    def grid(self, recipe: Recipe, task: Task) -> ParameterGrid:
        if not (found := self.made.get(str(recipe))):
            own = replace(task, notes=[])
            found = parameter_grid(recipe, self.curves, own), own.notes
            kept = (
                branch.data for grid, _ in (*self.made.values(), found) for branch in grid.branches
            )
            if np.sum([len(data) * width(data) for data in kept]) <= _MOST_VALUES:
                self.made[str(recipe)] = found
        grid, notes = found
        task.notes.extend(notes)
        branches = [Branch(each.steps, take(each.data, self.positions)) for each in grid.branches]
        return replace(grid, branches=branches)
