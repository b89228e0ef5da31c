"""Checks on what the engine takes on trust. A false promise here is a leak or a wrong choice."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from fdagui.conformance.case import Case, alike, applied, contrasts
from fdagui.conformance.checking import Broken, Check, require
from fdagui.conformance.examples import Example
from fdagui.conformance.settings import candidates, variants
from fdagui.data import Array, Target
from fdagui.plugin.methods import Predictor, Step, Transformer
from fdagui.plugin.task import Cancelled, Monitor, Task

# Iterative solvers that start from the last setting's answer stop at slightly different places.
_SOLVER_TOLERANCE = 0.02
# A closed form may keep scales that were taken from all the curves, where a refit takes them anew.
_LEAVE_OUT_TOLERANCE = 0.2
_MOST_SECONDS_UNCHECKED = 2.0


@Check
def ignores_the_target(case: Case) -> None:
    """Set `uses_target = True` and `per_curve = False`, or leave the target unread: it may be
    None. As it stands, validation would let the labels of test curves into the fit."""
    step, example = case.setting, case.example
    if isinstance(step, Transformer) and (step.per_curve or not step.uses_target):
        targets: tuple[Any, ...] = _shuffled(example).target, None
        for target in targets:
            output = applied(step.fit(example.train, target, case.task()), example.test)
            require(alike(output, case.output), "It promises to ignore the target, but uses it.")


@Check
def learns_nothing(case: Case) -> None:
    """Set `per_curve = False`, or derive from LearnedPreprocessor. As it stands, the step would
    be fitted once on all the curves, test curves included."""
    step, example = case.setting, case.example
    if isinstance(step, Transformer) and step.per_curve:
        other = case.on(example.with_values(example.curves.values[::-1, :, ::-1] ** 2))
        output = applied(other.fit, example.test)
        require(alike(output, case.output), "It is `per_curve`, but `fit` looks at the values.")


@Check
def tuning(case: Case) -> None:
    """Make `path` yield, for each setting in order, what a separate fit would; settings may differ
    in any parameter. Set `nested` only if a smaller size gives the first features of a larger."""
    method: Any = type(case.setting)
    example, settings = case.example, candidates(case.setting)
    if _overrides(method, "path") or (issubclass(method, Transformer) and method.nested):
        settings += variants(case.setting)
    cases = [each for setting in settings if not (each := Case(setting, example)).is_refused]
    settings = [each.setting for each in cases]
    outputs = list(method.path(settings, example.train, example.target, example.test, case.task()))
    require(len(outputs) == len(settings), f"{len(settings)} settings gave {len(outputs)} outputs.")
    for apart, output in zip(cases, outputs, strict=True):
        if isinstance(apart.setting, Predictor):
            same = _as_predicted(output, apart.output, example.target, _SOLVER_TOLERANCE)
        else:
            train = applied(apart.fit, example.train)
            same = alike(output[0], train) and alike(output[1], apart.output)
        require(same, f"Tuning and a separate fit differ for {apart.setting!r}.")


@Check
def leaving_out(case: Case) -> None:
    """Make `leave_out` give each of `task.groups` what a fit on the other groups would predict,
    or delete it: inner cross-validation then takes its place."""
    step = case.setting
    if not isinstance(step, Predictor) or not _overrides(type(step), "leave_out"):
        return
    # With labels at random, a curve that has seen its own is predicted far too well.
    example = _shuffled(case.example)
    train, target = example.train, example.target
    rows = np.arange(len(target))
    for groups in (rows, rows // 2):
        (closed,) = type(step).leave_out([step], train, target, Task(0, groups))
        refitted = []
        for group in range(6):
            kept, held = rows[groups != group], rows[groups == group]
            others = Task(0, np.unique(groups[kept], return_inverse=True)[1])
            refitted.append(step.fit(train[kept], target[kept], others).predict(train[held]))
        require(
            _as_predicted(
                closed[groups < 6], np.concatenate(refitted), target, _LEAVE_OUT_TOLERANCE
            ),
            f"`leave_out` differs from refitting, with groups of {len(rows) // (groups[-1] + 1)}.",
        )


class _Cancelling(Monitor):
    asked = False

    def check(self) -> None:
        self.asked = True
        raise Cancelled


@Check
def cancellation(case: Case) -> None:
    """Call `task.check()` in every long loop, and let the Cancelled that it raises pass: do not
    catch it with `except Exception`."""
    train, target = case.example.train, case.example.target
    check_cancels("fit", lambda monitor: case.setting.fit(train, target, case.task(monitor)))


def check_cancels(name: str, work: Callable[[Monitor], object]) -> None:
    monitor, started = _Cancelling(), time.thread_time()
    try:
        work(monitor)
    except Cancelled:
        return
    if monitor.asked:
        raise Broken(f"`{name}` was cancelled, but carried on.")
    seconds = time.thread_time() - started
    require(seconds < _MOST_SECONDS_UNCHECKED, f"`{name}` ran {seconds:.0f} s and never checked.")


def _shuffled(example: Example) -> Example:
    order = np.random.default_rng(2).permutation(len(example.labels))
    return replace(example, labels=example.labels[order])


def _overrides(method: type[Step], name: str) -> bool:
    return any(
        name in vars(base) for base in method.__mro__ if base not in (Predictor, Transformer)
    )


def _as_predicted(found: Array, wanted: Any, target: Target, tolerance: float) -> bool:
    """Whether predictions agree to within a share of their natural size."""
    found, wanted = contrasts(found), contrasts(wanted)
    size = np.abs(wanted).max() if target.classes else np.std(target.values)
    return found.shape == wanted.shape and np.allclose(found, wanted, 0, tolerance * size + 1e-12)


CHECKS = (ignores_the_target, learns_nothing, tuning, leaving_out, cancellation)
