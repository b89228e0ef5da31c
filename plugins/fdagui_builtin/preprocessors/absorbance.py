"""Absorbance: −log₁₀ of the share of light that is transmitted or reflected."""

from dataclasses import replace

import numpy as np

from fdagui.plugin import (
    Array,
    Curves,
    LearnedPreprocessor,
    Target,
    Task,
    TransformerFit,
    Value,
    option,
)

# As a share of a typical curve's highest value. No instrument resolves less.
DARKEST = 1e-6


class Absorbance(LearnedPreprocessor):
    """Turns transmittance or reflectance into absorbance, which grows in step with concentration.

    Values of zero or less have no logarithm, and count as a millionth of the usual highest value.
    """

    id = "absorbance"
    title = "Convert to absorbance"
    uses_target = False

    percent: bool | None = option(
        None, help="Values run to 100 rather than 1; told from their unit or size if left out"
    )

    def fit(self, curves: Curves, target: Target, task: Task, /) -> "AbsorbanceFit":
        highest = curves.values.max(axis=-1)
        usual = np.median(highest, axis=0)
        percent = self.percent
        if percent is None:
            percent = "%" in curves.axes.y_label or bool(usual.max() > 2)
        floors = DARKEST * np.where(usual > 0, usual, 1.0)
        if "absorbance" in curves.axes.y_label.casefold():
            task.note("absorbance: the values were already labelled as absorbance.")
        if (curves.values.min(axis=(0, 2)) < floors).any():
            task.note("absorbance: values at or below zero were taken as almost no light.")
        return AbsorbanceFit(percent, floors)


class AbsorbanceFit(TransformerFit):
    percent: bool
    floors: Array
    """For each channel."""

    def transform(self, curves: Curves, /) -> Curves:
        values = np.maximum(curves.values, self.floors[:, None])
        np.log10(values, out=values)
        np.subtract(2.0 if self.percent else 0.0, values, out=values)
        axes = replace(curves.axes, y_name="absorbance", y_unit="")
        return replace(curves, values=values, axes=axes)

    def settled(self) -> dict[str, Value]:
        return {"percent": self.percent}
