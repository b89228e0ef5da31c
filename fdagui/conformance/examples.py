"""Small made-up data sets, in every form and with every goal that a step may meet."""

from dataclasses import dataclass, replace

import numpy as np

from fdagui.data import Array, Axes, Curves, Goal, Target
from fdagui.plugin.fits import Data
from fdagui.plugin.methods import Form, Predictor, Step, Transformer

TEST_CURVES = 12


@dataclass(frozen=True)
class Example:
    """Training curves followed by test curves. Values lie between 0 and 1, as any step allows."""

    form: Form
    curves: Curves
    labels: Target

    @classmethod
    def of(
        cls, form: Form, classes: int, count: int = 36, points: int = 40, channels: int = 1
    ) -> "Example":
        """Peaks whose heights follow the target, on an uneven grid. No classes means numbers."""
        rng = np.random.default_rng(0)
        total = count + TEST_CURVES
        u = np.linspace(0, 1, points) + np.sin(np.linspace(0, np.pi, points)) / 10
        codes = np.arange(total) % max(classes, 1)
        amounts = codes / (classes - 1) if classes else rng.uniform(size=total)
        heights = 0.03 * rng.normal(size=(total, channels, 4))
        heights[:, :, 1] += 0.3 * amounts[:, None]
        heights[:, :, 2] += 0.3 - 0.2 * amounts[:, None]
        peaks = np.exp(-(((u - np.array([[0.1], [0.35], [0.6], [0.85]])) / 0.1) ** 2))
        values = 0.3 + heights @ peaks + 0.004 * rng.normal(size=(total, channels, points))
        names = tuple("abcdefgh"[:channels]) if channels > 1 else ("",)
        curves = Curves(900 + 200 * u, values, Axes("wavelength", "nm", channels=names))
        if classes:
            return cls(form, curves, Target("class", codes, tuple(f"c{k}" for k in range(classes))))
        return cls(form, curves, Target("amount", 10 + 5 * amounts))

    def __str__(self) -> str:
        form = "irregular curves" if self.form == "irregular" else self.form
        classes = len(self.labels.classes)
        return f"{form}, " + (f"{classes} classes" if classes else "a numeric target")

    def with_values(self, values: Array) -> "Example":
        return replace(self, curves=self.curves.with_values(values))

    @property
    def target(self) -> Target:
        return self.labels[np.arange(len(self.labels) - TEST_CURVES)]

    @property
    def truth(self) -> Target:
        return self.labels[-TEST_CURVES:]

    @property
    def train(self) -> Data:
        """A fresh copy, like `test`, so that a step that alters it spoils no other check."""
        return self._data()[:-TEST_CURVES]

    @property
    def test(self) -> Data:
        return self._data()[-TEST_CURVES:]

    def _data(self) -> Data:
        curves = replace(self.curves, x=self.curves.x.copy(), values=self.curves.values.copy())
        if self.form == "irregular":
            unseen = np.random.default_rng(1).uniform(size=(len(curves), 1, len(curves.x))) < 0.3
            unseen[..., [0, -1]] = False
            return curves.with_values(np.where(unseen, np.nan, curves.values)).as_irregular()
        return curves if self.form == "curves" else curves.as_features()


def examples_for(step: Step) -> list[Example]:
    """One for each form that the step takes and each goal that it can tell apart."""
    goals: tuple[Goal, ...] = ("classification",)
    if isinstance(step, Predictor):
        goals = step.goals
    elif isinstance(step, Transformer) and step.uses_target:
        goals = ("classification", "regression")
    forms = sorted(step.takes, key=lambda form: form != "curves")
    return [Example.of(form, 3 * (goal == "classification")) for form in forms for goal in goals]
