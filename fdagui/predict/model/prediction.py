"""What a model of a class or a number says about new curves."""

from dataclasses import field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdagui.data import (
    AnyCurves,
    Array,
    Indices,
    InputError,
    Mask,
    Target,
    counted,
    listing,
)
from fdagui.data.cells import cells_with
from fdagui.data.columns import Column
from fdagui.data.remarks import Caution
from fdagui.plugin import Bundle, Plot, Table, View, view_helpers
from fdagui.plugin.model import Answers
from fdagui.plugin.views import Section
from fdagui.predict.validation import metrics, score_views
from fdagui.predict.validation.all_scores import all_scores
from fdagui.predict.validation.decision import Decision
from fdagui.predict.validation.verdict import detection_text, headline


class Prediction(Answers):
    columns: dict[str, Column] = field(init=False, kw_only=True)
    outputs: Array
    """Probabilities as (curves, classes), or numbers as (curves, 1). NaN where withheld."""
    margins: Array | None
    """Half the width of each number's 95% interval."""
    unusual: Mask
    trained_on: Mask
    """The curves that the model learned from, which cannot test it."""
    curves: AnyCurves
    """The curves of `rows`, on the model's x."""
    rows: Indices
    examples: AnyCurves
    target: Target
    """The examples' target."""
    stopped_at: Array | None = None
    """For a model that stops early: the x at which each curve was decided; NaN if not yet."""
    decision: Decision | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "columns", self._columns())
        object.__setattr__(self, "batch_cautions", self._unscored())

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.classes

    @property
    def likeliest(self) -> Indices:
        """The position of each curve's class, by the model's threshold if it has one."""
        return self.decision.classes(self.outputs) if self.decision else self.outputs.argmax(axis=1)

    @property
    def answered(self) -> Mask:
        known: Mask = np.isfinite(self.outputs[:, 0])
        return known if self.stopped_at is None else known & np.isfinite(self.stopped_at)

    @property
    def values(self) -> NDArray[Any]:
        """Each curve's class name or number; None or NaN where it has none."""
        answers, answered = self.columns["prediction"], self.answered
        if not self.classes or answered.all():
            return answers
        return np.where(answered, answers.astype(object), np.array(None))

    @property
    def margin(self) -> float | Array | None:
        """`margins`, as one number where all the curves share it."""
        if self.margins is not None and len(distinct := np.unique(self.margins)) == 1:
            return float(distinct[0])
        return self.margins

    @property
    def intervals(self) -> Array | None:
        """(curves, 2): the ends of each number's 95% interval."""
        return None if self.margins is None else self.outputs + np.outer(self.margins, [-1, 1])

    @cached_property
    def held_out(self) -> metrics.HeldOut | None:
        """The predictions beside the truth, for new curves that carry the target."""
        if (truth := self._truth) is None:
            return None
        rows = np.flatnonzero(self.answered & ~self.trained_on & truth.known)
        if self.classes:
            rows = rows[truth.values[rows] < len(self.classes)]
        known = Target(truth.name, truth.values[rows], self.classes)
        found = metrics.HeldOut(rows, known, self.outputs[rows], rows, False)
        if self.decision:
            found = replace(found, positive=self.decision.positive, decided=self.likeliest[rows])
        return found if len(rows) else None

    @cached_property
    def scores(self) -> dict[str, metrics.Score]:
        return all_scores(self.held_out) if self.held_out else {}

    @property
    def metrics(self) -> dict[str, float]:
        return {name: score.value for name, score in self.scores.items()}

    @property
    def verdict(self) -> str:
        done, total = int(self.answered.sum()), counted(len(self.data), "curve")
        share = total if self.answered.all() else f"{done:,} of {total}"
        text = f"Predicted {self.target.name} for {share}"
        if doubted := int((self.marked & self.answered).sum()):
            text += f"; {counted(doubted, 'has', 'have')} a caution"
        scores = self.held_out and (detection_text(self.held_out) or headline(self.scores))
        scored = f" Against the known values: {scores}." if scores else ""
        return f"{text}.{scored}"

    @cached_property
    def table(self) -> Table:
        last = {}
        if (truth := self._truth) is not None:
            given = np.array(truth.classes)[truth.values] if truth.classes else truth.values
            pairs = zip(given.tolist(), truth.known, strict=True)
            last["observed"] = [cell if known else None for cell, known in pairs]
        return replace(self._table_of(last), probabilities=tuple(range(2, 2 + len(self.classes))))

    @property
    def records(self) -> list[dict[str, Any]]:
        records, intervals = [], self.intervals
        for row, (id, value) in enumerate(zip(self.data.ids, self.values.tolist(), strict=True)):
            known = np.isfinite(self.outputs[row, 0])
            record = {"id": id, "prediction": value if known else None}
            record["unusual"] = bool(self.unusual[row])
            if self.classes:
                shares = dict(zip(self.classes, self.outputs[row].tolist(), strict=True))
                record["probabilities"] = shares if known else None
            elif intervals is not None:
                record["interval"] = intervals[row].tolist() if known else None
            if self.stopped_at is not None:
                record["stopped_at"] = self.stopped_at[row]
            records.append(record | {"cautions": [each["code"] for each in self.cautions[row]]})
        return records

    @property
    def summary(self) -> dict[str, Any]:
        scored = {"metrics": self.metrics} if self.metrics else {}
        return {"target": self.target.name, **super().summary, **scored}

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        outputs = self.outputs[self.rows]
        predicted = self.likeliest[self.rows] if self.classes else outputs[:, 0]
        colour = Target(f"predicted {self.target.name}", predicted, self.classes)
        axes = self.examples.axes
        plots: list[View] = [
            Plot(
                view_helpers.in_channel("New curves over the usual ones", axes, channel),
                axes.x_label,
                axes.y_label,
                (
                    Bundle(self.examples, channel, "like the training curves"),
                    view_helpers.bundle(self.curves, channel, colour, self.rows),
                ),
            )
            for channel in view_helpers.shown_channels(self.curves)
        ]
        sections = [*super().sections, Section("Curves", tuple(plots), "curves")]
        if self.held_out:
            views = (
                score_views.score_table(self.scores, self.held_out),
                score_views.key_figure(self.held_out),
            )
            sections.append(Section("Scores", views, "scores"))
        return tuple(sections)

    def _columns(self) -> dict[str, Column]:
        columns: dict[str, Column] = {"prediction": self.outputs[:, 0]}
        if self.classes:
            likeliest = np.array(self.classes)[self.likeliest]
            columns["prediction"] = np.where(self.answered, likeliest, "")
            columns |= {f"p({name})": self.outputs[:, k] for k, name in enumerate(self.classes)}
        if (intervals := self.intervals) is not None:
            columns |= {"95% from": intervals[:, 0], "95% to": intervals[:, 1]}
        if self.stopped_at is not None:
            columns["decided at"] = self.stopped_at
        judged = np.isfinite(self.outputs[:, 0])
        return columns | {"unusual": np.where(self.unusual, "yes", np.where(judged, "no", ""))}

    @cached_property
    def _truth(self) -> Target | None:
        """The new curves' own target. Classes that the model never saw follow the model's."""
        try:
            truth = self.data.target(self.target.name, self.target.goal)
        except InputError:
            return None
        if not truth.known.any():
            return None
        if not self.classes:
            return truth
        names = list(self.classes)
        names += [name for name in truth.classes if not cells_with(self.classes, name).any()]
        codes = [
            names.index(name) if name in names else cells_with(self.classes, name).argmax()
            for name in truth.classes
        ]
        return Target(truth.name, np.array([*codes, -1])[truth.values], tuple(names))

    def _unscored(self) -> tuple[Caution, ...]:
        cautions = [each for each in self.batch_cautions if each["code"] != "unknown_class"]
        if self._truth and (unseen := self._truth.classes[len(self.classes) :]):
            count = int((self._truth.values >= len(self.classes)).sum())
            text = (
                f"The model never saw {listing(map(repr, unseen))}, so it cannot give that answer. "
                f"Not scored: {counted(count, 'curve')}."
            )
            cautions.append(Caution(code="unknown_class", text=text))
        return tuple(cautions)
