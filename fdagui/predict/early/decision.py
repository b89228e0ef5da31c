"""What an early-prediction run found, in numbers, words and views."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from fdagui.data import Array, Dataset, Record
from fdagui.data.curves import x_text
from fdagui.plugin import (
    CURVES,
    Band,
    Bars,
    Later,
    Layer,
    Line,
    Marks,
    Plot,
    Result,
    Table,
    View,
    view_helpers,
)
from fdagui.plugin.result import Request
from fdagui.plugin.views import Cell, Section
from fdagui.predict.early import rules
from fdagui.predict.early.stopping import StoppingModel
from fdagui.predict.explain import wording
from fdagui.predict.explain.results import plan_options
from fdagui.predict.model.recipe_model import RecipeModel
from fdagui.predict.validation import score_views
from fdagui.predict.validation.judging import judge_design
from fdagui.predict.validation.labelled import LabelledCurves
from fdagui.predict.validation.metrics import HeldOut, Score, scores
from fdagui.predict.validation.settings import Plan
from fdagui.predict.validation.verdict import headline, score_text

CITATIONS = (
    "Saporta, G. Discriminant analysis on functional data. CNAM, Paris. Section 4.",
    "Nadeau, C. and Bengio, Y. (2003). Inference for the generalization error. Machine Learning "
    "52, 239–281.",
)


class Strategy(Record):
    """One way to decide, tried in outer folds that had no part in setting it up."""

    name: str
    held_out: HeldOut
    times: Array
    """When each held-out curve was decided."""


class EarlyDecision(Record):
    """The `details` of a Result of the analysis `early`."""

    labelled: LabelledCurves
    recipe: str
    rule: rules.Rule
    margin: float
    times: Array
    areas: Array
    """AUC as (times, resamples)."""
    overlap: float
    time: float | None
    """None unless the whole curve beats chance."""
    strategies: tuple[Strategy, ...] = ()
    """The whole curve, the chosen time, and a time for each curve."""
    model: RecipeModel | None = None
    """Uses the curve up to `time` alone."""
    stopping_model: StoppingModel | None = None
    run_notes: tuple[str, ...] = ()

    def as_result(self) -> Result:
        views = self._auc_plot(), *self._validation_table()
        return replace(
            self.in_words(),
            views=views,
            further=Later(lambda _: self._further_sections()),
            printed=Later(lambda _: (*views, self._times_table())),
            methods_text=self._methods_text(),
            references=self._references(),
        )

    def in_words(self) -> Result:
        """All that needs no method's code."""
        plan, verdict = self.plan, self._verdict()
        notes = list(dict.fromkeys((*self.data.notes, *self.labelled.notes, *self.run_notes)))
        settings = {"target": plan.target, "recipe": self.recipe, **plan_options(plan)}
        settings |= {"repeats": plan.repeats, "rule": self.rule}
        settings |= {"margin": self.margin} if self.rule == "margin" else {}
        found = {"time": self.time, "rule": self.rule, "recipe": self.recipe, "verdict": verdict}
        models: dict[str, Any] = {
            "the model for the start of the curve": self.model,
            "the model that stops for each curve": self.stopping_model,
        }
        judged = judge_design(self.labelled, self.time is not None)
        verdict = found["verdict"] = " ".join([verdict, *judged.reasons])
        said: dict[str, Any] = {
            "evidence": judged.evidence,
            "samples": judged.samples,
            "cautions": judged.cautions,
        }
        return Result(
            self.data,
            judged.qualifier + self._headline(headline),
            verdict,
            summary={**found, **said, "curve": self.curve, "notes": notes},
            question=judged.question,
            **said,
            notes=tuple(notes),
            title=f"Early prediction of {self.labelled.target.name} from {self.data.name}",
            name="Earliest decision",
            brief=self._headline(score_text),
            models=models if self.model else {},
            details=self,
            request=Request("early", settings, plan.seed),
        )

    @property
    def data(self) -> Dataset:
        return self.labelled.data

    @property
    def plan(self) -> Plan:
        return self.labelled.plan

    @cached_property
    def curve(self) -> list[dict[str, float]]:
        """AUC against time, with its 95% band."""
        points = []
        for time, areas in zip(self.times.tolist(), self.areas, strict=True):
            mean, half = float(areas.mean()), rules.half_width(areas, self.overlap)
            points.append(
                {
                    "time": time,
                    "auc": mean,
                    "low": max(mean - half, 0.0),
                    "high": min(mean + half, 1.0),
                }
            )
        return points

    def _headline(self, in_words: Callable[[dict[str, Score]], str]) -> str:
        axes = self.data.curves.axes
        if self.time is None:
            return "No time: the whole curve does not beat guessing"
        scored = in_words(scores(self.strategies[1].held_out))
        return f"Decide at {x_text(self.time)} of {axes.at(self.times[-1])}: {scored}"

    def _verdict(self) -> str:
        name, at, whole = self.labelled.target.name, self.data.curves.axes.at, self.curve[-1]["auc"]
        if self.time is None:
            return (
                f"No decision time can be given: even the whole curve does not predict {name} "
                f"clearly better than guessing (AUC {whole:.2f}, where guessing gets 0.50)."
            )
        end = at(self.times[-1])
        late, soon = (headline(scores(each.held_out)) for each in self.strategies[:2])
        if self.time == self.times[-1]:
            return (
                f"The whole curve, up to {end}, is needed to predict {name} (AUC {whole:.2f}): no "
                f"earlier time could be shown to do as well. On held-out curves: {late}."
            )
        early = self.areas[np.searchsorted(self.times, self.time)].mean()
        return (
            f"The curve up to {at(self.time)} predicts {name} about as well as the whole curve, up "
            f"to {end} (AUC {early:.2f} against {whole:.2f}). Stopping early, on held-out curves: "
            f"{soon}."
        )

    def _references(self) -> tuple[str, ...]:
        return (*CITATIONS, *wording.references(self.model.chains if self.model else ()))

    def _methods_text(self) -> str:
        rule = (
            "the first at which a paired Wilcoxon test found the AUC no worse than the whole "
            "curve's (p > 0.05) [1]"
        )
        if self.rule == "margin":
            rule = (
                "the first from which the loss of AUC against the whole curve stayed within "
                f"{self.margin:g}, "
                "by a one-sided 95% bound that allows for overlapping resamples [2]"
            )
        text = (
            f"{wording.data_text(self.labelled)} The curves were cut at {len(self.times)} times "
            "before any "
            f"processing, and the recipe '{self.recipe}' was tuned and fitted at each [1]. "
            f"{wording.validation_text(self.labelled)} The decision time was {rule}."
        )
        if self.model:
            text += (
                " The model at that time was "
                f"{wording.steps_text(self.model.chains[0].steps, self._references())}. "
                "The choice of time was repeated within each of five outer folds to validate it."
            )
        return text

    def _marks(self) -> tuple[Layer, ...]:
        if self.time is None:
            return ()
        at = self.data.curves.axes.at(self.time)
        return (Marks(np.array([self.time]), (at,), "decision time"),)

    def _further_sections(self) -> tuple[Section, ...]:
        labelled, axes, marks = self.labelled, self.data.curves.axes, self._marks()
        curves = tuple(
            Plot(
                view_helpers.in_channel("Curves", axes, channel),
                axes.x_label,
                axes.y_label,
                (
                    view_helpers.bundle(labelled.curves, channel, labelled.target, labelled.rows),
                    *marks,
                ),
                key=CURVES,
            )
            for channel in view_helpers.shown_channels(labelled.curves)
        )
        sections = [
            Section("Curves", curves, CURVES),
            Section("Every time", (self._times_table(),), "times"),
        ]
        if self.strategies:
            held_out = self.strategies[1].held_out
            mistakes = (
                score_views.key_figure(held_out),
                *score_views.error_views(held_out, self.data, lambda _: None),
            )
            sections[:0] = (
                Section("Errors at the chosen time", mistakes, "errors"),
                Section("Stopping for each curve", (self._stopping_plot(),), "stopping"),
            )
        return tuple(sections)

    def _auc_plot(self) -> Plot:
        marks = self._marks()
        mean, low, high = (
            np.array([point[key] for point in self.curve]) for key in ("auc", "low", "high")
        )
        layers = (
            Band(self.times, low, high, "95% band"),
            Line(self.times, mean, "AUC"),
            Line(self.times[[0, -1]], np.full(2, 0.5), "guessing", None, dashed=True),
        )
        caption = f"Each model sees the curve only up to that time ({self.labelled.validation})."
        return Plot(
            "AUC against time", self.data.curves.axes.x_label, "AUC", (*layers, *marks), caption
        )

    def _validation_table(self) -> list[View]:
        cells: list[tuple[Cell, ...]] = []
        for strategy in self.strategies:
            score = scores(strategy.held_out)["accuracy"]
            cells.append(
                (
                    strategy.name,
                    float(strategy.times.mean()),
                    score.value,
                    score.low,
                    score.high,
                    score.chance,
                )
            )
        header = "Decide", "Mean time", "Accuracy", "95% from", "95% to", "Guessing"
        caption = "Each of five outer folds chose its own time and its own level of certainty."
        return [Table("Validation of the choice", header, tuple(cells), caption)] if cells else []

    def _times_table(self) -> Table:
        cells: list[tuple[Cell, ...]] = []
        for point, areas in zip(self.curve, self.areas, strict=True):
            losses = self.areas[-1] - areas
            bound = float(losses.mean()) + rules.half_width(losses, self.overlap, 0.95)
            cells.append((*point.values(), bound, rules.p_worse(areas, self.areas[-1])))
        header = "AUC", "95% from", "95% to", "Loss at most", "Wilcoxon p"
        return Table("AUC at each time", (self.data.curves.axes.x_label, *header), tuple(cells))

    def _stopping_plot(self) -> Plot:
        counts = (self.strategies[2].times[:, None] == self.times).sum(axis=0).astype(float)
        caption = (
            f"The stopping model is {self.stopping_model.description}."
            if self.stopping_model
            else ""
        )
        return Plot(
            "When held-out curves were decided",
            self.data.curves.axes.x_label,
            "curves",
            (Bars(self.times, counts),),
            caption,
        )
