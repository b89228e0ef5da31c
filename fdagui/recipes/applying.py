"""Steps with no predictor after them: for pictures, and for analyses that predict nothing."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fdagui.data import AnyCurves, Array, Curves, InputError, Target
from fdagui.plugin import Data, LearnedPreprocessor, Preprocessor, Step, Task, Transformer
from fdagui.plugin.registry import registry
from fdagui.recipes.chain import FittedStep, fit_steps
from fdagui.recipes.defaults import completed
from fdagui.recipes.text import Recipe, RecipeStep


class Processed(NamedTuple):
    steps: tuple[FittedStep, ...]
    curves: AnyCurves
    """As they were before any step turned them into features."""
    features: Array | None
    feature_names: tuple[str, ...] = ()


def parse_steps(text: str) -> tuple[RecipeStep, ...]:
    """Recipe text that has no predictor. It may be empty."""
    if not text.strip():
        return ()
    recipe = Recipe.parse(text)
    recipe.check_order()
    if recipe.goals:
        raise InputError(
            f"{recipe.steps[-1].method.id} is a predictor, but only the steps before one are "
            "wanted here. Remove it."
        )
    return recipe.steps


def curve_steps(recipe: Recipe) -> tuple[RecipeStep, ...]:
    """The leading steps whose output is still curves."""
    steps = []
    for step in recipe.steps:
        transforms = issubclass(step.method, Transformer)
        if not transforms or any(each.gives("curves") == "features" for each in step.settings()):
            break
        steps.append(step)
    return tuple(steps)


def process(
    steps: Sequence[RecipeStep],
    curves: AnyCurves,
    target: Target | None,
    task: Task,
    complete: bool = True,
) -> Processed:
    """Fit and apply the steps, with those that the engine adds if it is to `complete` them."""
    fitted: list[FittedStep] = []
    features, names = None, tuple[str, ...]()
    for step in completed(Recipe(tuple(steps)), curves).steps if complete else steps:
        if target is None and getattr(step.method, "uses_target", False):
            raise InputError(f"{step.method.id} learns from a target, and there is none here.")
        data = curves if features is None else features
        fitted += fit_steps([_untuned(step)], data, target, task)
        if isinstance(output := fitted[-1].transform(data), np.ndarray):
            features, names = output, _names(fitted[-1], data, output.shape[1], names)
        else:
            curves = output
    return Processed(tuple(fitted), curves, features, names)


def _names(step: FittedStep, data: Data, count: int, before: tuple[str, ...]) -> tuple[str, ...]:
    if isinstance(step.method, Preprocessor | LearnedPreprocessor) and len(before) == count:
        return before
    fit: Any = step.fit
    numbered = (f"{step.method.id} {number}" for number in range(1, count + 1))
    return tuple(fit.feature_names(data) or numbered)


def on_a_grid(processed: Processed, task: Task) -> Processed:
    if isinstance(processed.curves, Curves):
        return processed
    gridded = process(parse_steps(registry().defaults().gridding), processed.curves, None, task)
    added = gridded.steps if processed.features is None else ()
    return processed._replace(steps=processed.steps + added, curves=gridded.curves)


def _untuned(step: RecipeStep) -> Step:
    """Tuning needs a predictor, so the default, or the middle of a given list, stands in."""
    settings: list[Step] = step.settings()
    parameters = step.method.parameters().items()
    usual = {name: each.default for name, each in parameters if name not in step.given}
    return settings[len(settings) // 2].model_copy(update=usual)
