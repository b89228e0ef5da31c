"""An analysis with its own plot."""

import numpy as np

from fdagui.plugin import Analysis, Context, Dataset, Line, Marks, Plot, Result, fields, option
from fdagui_example.spaced import explained_share


class WhereApart(Analysis):
    """Finds the point of the curves that says most about a column, and tests it."""

    id = "where_apart"
    title = "Where are they furthest apart?"

    by: str = fields.column(help="The classes or numbers to tell apart")
    steps: str = fields.steps()
    permutations: int = option(199, ge=19, le=100_000, help="Shuffles for the test", place="more")
    group: str | None = option(None, help="The column that marks replicates", place="shared")

    def run(self, data: Dataset, context: Context, /) -> Result:
        rows, target = context.target(self.by)
        curves = context.prepare(self.steps, rows).curves
        shares = explained_share(curves.flat, target)
        # The engine shuffles whole samples, so that replicates do not count as evidence.
        samples = context.samples(rows, target, self.group)
        shuffles = context.shuffles(samples, target, self.permutations)
        lucky = sum(explained_share(curves.flat, each).max() >= shares.max() for each in shuffles)
        p_value = (1 + int(lucky)) / (1 + self.permutations)
        axes, x = curves.axes, float(curves.x[shares.argmax() % len(curves.x)])
        lines = [
            Line(curves.x, y, axes.channels[k], k)
            for k, y in enumerate(shares.reshape(curves.channels, -1))
        ]
        plot = Plot("Share explained", axes.x_label, "R²", (*lines, Marks(np.array([x]))))
        clear = p_value <= 0.05
        return Result(
            data,
            headline=f"Furthest apart at {axes.at(x)}" if clear else "No clear difference",
            verdict=f"At {axes.at(x)}, {self.by} explains {shares.max():.0%} of the variation "
            f"(p = {p_value:.2g}, allowing for the choice of point).",
            views=[plot],
            summary={"x": x, "share": float(shares.max()), "p_value": p_value},
            evidence="clear" if clear else "unclear",
            samples=int(samples.max()) + 1,
            methods_text=f"The largest R² was tested by {self.permutations} permutations.",
        )
