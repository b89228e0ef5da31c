"""A selector with a view of its own."""

import numpy as np

from fdagui.plugin import (
    Array,
    Curves,
    Plot,
    Points,
    Selection,
    Selector,
    Target,
    Task,
    View,
    option,
    tuned,
)


class Spaced(Selector):
    """Picks the points that say most about the target, keeping them apart.

    Each point is scored by the share of its variance that the target explains. The best is taken,
    its neighbours are ruled out, and so on.
    """

    id = "spaced"
    title = "Spaced points"
    # The first k points are the same however many follow, so tuning needs one fit.
    nested = "points"

    points: int = tuned([1, 2, 3, 5], ge=1, help="How many points to keep")
    gap: float = option(5, ge=0, le=100, help="The least distance, as a % of the range of x")

    def fit(self, curves: Curves, target: Target, task: Task, /) -> "SpacedFit":
        relevance = explained_share(curves.flat, target)
        channels, places = np.divmod(np.arange(len(relevance)), len(curves.x))
        x, reach = curves.x[places], self.gap / 100 * np.ptp(curves.x)
        left = relevance.copy()
        chosen: list[int] = []
        while not chosen or (len(chosen) < self.points and left.any()):
            task.check()
            best = int(left.argmax())
            chosen.append(best)
            left[(channels == channels[best]) & (np.abs(x - x[best]) <= reach)] = 0
        return SpacedFit(np.array(chosen), curves.x, relevance, "share of variance explained")


def explained_share(values: Array, target: Target) -> Array:
    """R² of each column on the classes or the number; zero where the column is constant."""
    centred = values - values.mean(axis=0)
    design = target.matrix - target.matrix.mean(axis=0)
    fitted = design @ np.linalg.lstsq(design, centred)[0]
    total = np.where(np.ptp(values, axis=0) > 0, (centred**2).sum(axis=0), np.inf)
    return np.asarray((fitted**2).sum(axis=0) / total)


class SpacedFit(Selection):
    """Any Selection is shown as its relevance curve and as marks on the data. This adds a plot."""

    def views(self, curves: Curves, target: Target) -> list[View]:
        rows = np.arange(len(curves))
        points = Points(rows + 1.0, self.transform(curves)[:, 0], colour=target, rows=rows)
        caption = f"Each curve's value at {curves.axes.at(self.positions[0])}."
        return [Plot("The best point", "training curve", curves.axes.y_label, (points,), caption)]
