"""A model that takes the curves of another instrument."""

from dataclasses import KW_ONLY, replace

import numpy as np

from fdagui.data import AnyCurves, Array, Curves, Record
from fdagui.predict.model.matching import Domain, onto
from fdagui.predict.model.novelty import Novelty
from fdagui.predict.model.recipe_model import RecipeModel
from fdagui.predict.transfer.choosing import Adjustment
from fdagui.predict.transfer.corrections import Correction


class Bridge(Record):
    """From the new instrument's x and units to the old one's."""

    old: Domain
    peak: float

    def across(self, curves: AnyCurves) -> Curves:
        """Where the new instrument stops short, its last value stands in."""
        converted, grid = self.old.converted(curves, self.peak)[0], self.old.grid
        assert grid is not None
        values = onto(converted.x, converted.values, np.clip(grid, *converted.span))
        return Curves(grid, values, self.old.axes)


class MovedNovelty(Novelty):
    """Judges the corrected curves."""

    old: Novelty
    bridge: Bridge
    correction: Correction

    def distances(self, curves: AnyCurves) -> Array:
        moved = self.bridge.across(curves)
        return self.old.distances(moved.with_values(self.correction.apply(moved.values)))


class MovedModel(RecipeModel):
    """The inherited domain, examples and margin are those on the new instrument."""

    _: KW_ONLY
    old: RecipeModel
    bridge: Bridge
    adjustment: Adjustment

    @property
    def description(self) -> str:
        return f"{self.old.description}, moved to another instrument"

    @property
    def keeps_curves(self) -> bool:
        return self.old.keeps_curves

    def outputs(self, curves: AnyCurves, terms: Array | None = None) -> Array:
        moved = self.bridge.across(curves)
        # The slope corrects the instrument, so it must not scale what the covariates add.
        terms = None if terms is None else terms / self.adjustment.slope
        return self.adjustment.outputs(
            lambda values: self.old.outputs(replace(moved, values=values), terms), moved.values
        )
