"""The question "Is this my product?"."""

from dataclasses import dataclass

import numpy as np

from fdagui.data import Array, Caution, Dataset, Indices, InputError, Mask, Target, counted
from fdagui.data.columns import texts
from fdagui.plugin import (
    CURVES,
    Analysis,
    Context,
    Line,
    Plot,
    Points,
    Result,
    Section,
    Table,
    Task,
    View,
    fields,
    option,
    table_of,
    view_helpers,
)
from fdagui.plugin.model import Card
from fdagui.plugin.result import Evidence
from fdagui.predict.analyses.run import GROUP_HELP
from fdagui.predict.model.gate import FEWEST_SAMPLES, FOLDS, fit_gate
from fdagui.predict.model.matching import Domain
from fdagui.predict.model.one_class import OneClassModel, judged_columns
from fdagui.predict.model.probes import probes_like
from fdagui.predict.validation.metrics import two_class_auc, wilson
from fdagui.predict.validation.verdict import percent
from fdagui.recipes.chain import references
from fdagui.recipes.defaults import usable_curves


class Authenticate(Analysis):
    """Learns what genuine curves look like, and accepts or rejects others.

    Only the genuine curves are learned from. Any others show how well foreign ones are rejected.
    """

    id = "authenticate"
    title = "Is this my product?"
    action = "Learn the genuine curves"
    makes_model = True

    genuine: str | None = fields.condition(help="The genuine curves; all of them if left out")
    steps: str = fields.steps()
    confidence: float = option(
        0.95, ge=0.5, le=0.999, help="The share of genuine samples to accept", place="more"
    )
    group: str | None = option(None, help=GROUP_HELP, place="shared")

    @classmethod
    def suitability(cls, data: Dataset, target: Target | None) -> float:
        return 0.1

    def run(self, data: Dataset, context: Context, /) -> Result:
        included = context.rows
        marked = data.matching(self.genuine) if self.genuine else np.ones(len(data), dtype=bool)
        rows, others = included[marked[included]], included[~marked[included]]
        samples = context.samples(rows, None, self.group) if len(rows) else rows
        if (count := len(np.unique(samples))) < FEWEST_SAMPLES:
            raise InputError(
                f"The genuine curves are of {counted(count, 'independent sample')}, and at least "
                f"{FEWEST_SAMPLES} are needed to set a limit on held-out ones. If curves were "
                "wrongly taken for replicates, set 'Same sample' (--group) to none."
            )
        distances = np.full(len(data), np.nan)
        model, distances[rows] = self._learn(data, rows, samples, context)
        foreign_samples = 0
        if len(others):
            distances[others] = model.assess_each(data.take(others)).columns["distance"]
            if len(unjudged := others[np.isnan(distances[others])]):
                text = f"These curves lack part of the genuine ones' range: {data.named(unjudged)}."
                context.note("not_covered", text)
            others = others[~np.isnan(distances[others])]
            foreign_samples = len(
                np.unique(context.samples(others, None, self.group) if len(others) else ())
            )
        found = _Findings(data, model, distances, rows, others, count, foreign_samples)
        cited = references(step for view in model.gate.views for step in view)
        return Result(
            data,
            found.headline,
            found.verdict,
            views=found.views(self.genuine),
            further=found.sections(),
            summary=found.summary,
            cautions=self._cautions(count),
            evidence=found.evidence(self.confidence),
            samples=count,
            methods_text=self._methods_text(data, found),
            references=cited,
            title=f"Authentication of {self.genuine or data.name}",
            description=model.description,
            columns={"authenticity": judged_columns(distances, model.gate.limit)["prediction"]},
            models={"the model": model},
        )

    def _learn(
        self, data: Dataset, rows: Indices, samples: Indices, context: Context
    ) -> tuple[OneClassModel, Array]:
        curves, task = usable_curves(data, rows), Task(context.seed, monitor=context.monitor)
        gate, distances = fit_gate(
            curves,
            samples,
            self.steps,
            self.confidence,
            lambda each: context.splits(each, None, FOLDS),
            task,
        )
        domain = Domain.of(data.curves[rows], curves, (-np.inf, np.inf))
        by_distance = Target("distance", distances)
        examples = probes_like(curves, by_distance, np.flatnonzero(distances <= gate.limit))[0]
        card = Card(
            f"whether a curve is like {self.genuine or 'the genuine ones'}",
            curves=len(rows),
            reads=domain.axes.between(*domain.span),
        )
        reading = getattr(data, "reading", {})
        return OneClassModel(gate, domain, examples, card=card, reading=reading), distances

    def _cautions(self, samples: int) -> list[Caution]:
        needed = round(1 / (1 - self.confidence)) - 1
        text = (
            f"With only {samples} genuine samples, the limit rests on an assumed shape of their "
            f"spread. About {needed} are needed to see where {self.confidence:.0%} of them end."
        )
        return [Caution(code="few_samples", text=text)] if samples < needed else []

    def _methods_text(self, data: Dataset, found: "_Findings") -> str:
        views = "; ".join(f"'{' | '.join(map(str, view))}'" for view in found.model.gate.views)
        return (
            f"The data were {data.summary}. A one-class model was fitted to "
            f"{counted(len(found.rows), 'genuine curve')} of {found.samples:,} samples. "
            f"A distance from them was computed after each of these recipes: {views}. Each "
            "distance was standardised by its median and standard deviation among genuine samples "
            f"held out in {min(FOLDS, found.samples)}-fold cross-validation, and the largest was "
            f"taken. The limit was the larger of the {self.confidence:.0%} conformal quantile of "
            "the held-out values and a Student's t prediction bound from their median and median "
            "absolute deviation. No other curve had a part in the model or its limit."
        )


