"""Fit a recipe on ever longer starts of the curves, choose a time, and validate the choice."""

from collections.abc import Sequence
from dataclasses import fields, replace
from functools import cache

import numpy as np

from fdagui.data import Array, Dataset, Indices, InputError, Note, Target, within
from fdagui.predict.early import rules
from fdagui.predict.early.decision import EarlyDecision, Strategy
from fdagui.predict.early.stopping import StoppingModel
from fdagui.predict.model.final_fit import FinalFit
from fdagui.predict.model.recipe_model import RecipeModel
from fdagui.predict.tuning.folds import FoldData, fit_folds
from fdagui.predict.validation.evidence import too_few
from fdagui.predict.validation.labelled import LabelledCurves, prepare
from fdagui.predict.validation.metrics import auc, scored_classes
from fdagui.predict.validation.settings import Plan
from fdagui.predict.validation.splits import Split, groups_per_class, holdout, kfold, renumbered
from fdagui.recipes.text import Recipe
from fdagui.resources import Workers

TIMES = 24
_OUTER_FOLDS = 5
_QUICK_RESAMPLES = 10
"""Enough inside an outer fold, except for the Wilcoxon rule, whose answer moves with the number."""


def decide_early(
    labelled: LabelledCurves, recipe: Recipe, rule: rules.Rule, margin: float, pool: Workers
) -> EarlyDecision:
    """The earliest x at which the class can be told about as well as from the whole curve."""
    return _Search(labelled, recipe, rule, margin, pool).result()


