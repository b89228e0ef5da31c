"""Kriging: the best linear predictor of a whole curve from its own few points.

A curve is the mean, plus modes Φ with uncorrelated scores of variance one, plus noise of variance
σ². Its expected scores are (ΦᵀΦ + σ²I)⁻¹Φᵀ(y − mean), with Φ taken at the curve's own x.
"""

import numpy as np

from fdagui.plugin import (
    AnyCurves,
    Array,
    Curves,
    Form,
    IrregularCurves,
    Record,
    Representation,
    Target,
    Task,
    TransformerFit,
    Value,
    View,
    interpolate,
    option,
)
from fdagui_builtin.numerics.blocks import spread_rows
from fdagui_builtin.numerics.principal import principal_components
from fdagui_builtin.representations import component_plots
from fdagui_builtin.representations.bspline import Splines
from fdagui_builtin.representations.mixed_model import (
    LEAST_NOISE,
    MOST_CURVES,
    is_sparse,
    random_effects,
    sparse_size,
)
from fdagui_builtin.representations.scattered import (
    Observed,
    common_grid,
    observed_channels,
)

MOST_MODES = 12


class Kriging(Representation):
    """Fills in each curve on a common grid, guided by how the training curves behave.

    Where a curve has no points it follows the mean and the usual modes of variation, as far as
    its own points support them. Sparse curves are smoothed; dense ones keep their measured values.
    """

    id = "kriging"
    title = "Kriging"
    citation = (
        "Yao, F., Müller, H.-G. and Wang, J.-L. (2005). Functional data analysis for sparse "
        "longitudinal data. Journal of the American Statistical Association 100, 577–590."
    )
    takes = ("irregular", "curves")
    uses_target = False

    smooth: bool | None = option(
        None, help="Remove noise rather than keep every value; if left out, for sparse curves"
    )

    def gives(self, form: Form) -> Form:
        return "curves"

    def fit(self, curves: AnyCurves, target: Target, task: Task, /) -> "KrigingFit":
        x, breaks = (
            (curves.x, curves.breaks) if isinstance(curves, Curves) else (common_grid(curves), ())
        )
        if isinstance(curves, IrregularCurves) and is_sparse(curves):
            splines = Splines.on(x, sparse_size(curves), 3)
            sample = observed_channels(curves[spread_rows(len(curves), MOST_CURVES)])
            processes = tuple(_from_sparse(seen, splines, x, task) for seen in sample)
            return KrigingFit(x, breaks, processes, self.smooth is not False)
        sample = observed_channels(curves[spread_rows(len(curves), 200)])
        processes = tuple(_from_dense(seen, x, task) for seen in sample)
        return KrigingFit(x, breaks, processes, bool(self.smooth))


class Process(Record):
    """One channel's mean and covariance on the grid."""

    mean: Array
    modes: Array
    """(modes, points): the covariance is modesᵀ modes."""
    noise: float

    def predict(self, grid: Array, seen: Observed, smooth: bool) -> Array:
        """(curves, points)"""
        batches = [self._expected(grid, batch) for batch in seen.batches(len(self.modes))]
        curves = np.concatenate(batches) @ self.modes + self.mean
        if not smooth:
            for curve, (x, y) in zip(curves, seen.curves(), strict=True):
                curve += _bridged(grid, x, y - np.interp(x, grid, curve)) if len(x) else 0
        return curves

    def _expected(self, grid: Array, seen: Observed) -> Array:
        deviations = seen.less(np.interp(seen.x, grid, self.mean))
        grams, moments = deviations.normal_equations(interpolate(grid, self.modes, seen.x).T)
        grams += self.noise * np.eye(len(self.modes))
        scores: Array = np.linalg.solve(grams, moments[..., None])[..., 0]
        return scores


def _bridged(grid: Array, x: Array, residuals: Array) -> Array:
    """What the modes missed, as Brownian motion would fill it in; it fades beyond the ends."""
    reach = 0.05 * (grid[-1] - grid[0])
    return np.interp(grid, np.r_[x[0] - reach, x, x[-1] + reach], np.r_[0, residuals, 0])


def _from_dense(seen: Observed, grid: Array, task: Task) -> Process:
    """Principal components of the filled curves, which in turn fill the gaps."""
    present = [(x, y) for x, y in seen.curves() if len(x)]
    filled = np.array([np.interp(grid, x, y) for x, y in present] or [np.zeros(len(grid))])
    holes = (np.diff(np.r_[0, grid.searchsorted(x), len(grid)]).max() for x, _ in present)
    # Modes are added slowly, or the error of one straight line across a gap would become one.
    for count in (1, 1, 2, 3, 5, 8) if max(holes, default=0) > 2 + len(grid) / 50 else ():
        task.check()
        filled = _principal_process(filled, count).predict(grid, seen, smooth=False)
    return _principal_process(filled, MOST_MODES)


def _principal_process(curves: Array, count: int) -> Process:
    components = principal_components(curves, min(count, min(curves.shape) // 2))
    rest = max(components.total - components.variances.sum(), LEAST_NOISE * components.total)
    modes = components.modes * np.sqrt(components.variances)[:, None]
    return Process(components.mean, modes, float(rest) / curves.shape[1] or 1.0)


def _from_sparse(seen: Observed, splines: Splines, grid: Array, task: Task) -> Process:
    mean, covariance, noise = random_effects(splines, seen, task)
    design = splines.design(grid)
    return Process(design @ mean, (design @ np.linalg.cholesky(covariance)).T, noise)


class KrigingFit(TransformerFit):
    x: Array
    breaks: tuple[int, ...]
    processes: tuple[Process, ...]
    smooth: bool

    def transform(self, curves: AnyCurves, /) -> Curves:
        if isinstance(curves, Curves) and not self.smooth and np.array_equal(curves.x, self.x):
            return curves
        channels = zip(self.processes, observed_channels(curves), strict=True)
        values = [process.predict(self.x, seen, self.smooth) for process, seen in channels]
        return Curves(self.x, np.stack(values, axis=1), curves.axes, self.breaks)

    def settled(self) -> dict[str, Value]:
        return {"smooth": self.smooth}

    def views(self, curves: AnyCurves, target: Target) -> list[View]:
        x = np.linspace(self.x[0], self.x[-1], 100)
        modes = interpolate(self.x, self.processes[0].modes, x)
        return [
            *component_plots.fitted_plots(curves, self.transform, "Filled-in curves"),
            *component_plots.covariance_plots(curves, modes, x),
        ]
