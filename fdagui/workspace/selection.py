"""The selected curves, shared by every view of one data set."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fdagui.data import Indices
from fdagui.workspace.events import Event


class CurveSelection:
    def __init__(self, ids: tuple[str, ...] = ()) -> None:
        self.changed: Event[[]] = Event()
        self.picked: Event[[dict[str, Any]]] = Event()
        """The settings that the user has picked on a plot of the shown result."""
        self.ids = ids
        self.rows: Indices = np.arange(0)

    def choose(self, rows: ArrayLike, extend: bool = False) -> None:
        """`extend` adds the rows, or takes them out if they are all selected already."""
        chosen = np.unique(np.asarray(rows, dtype=np.intp))
        if extend:
            present = np.isin(chosen, self.rows).all()
            chosen = np.setdiff1d(self.rows, chosen) if present else np.union1d(self.rows, chosen)
        chosen = chosen[chosen < len(self.ids)]
        if not np.array_equal(chosen, self.rows):
            self.rows = chosen
            self.changed.emit()

    def reset(self, ids: tuple[str, ...]) -> None:
        """Other curves, none of them selected. Views learn of that by being drawn afresh."""
        self.ids, self.rows = ids, np.arange(0)