def resampled(data: Dataset, plan: Plan, cv: str | None, repeats: int | None) -> LabelledCurves:
    """By default each resample tests on a third of the curves, and there are 10 to 50."""
    labelled = prepare(data, plan)
    if not labelled.target.classes:
        raise InputError(
            f"Early prediction needs classes, but '{labelled.target.name}' holds amounts. Cut it "
            "into classes first."
        )
    if labelled.lengths and not labelled.lengths.shared:
        raise InputError(
            f"Where a record ends goes with '{labelled.target.name}', as when follow-up stops at "
            "the outcome, so a late decision would only read off which records have ended. Keep "
            "the curves that are all still under way at some time, and crop them there."
        )
    count = len(labelled.rows)
    plan = replace(plan, cv=cv or f"holdout:{max(count // 3, 2)}")
    scheme, size = plan.scheme()
    if scheme == "loo":
        raise InputError("An AUC needs several test curves in each resample: use kfold or holdout.")
    resamples = min(50, max(10, 5_000 // count))
    plan = replace(
        plan, repeats=repeats or (resamples if scheme == "holdout" else max(1, resamples // size))
    )
    return replace(labelled, plan=plan)


class _Search:
    def __init__(
        self,
        labelled: LabelledCurves,
        recipe: Recipe,
        rule: rules.Rule,
        margin: float,
        pool: Workers,
    ) -> None:
        self.labelled, self.recipe, self.rule, self.margin, self.pool = (
            labelled,
            recipe,
            rule,
            margin,
            pool,
        )
        self.resamples = _scorable(labelled.splits(), labelled.target)
        self.overlap = float(np.mean([len(test) / len(train) for train, test in self.resamples]))
        self.notes: list[str] = []
        self.times: list[float] = []

    def result(self) -> EarlyDecision:
        labelled, target = self.labelled, self.labelled.target
        candidates = _cut_times(labelled)
        inner = len(self.resamples) if self.rule == "wilcoxon" else 0
        inner_fits = _OUTER_FOLDS * (1 + _QUICK_RESAMPLES + inner / 2)
        self.pool.monitor.expect(len(candidates) * (len(self.resamples) + inner_fits))
        outputs = []
        for time in candidates:
            try:
                outputs.append(self._outputs(time, self.resamples))
                self.times.append(time)
            except InputError as error:
                if time == candidates[-1]:
                    raise
                self.notes.append(Note("time_left_out", f"The time {time:g} was left out: {error}"))
        areas = np.array([_areas(each, self.resamples, target) for each in outputs])
        result = EarlyDecision(
            labelled,
            str(self.recipe),
            self.rule,
            self.margin,
            np.array(self.times),
            areas,
            self.overlap,
            None,
        )
        if too_few(target, labelled.groups) or not rules.beats_chance(
            areas[-1], self.overlap, groups_per_class(target, labelled.groups)
        ):
            return replace(result, run_notes=tuple(self.notes))
        chosen = self._choose(areas.__getitem__)
        strategies = self._validate()
        stages = tuple(self._model(time) for time in self.times)
        whole = {field.name: getattr(stages[-1], field.name) for field in fields(stages[-1])}
        stopping = StoppingModel(
            **whole, stages=stages, threshold=_threshold(outputs, self.resamples, target)
        )
        return replace(
            result,
            time=self.times[chosen],
            strategies=strategies,
            model=stages[chosen],
            stopping_model=stopping,
            run_notes=tuple(self.notes),
        )

    def _cut(self, time: float) -> LabelledCurves:
        """Cut before gaps are filled or anything is smoothed, or the future would leak in."""
        data = self.labelled.data
        return replace(self.labelled, data=replace(data, curves=within(data.curves, -np.inf, time)))

    def _fold_data(
        self, labelled: LabelledCurves, splits: Sequence[Split], training: Indices | None
    ) -> FoldData:
        stage = f"Up to {labelled.curves.axes.at(labelled.curves.span[1])}: "
        return FoldData(
            labelled.curves,
            labelled.target,
            labelled.groups,
            labelled.plan.seed,
            splits,
            training,
            stage=stage,
        )

    def _outputs(self, time: float, splits: Sequence[Split]) -> list[Array]:
        fold_data = self._fold_data(self._cut(time), splits, None)
        return [
            fold.outputs for fold in fit_folds(self.recipe, fold_data, self.pool, len(splits)).folds
        ]

    def _model(self, time: float) -> RecipeModel:
        labelled = self._cut(time)
        fits = fit_folds(
            self.recipe, self._fold_data(labelled, [], labelled.training), self.pool, 0
        )
        return FinalFit.of(labelled, [fits], np.ones(1), None).model(
            labelled, str(self.recipe), until=time
        )

    def _choose(self, areas: rules.Areas) -> int:
        if self.rule == "wilcoxon":
            return rules.by_wilcoxon(areas, len(self.times) - 1)
        return rules.by_margin(areas, len(self.times) - 1, self.overlap, self.margin)

    def _validate(self) -> tuple[Strategy, ...]:
        labelled = self.labelled
        rng = np.random.default_rng([labelled.plan.seed, 3])
        folds = kfold(labelled.target, labelled.groups, _OUTER_FOLDS, rng)
        outputs = [self._outputs(time, folds) for time in self.times]
        staged = [np.array(each) for each in zip(*outputs, strict=True)]
        stops: list[list[Indices]] = [[], [], []]
        for fold, fold_outputs in zip(folds, staged, strict=True):
            chosen, threshold = self._choices_within(fold.train, rng)
            stops[0].append(np.full(len(fold.test), len(self.times) - 1))
            stops[1].append(np.full(len(fold.test), chosen))
            stops[2].append(rules.stopping_positions(fold_outputs, threshold))
        fold_data = self._fold_data(labelled, folds, None)
        names = "At the end", "At the chosen time", "When each curve is certain"
        return tuple(
            Strategy(
                name,
                fold_data.held_out(
                    [
                        each[at, np.arange(len(at))]
                        for each, at in zip(staged, positions, strict=True)
                    ],
                    labelled.rows,
                ),
                np.array(self.times)[np.concatenate(positions)],
            )
            for name, positions in zip(names, stops, strict=True)
        )

    def _choices_within(self, rows: Indices, rng: np.random.Generator) -> tuple[int, float]:
        """The time and the certainty that these curves alone would choose."""
        target, groups = self.labelled.target, renumbered(self.labelled.groups[rows])
        size = max(2, round(len(rows) * self.overlap / (1 + self.overlap)))
        drawn = (holdout(target[rows], groups, size, rng) for _ in self.resamples)
        splits = _scorable([Split(rows[train], rows[test]) for train, test in drawn], target)
        quick, rest = (
            splits[:_QUICK_RESAMPLES],
            splits[_QUICK_RESAMPLES:] if self.rule == "wilcoxon" else [],
        )
        outputs = [self._outputs(time, quick) for time in self.times]

        @cache
        def areas(position: int) -> Array:
            more = self._outputs(self.times[position], rest) if rest else []
            return _areas(outputs[position] + more, quick + rest, target)

        return self._choose(areas), _threshold(outputs, quick, target)


def _cut_times(labelled: LabelledCurves) -> list[float]:
    """Evenly spread x values, from the first that every curve has reached."""
    curves = labelled.data.curves
    x = np.unique(curves.x)
    if labelled.lengths and labelled.lengths.shared:
        # Later, a record that has ended would give its class away.
        x = x[x <= labelled.lengths.shared[1]]
    own = (curves.curve(row) for row in labelled.rows)
    start = max(own_x[(~np.isnan(values)).argmax(axis=1).max()] for own_x, values in own)
    if len(x) < 3:
        raise InputError("Early prediction needs curves of at least three points.")
    positions = np.rint(np.interp(np.linspace(x[0], x[-1], TIMES + 1)[1:], x, np.arange(len(x))))
    times = x[np.unique(np.maximum(positions, 1)).astype(np.intp)]
    return [float(time) for time in times if time >= start]


def _scorable(splits: list[Split], target: Target) -> list[Split]:
    kept = [split for split in splits if len(scored_classes(target[split.test]))]
    if len(kept) < 3:
        raise InputError(
            "Early prediction needs at least three resamples with two classes among their test "
            "curves. Use more repeats, larger test sets or more curves."
        )
    return kept


def _areas(outputs: Sequence[Array], splits: Sequence[Split], target: Target) -> Array:
    return np.array(
        [auc(each, target[split.test]) for each, split in zip(outputs, splits, strict=True)]
    )


def _threshold(
    outputs: Sequence[Sequence[Array]], splits: Sequence[Split], target: Target
) -> float:
    truth = target.values[np.concatenate([split.test for split in splits])]
    return rules.stopping_threshold(np.array([np.concatenate(each) for each in outputs]), truth)
