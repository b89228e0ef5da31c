"""The question "Can this model be used on another instrument?"."""

from dataclasses import replace
from typing import Any

import numpy as np

from fdagui.data import Caution, Curves, Dataset, Indices, InputError, Target, counted, listing
from fdagui.data.edits import included
from fdagui.plugin import Analysis, Context, Model, Result, fields
from fdagui.plugin.model import Card
from fdagui.plugin.views import Cell
from fdagui.predict.model.matching import Domain, onto
from fdagui.predict.model.probes import probes_like
from fdagui.predict.model.recipe_model import RecipeModel
from fdagui.predict.several.model import SeveralModels
from fdagui.predict.several.result import joined, named, overview_table
from fdagui.predict.transfer.choosing import Choice, Standards, choose
from fdagui.predict.transfer.findings import Findings
from fdagui.predict.transfer.moved import Bridge, MovedModel, MovedNovelty
from fdagui.predict.validation.metrics import student
from fdagui.recipes.defaults import usable_curves

_FEWEST_STANDARDS, _ENOUGH_STANDARDS, _MOST_FOLDS = 3, 8, 20
_LEAST_OVERLAP = 0.5
_FIGURES = {
    "expected_rmse": "RMSE to expect",
    "old_rmse": "On the old one",
    "added_error": "Difference left",
    "uncorrected_error": "Uncorrected",
}


class Transfer(Analysis):
    """Moves a model to another instrument, from a few samples measured on both.

    The data are the samples on the new instrument. They are matched by id with the same samples on
    the old one, and need no reference values.
    """

    id = "transfer"
    title = "Move a model to this instrument"
    action = "Move the model"
    makes_model = True

    model: Model = fields.saved_model(help="The model that was made on the old instrument")
    old: Dataset = fields.dataset(
        caption="Old curves", help="The same samples on the old instrument, with the same ids"
    )

    @classmethod
    def suitability(cls, data: Dataset, target: Target | None) -> float:
        return 0.05

    def run(self, data: Dataset, context: Context, /) -> Result:
        if not isinstance(self.model, SeveralModels):
            return self._move(self.model, data, context)
        members = self.model.members.items()
        moved = {n: named(self._move(each, data, context), n).with_cards() for n, each in members}
        return _together(moved)

    def _move(self, model: Model, data: Dataset, context: Context) -> Result:
        if type(model) not in (RecipeModel, MovedModel) or model.domain.x is None:  # type: ignore[attr-defined]
            raise InputError(
                "Only a model that predicts classes or numbers from curves on one grid can be "
                "moved to another instrument."
            )
        assert isinstance(model, RecipeModel)
        old_ids, old_curves = self._old_curves(model)
        rows = self._paired_rows(data, old_ids, context)
        ids = list(dict.fromkeys(data.ids[row] for row in rows))
        new, domain = _new_curves(data, rows, model)
        bridge = Bridge(model.domain, model.usual_peak)
        across = bridge.across(new).values
        standards = Standards(
            _means(old_curves.values, old_ids, ids),
            _means(across, [data.ids[row] for row in rows], ids),
            np.concatenate(
                [model.examples.values, old_curves.values[~np.isin(old_ids, ids)][:100]]
            ),
            lambda values: model.outputs(old_curves.with_values(values)),
            numeric=not model.target.classes,
        )
        folds = context.splits(np.arange(len(ids)), None, _MOST_FOLDS)
        choice = choose(standards, folds, context.check)
        first_rows = rows[[[data.ids[row] for row in rows].index(id) for id in ids]]
        findings = Findings(
            data, model, standards, choice, first_rows, _reference(model, data, self.old, ids)
        )
        moved = _moved(model, bridge, domain, new, standards, choice, findings.added_error)
        cautions = [
            *(model.card.cautions if model.card else ()),
            *_cautions(len(ids), model, new, bridge),
        ]
        return findings.result(replace(moved, reading=getattr(data, "reading", {})), cautions)

    def _old_curves(self, model: RecipeModel) -> tuple[list[str], Curves]:
        rows = included(self.old)
        matched = model.domain.match(self.old.curves[rows], model.usual_peak)
        if not len(matched.rows):
            reason = next(iter(matched.refused.values()), {"text": "There are none"})["text"]
            raise InputError(f"The model cannot use the old instrument's curves. {reason}.")
        assert isinstance(matched.curves, Curves)
        return [self.old.ids[row] for row in rows[matched.rows]], matched.curves

    def _paired_rows(self, data: Dataset, old_ids: list[str], context: Context) -> Indices:
        known = np.isin([data.ids[row] for row in context.rows], old_ids)
        rows, alone = context.rows[known], context.rows[~known]
        if (count := len({data.ids[row] for row in rows})) < _FEWEST_STANDARDS:
            raise InputError(
                f"{counted(count, 'sample has', 'samples have')} the same id on both instruments, "
                f"and at least {_FEWEST_STANDARDS} are needed. The new ids are "
                f"{listing(data.ids, 4)}; the old ones are {listing(old_ids, 4)}."
            )
        if len(alone):
            text = f"Not measured on the old instrument, so not used: {data.named(alone)}."
            context.note("unpaired", text)
        return rows


