"""Principal components of some curves, and what can be read from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fdagui.plugin import Array, Dataset, Prepared, Record, Target
from fdagui_builtin.analyses import outliers
from fdagui_builtin.analyses.associations import ROW_ORDER, annotations, explained_by

# A column is said to be followed where it accounts for this share, far beyond chance.
FOLLOWS = 0.2


class Components(Record, saved_as="ExploredComponents"):
    """For the curves that are not excluded."""

    explained: Array
    """Each component's share of the variance."""
    scores: Array
    """(curves, components)"""
    loadings: Array
    """(components, channels, points): how the curves change with each score."""
    distances: outliers.Distances | None


@dataclass(frozen=True)
class Exploration:
    data: Dataset
    prepared: Prepared
    found: Components

    @cached_property
    def columns(self) -> dict[str, Target]:
        return annotations(self.data, self.prepared.rows)

    @cached_property
    def associations(self) -> dict[str, tuple[Array, Array]]:
        order = Target(ROW_ORDER, self.prepared.rows.astype(float))
        columns = {**self.columns, ROW_ORDER: order}
        return {name: explained_by(each, self.found.scores) for name, each in columns.items()}

    def followed(self, component: int) -> list[tuple[str, float]]:
        """The columns that a component follows, strongest first, with the share of each."""
        level = 0.01 / (len(self.associations) * len(self.found.explained))
        found = [
            (name, float(shares[component]))
            for name, (shares, p_values) in self.associations.items()
            if shares[component] >= FOLLOWS and p_values[component] < level
        ]
        found.sort(key=lambda pair: -pair[1])
        # In a file that is sorted by a column, its order says nothing more.
        return [pair for k, pair in enumerate(found) if pair[0] != ROW_ORDER or k == 0]

    @property
    def unusual(self) -> list[int]:
        """Positions among the curves, the most unusual first."""
        if self.found.distances is None:
            return []
        excess = self.found.distances.excess.max(axis=0)
        return [int(k) for k in np.argsort(-excess)[: int((excess > 1).sum())]]