@dataclass(frozen=True)
class _Findings:
    data: Dataset
    model: OneClassModel
    distances: Array
    """For each row of the data: held out for a genuine curve, and NaN for one not judged."""
    rows: Indices
    others: Indices
    samples: int
    foreign_samples: int

    @property
    def accepted(self) -> Mask:
        return self.distances <= self.model.gate.limit

    @property
    def kept(self) -> float:
        return float(self.accepted[self.rows].mean())

    @property
    def caught(self) -> float:
        return 1 - float(self.accepted[self.others].mean())

    @property
    def auc(self) -> float:
        both = np.concatenate([self.rows, self.others])
        return two_class_auc(self.distances[both], 1.0 * np.isin(both, self.others))

    def evidence(self, confidence: float) -> Evidence | None:
        """Clear if it rejects more foreign samples than it does genuine ones by design."""
        if not len(self.others):
            return None
        return (
            "clear" if wilson(self.caught, self.foreign_samples)[0] > 1 - confidence else "unclear"
        )

    @property
    def headline(self) -> str:
        rejects = f", rejects {percent(self.caught)} of others" if len(self.others) else ""
        return f"Accepts {percent(self.kept)} of genuine curves{rejects}"

    @property
    def verdict(self) -> str:
        text = (
            f"The limit was set on {self.samples:,} genuine samples, each held out in turn, and "
            f"accepts {percent(self.kept)} of their curves."
        )
        if not len(self.others):
            return f"{text} No foreign curves were given, so how many it would catch is not known."
        low, high = wilson(self.caught, self.foreign_samples)
        return (
            f"{text} It rejects {percent(self.caught)} of the "
            f"{counted(len(self.others), 'other curve')} (95% interval {percent(low)[:-1]}–"
            f"{percent(high)}), and ranks them with an AUC of {self.auc:.2f}."
        )

    @property
    def summary(self) -> dict[str, object]:
        judged = np.union1d(self.rows, self.others)
        columns = judged_columns(self.distances, self.model.gate.limit)
        genuine = np.isin(np.arange(len(self.data)), self.rows)
        curves = [
            {
                "id": self.data.ids[row],
                "genuine": genuine[row],
                "prediction": columns["prediction"][row],
                "distance": self.distances[row],
            }
            for row in judged
        ]
        tested = bool(len(self.others))
        return {
            "verdict": self.verdict,
            "samples": self.samples,
            "limit": self.model.gate.limit,
            "accepted": self.kept,
            "rejected": self.caught if tested else None,
            "auc": self.auc if tested else None,
            "curves": curves,
        }

    def _kinds(self, rows: Indices) -> Target:
        names = ("genuine", "other")[: 1 + bool(len(self.others))]
        return Target("kind", np.isin(rows, self.others).astype(np.intp), names)

    def views(self, genuine: str | None) -> list[View]:
        rows = np.concatenate([self.rows, self.others])
        order = np.arange(1.0, len(rows) + 1)
        limit = Line(order[[0, -1]], np.full(2, self.model.gate.limit), "limit", None, dashed=True)
        plot = Plot(
            "Distance from the genuine curves",
            "curve",
            "distance",
            (limit, Points(order, self.distances[rows], colour=self._kinds(rows), rows=rows)),
            "Curves above the limit are rejected. Each genuine one was held out.",
            key="distances",
        )
        name = genuine.partition("=")[0].strip() if genuine else ""
        labels = np.array(texts(self.data.column(name))) if len(self.others) else np.array([])
        kinds = {"genuine": self.rows} | {
            f"{name} = {label}" if label else f"no {name}": self.others[
                labels[self.others] == label
            ]
            for label in np.unique(labels[self.others]).tolist()
        }
        cells = tuple(
            (kind, len(among), int(self.accepted[among].sum()), int((~self.accepted[among]).sum()))
            for kind, among in kinds.items()
        )
        header, links = ("Kind", "Curves", "Accepted", "Rejected"), [(k,) for k in kinds.values()]
        return [plot, Table("Answers", header, cells, rows=tuple(links), key="answers")]

    def sections(self) -> list[Section]:
        rows = np.concatenate([self.rows, self.others])
        ranked = rows[np.argsort(-self.distances[rows], kind="stable")]
        columns = judged_columns(self.distances[ranked], self.model.gate.limit)
        table = table_of(
            "Every curve, furthest first",
            {
                "id": [self.data.ids[row] for row in ranked],
                "given as": np.where(np.isin(ranked, self.others), "other", "genuine").tolist(),
                "answer": columns["prediction"].tolist(),
                "distance": columns["distance"].tolist(),
            },
            ranked,
        )
        curves, axes = self.data.curves[rows], self.data.curves.axes
        plots = tuple(
            Plot(
                view_helpers.in_channel("Curves as read", axes, channel),
                axes.x_label,
                axes.y_label,
                (view_helpers.bundle(curves, channel, self._kinds(rows), rows),),
                key=CURVES,
            )
            for channel in view_helpers.shown_channels(curves)
        )
        return [Section("Every curve", (table,), "predictions"), Section("Curves", plots, CURVES)]