def _together(moved: dict[str, Result]) -> Result:
    rows: dict[str, dict[str, Cell]] = {
        name: {title: each.summary[key] for key, title in _FIGURES.items()}
        | {"Evidence": each.evidence}
        if each.brief
        else {"Result": each.headline, "Evidence": each.evidence}
        for name, each in moved.items()
    }
    caption = "Differences are between the instruments, for standards that were left out."
    table = overview_table("All targets", rows, caption)
    verdict = "These are the errors to expect on the new instrument."
    if weak := [name for name, each in moved.items() if each.evidence != "clear"]:
        verdict = (
            f"On the new instrument, {listing(weak, len(weak))} may be little better than a guess."
        )
    whole = joined(moved, list(moved.values()), [table], verdict)
    results = [{"target": name, **each.summary} for name, each in moved.items()]
    summary = {"targets": list(moved), "results": results}
    return replace(whole, summary=summary)


def _new_curves(data: Dataset, rows: Indices, model: RecipeModel) -> tuple[Curves, Domain]:
    """On the new instrument's own grid, as far as the model needs it."""
    curves = usable_curves(data, rows)
    if not isinstance(curves, Curves):
        raise InputError("The new instrument's curves must share one grid of x values.")
    low, high = model.domain.span
    converted = model.domain.converted(curves, model.usual_peak)[0]
    if min(converted.span[1], high) - max(converted.span[0], low) < _LEAST_OVERLAP * (high - low):
        raise InputError(
            f"The new instrument covers {curves.axes.between(*curves.span)}, which is less than "
            f"half of what the model needs ({model.domain.axes.between(low, high)})."
        )
    if not np.array_equal(converted.x, curves.x):
        return curves, Domain.of(curves, curves, curves.span)
    first, last = np.searchsorted(curves.x, low, "right") - 1, np.searchsorted(curves.x, high)
    part = slice(max(int(first), 0), int(last) + 1)
    needed = Curves(curves.x[part], curves.values[..., part], curves.axes)
    return needed, Domain.of(curves, curves, needed.span)


def _means(values: Any, own_ids: list[str], ids: list[str]) -> Any:
    """One mean for each of `ids`, since a standard may have been scanned several times."""
    names = np.array(own_ids)
    return np.array([values[names == id].mean(axis=0) for id in ids])


def _reference(model: RecipeModel, data: Dataset, old: Dataset, ids: list[str]) -> Any:
    """The standards' own values of a numeric target, if either data set has them all.

    Standards are compared as if average in any covariates, so there they have no reference.
    """
    for each in () if model.target.classes or model.covariates else (data, old):
        try:
            values = _means(
                each.target(model.target.name, "regression").values, list(each.ids), ids
            )
        except InputError:
            continue
        if np.isfinite(values).all():
            return values
    return None


def _moved(
    model: RecipeModel,
    bridge: Bridge,
    domain: Domain,
    new: Curves,
    standards: Standards,
    choice: Choice,
    error: float,
) -> MovedModel:
    old_grid = model.examples.x
    examples, target = _examples(model, bridge, new)
    novelty = None
    if model.novelty:
        # A correction leaves something of the other instrument, which is not unusual here.
        left = model.novelty.distances(Curves(old_grid, choice.corrected, model.domain.axes))
        limits = np.maximum(model.novelty.limits, 2 * np.quantile(left, 0.9, axis=0))
        novelty = MovedNovelty((), limits, model.novelty, bridge, choice.adjustment.correction)
    margin = model.margin and float(np.hypot(model.margin, student(len(standards.old) - 1) * error))
    card = model.card or Card(model.target.name)
    covariates = model.covariates.names if model.covariates else ()
    return MovedModel(
        model.recipe,
        model.chains,
        model.combiner,
        domain,
        examples,
        target,
        model.numeric_classes,
        margin,
        novelty,
        model.growth,
        model.calibrated
        or (None if target.classes else (target.values.min(), target.values.max())),
        real_examples=False,
        covariates=model.covariates,
        decision=model.decision,
        card=replace(
            card,
            reads=listing([domain.axes.between(*domain.span), *covariates], 20),
            date=Card("").date,
        ),
        old=model,
        bridge=bridge,
        adjustment=choice.adjustment,
    )


def _examples(model: RecipeModel, bridge: Bridge, new: Curves) -> tuple[Curves, Target]:
    """Made-up curves of the new instrument, and a target with the spread of the old examples."""
    old: Any = model.examples
    if old.channels == new.channels and np.array_equal(
        bridge.old.converted(new, bridge.peak)[0].values, new.values
    ):
        shapes = onto(old.x, old.values - old.values.mean(axis=0), np.clip(new.x, *old.span))
        return new.with_values(new.values.mean(axis=0) + shapes), model.target
    # In other units, only the standards show how the new instrument's curves vary.
    drawn: Any = probes_like(new, Target("", np.zeros(len(new))), np.arange(len(new)))[0]
    return drawn, model.target[np.arange(len(drawn)) % len(model.target)]


def _cautions(count: int, model: RecipeModel, new: Curves, bridge: Bridge) -> list[Caution]:
    cautions = []
    if count < _ENOUGH_STANDARDS:
        text = (
            f"With only {count} standards, the error to expect is itself uncertain. Ten are usual."
        )
        cautions.append(Caution(code="few_standards", text=text))
    (low, high), slack = bridge.old.converted(new, bridge.peak)[0].span, model.domain.slack
    if low > model.domain.span[0] + slack[0] or high < model.domain.span[1] - slack[1]:
        axes = model.domain.axes
        text = (
            f"The new instrument covers only {axes.between(low, high)} of the model's "
            f"{axes.between(*model.domain.span)}. The error to expect includes that loss."
        )
        cautions.append(Caution(code="shorter_range", text=text))
    return cautions
