"""What a transfer found, in numbers, words and views."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fdagui.data import Array, Caution, Curves, Dataset, Indices
from fdagui.plugin import Bundle, Line, Plot, Points, Result, Section, Table, View, view_helpers
from fdagui.plugin.result import Evidence
from fdagui.predict.model.recipe_model import RecipeModel
from fdagui.predict.transfer.choosing import METHODS, Choice, Standards
from fdagui.predict.validation.metrics import Z, wilson
from fdagui.predict.validation.verdict import number

_USEFUL = 0.7
"""An error above this share of guessing's is no clear success."""
_PDS = (
    "Wang, Y., Veltkamp, D. J. and Kowalski, B. R. (1991). Multivariate instrument "
    "standardization. Analytical Chemistry 63, 2750–2756."
)


@dataclass(frozen=True)
class Findings:
    data: Dataset
    model: RecipeModel
    """The old one."""
    standards: Standards
    choice: Choice
    rows: Indices
    """A row of `data` for each standard."""
    reference: Array | None

    @cached_property
    def on_old(self) -> Array:
        return self.standards.model(self.standards.old)

    @cached_property
    def uncorrected(self) -> Array:
        return self.standards.model(self.standards.new)

    @property
    def added_error(self) -> float:
        return _rms(self.choice.held_out - self.on_old)

    @property
    def old_error(self) -> float | None:
        return None if self.model.margin is None else self.model.margin / Z

    @property
    def expected_error(self) -> float | None:
        return None if self.old_error is None else float(np.hypot(self.old_error, self.added_error))

    def _agreeing(self, outputs: Array) -> int:
        return int(np.count_nonzero(outputs.argmax(axis=1) == self.on_old.argmax(axis=1)))

    def result(self, moved: RecipeModel, cautions: Sequence[Caution]) -> Result:
        headline, verdict = self._words()
        verdict = " ".join(filter(None, (self._doubt, verdict)))
        best = list(METHODS)[int(self.choice.weights.argmax())]
        reference, held_out = self.reference, self.choice.held_out[:, 0]
        summary = {
            "verdict": verdict,
            "standards": len(self.rows),
            "method": best,
            "methods": [
                {"method": name, "error": error, "weight": weight}
                for name, error, weight in zip(
                    METHODS, self.choice.errors, self.choice.weights, strict=True
                )
            ],
            "uncorrected_error": _rms(self.uncorrected - self.on_old),
            "added_error": self.added_error,
            "old_rmse": self.old_error,
            "expected_rmse": self.expected_error,
            "reference_rmse": None if reference is None else _rms(held_out - reference),
        }
        return Result(
            self.data,
            headline,
            verdict,
            views=[self._agreement_plot(), self._methods_table()],
            further=[Section("Differences", tuple(self._difference_plots()), "differences")],
            summary=summary,
            cautions=cautions,
            evidence=self._evidence(),
            samples=len(self.rows),
            methods_text=self._methods_text(),
            references=(_PDS,),
            title=f"The model of {self.model.target.name} on {self.data.name}",
            brief="" if self.expected_error is None else f"RMSE {number(self.expected_error)}",
            description=moved.description,
            models={"the moved model": moved},
        )

    @property
    def _works(self) -> bool:
        target = self.model.target
        if target.classes:
            share = self._agreeing(self.choice.held_out) / len(self.rows)
            return wilson(share, len(self.rows))[0] > 1 / len(target.classes)
        return bool((self.expected_error or self.added_error) < _USEFUL * target.values.std())

    def _evidence(self) -> Evidence:
        """No better than the old model's own."""
        old = self.model.card.evidence if self.model.card else None
        if not self._works or old == "unclear":
            return "unclear"
        return "doubtful" if old == "doubtful" else "clear"

    @property
    def _doubt(self) -> str:
        """Why the evidence is not clear."""
        target = self.model.target
        if self._works:
            sound = self._evidence() == "clear"
            return "" if sound else "The old model's own validation did not clearly support it."
        if target.classes:
            return "The instruments do not agree clearly more often than by chance."
        guessing = number(float(target.values.std()))
        return f"The error is not far below that of guessing the mean, about {guessing}."

    def _words(self) -> tuple[str, str]:
        count, name = len(self.rows), self.model.target.name
        if self.model.target.classes:
            after, before = map(self._agreeing, (self.choice.held_out, self.uncorrected))
            return f"Same class for {after} of {count} standards", (
                f"Each left out in turn, {after} of the {count} standards get the same {name} on "
                f"the new instrument as on the old one; {before} do with no correction."
            )
        added, expected, old = number(self.added_error), self.expected_error, self.old_error
        verdict = (
            f"Each left out in turn, the {count} standards' {name} differs between the instruments "
            f"by {added} (root mean square), against "
            f"{number(_rms(self.uncorrected - self.on_old))} with no correction."
        )
        if self.reference is not None:
            error = _rms(self.choice.held_out[:, 0] - self.reference)
            verdict += f" Against their reference values, the error is {number(error)}."
        if expected is None or old is None:
            return f"The instruments agree within {added}", verdict
        return f"Expect an RMSE of {number(expected)}; on the old instrument: {number(old)}", (
            f"On the new instrument, expect a typical error (RMSE) of about {number(expected)}. "
            f"{verdict}"
        )

    def _agreement_plot(self) -> Plot:
        target, standards = self.model.target, np.arange(len(self.rows))
        column = self.on_old.argmax(axis=1)
        old, before, after = (
            each[standards, column]
            for each in (self.on_old, self.uncorrected, self.choice.held_out)
        )
        what, ends = (
            "probability" if target.classes else target.name,
            np.array([old.min(), old.max()]),
        )
        layers = (
            Line(ends, ends, "equal", None, dashed=True),
            Points(old, before, "no correction", 1, self.rows),
            Points(old, after, "corrected, left out", 0, self.rows),
        )
        return Plot(
            "The standards on both instruments",
            f"{what} on the old one",
            f"{what} on the new one",
            layers,
            key="agreement",
        )

    def _methods_table(self) -> Table:
        tried = zip(
            METHODS.values(), self.choice.errors.tolist(), self.choice.weights.tolist(), strict=True
        )
        return Table(
            "Corrections tried",
            ("Correction", "Difference left", "Weight"),
            tuple(sorted(tried, key=lambda row: -row[2])),
            "The root mean square difference between the instruments, for standards that were "
            "left out. The model uses the weighted mean of the corrections.",
            key="corrections",
            probabilities=(2,),
        )

    def _difference_plots(self) -> list[View]:
        standards, axes, x = self.standards, self.model.domain.axes, self.model.examples.x
        stages = (
            ("no correction", 1, Curves(x, standards.new - standards.old, axes)),
            ("corrected, left out", 0, Curves(x, self.choice.corrected - standards.old, axes)),
        )
        return [
            Plot(
                view_helpers.in_channel("New instrument minus old", axes, channel),
                axes.x_label,
                axes.y_label,
                tuple(
                    Bundle(curves, channel, name, colour, self.rows)
                    for name, colour, curves in stages
                ),
                "Each line is a standard.",
                key="differences",
            )
            for channel in view_helpers.shown_channels(stages[0][2])
        ]

    def _methods_text(self) -> str:
        return (
            f"The model ({self.model.description}) was transferred with {len(self.rows)} samples "
            "measured on both instruments, after interpolating the new curves onto the model's x "
            "values. Five corrections were fitted: the mean difference with a bias; the same with "
            "a slope; piecewise direct standardisation [1] over three points, smoothed along the "
            "curve and shrunk towards no change; removal of the expected instrument difference "
            "under a Gaussian model of the curves and the differences; and the last two in turn. "
            "They were weighted by the inverse square of their mean squared error in "
            "cross-validation over the standards, judged against the model's outputs on the old "
            "instrument. The error to expect combines that of the old model with the "
            "cross-validated difference between the instruments."
        )


def _rms(errors: Array) -> float:
    return float(np.sqrt((errors**2).mean()))
