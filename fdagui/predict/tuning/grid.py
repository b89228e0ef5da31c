"""A recipe laid out for one data set: the tree of its settings, with per-curve steps done."""

import math
from dataclasses import dataclass

from fdagui.data import AnyCurves, Target
from fdagui.plugin import Data, Predictor, Step, Task, Transformer
from fdagui.recipes.chain import FittedStep, as_input, fit_steps, width
from fdagui.recipes.defaults import completed
from fdagui.recipes.text import MOST_SETTINGS, Recipe, too_many_settings
from fdagui.resources import require_memory

_TYPICAL_FEATURES = 50


@dataclass(frozen=True)
class Branch:
    """Some fitted steps, and the curves after them."""

    steps: tuple[FittedStep, ...]
    data: Data

    def then(self, setting: Step, target: Target | None, task: Task) -> "Branch":
        (step,) = fit_steps([setting], self.data, target, task)
        return Branch((*self.steps, step), step.transform(self.data))


@dataclass(frozen=True)
class ParameterGrid:
    text: str
    branches: list[Branch]
    """Each setting of the leading per-curve steps, run on all the curves."""
    levels: list[list[Step]]
    """The candidate settings of each remaining step."""
    job_memory: int
    """Bytes that fitting one fold takes."""

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self.branches), *map(len, self.levels)

    @property
    def predictor(self) -> Predictor:
        last = self.levels[-1][0]
        assert isinstance(last, Predictor)
        return last

    @property
    def has_closed_form(self) -> bool:
        """Whether the predictor's own leave-out predictions are honest here."""
        overrides = any(
            "leave_out" in vars(base)
            for base in type(self.predictor).__mro__
            if base is not Predictor
        )
        earlier = (level[0] for level in self.levels[:-1])
        return overrides and not any(isinstance(s, Transformer) and s.uses_target for s in earlier)


def parameter_grid(recipe: Recipe, curves: AnyCurves, task: Task) -> ParameterGrid:
    levels = [step.settings() for step in completed(recipe, curves).steps]
    if math.prod(map(len, levels)) > MOST_SETTINGS:
        raise too_many_settings(str(recipe))
    shared = 0
    while isinstance(first := levels[shared][0], Transformer) and first.per_curve:
        shared += 1
    copy = 8 * len(curves) * width(curves)
    job_memory = 2 * copy + _working_memory(levels, curves)
    require_memory(
        job_memory + copy * math.prod(map(len, levels[:shared])) * bool(shared), str(recipe)
    )
    # These steps see no target, so they cannot leak it.
    branches = [Branch((), curves)]
    for level in levels[:shared]:
        branches = [branch.then(setting, None, task) for branch in branches for setting in level]
    following = levels[shared][0]
    branches = [Branch(branch.steps, as_input(following, branch.data)) for branch in branches]
    return ParameterGrid(str(recipe), branches, levels[shared:], job_memory)


def _working_memory(levels: list[list[Step]], curves: AnyCurves) -> int:
    peak, size = 0, width(curves)
    for level in levels:
        peak = max(peak, *(setting.memory(len(curves), size) for setting in (level[0], level[-1])))
        if isinstance(level[0], Transformer) and level[0].gives("curves") == "features":
            size = min(size, _TYPICAL_FEATURES)
    return peak
