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
from fdagui_builtin.representations import pictures
from fdagui_builtin.representations.bspline import Splines
from fdagui_builtin.representations.scattered import (
    Observed,
    common_grid,
    observed_channels,
    typical_points,
)
from fdagui_builtin.representations.smoothing import pooled_mean

DENSE_POINTS = 20
MOST_MODES = 12
EM_STEPS = 40
# The starting covariance counts as this many curves, which steadies it where points are few.
PRIOR_CURVES = 3
LEAST_NOISE = 1e-8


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
        None, help="Remove noise, or pass through every point; if left out, only sparse curves are"
    )

    def gives(self, form: Form) -> Form:
        return "curves"

    def fit(self, curves: AnyCurves, target: Target, task: Task, /) -> "KrigingFit":
        if isinstance(curves, Curves):
            x, breaks, sparse = curves.x, curves.breaks, False
        else:
            x, breaks = common_grid(curves), ()
            sparse = typical_points(curves) < min(DENSE_POINTS, 0.7 * len(x))
        sample = curves[spread_rows(len(curves), 2000 if sparse else 200)]
        estimate = _from_sparse if sparse else _from_dense
        processes = tuple(estimate(seen, x, task) for seen in observed_channels(sample))
        return KrigingFit(x, breaks, processes, sparse if self.smooth is None else self.smooth)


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
        grams, moments = deviations.normal_equations(lambda x: interpolate(grid, self.modes, x).T)
        grams += self.noise * np.eye(len(self.modes))
        scores: Array = np.linalg.solve(grams, moments[..., None])[..., 0]
        return scores


def _bridged(grid: Array, x: Array, residuals: Array) -> Array:
    """What the modes missed, as Brownian motion would fill it in; it fades beyond the ends."""
    reach = 0.05 * (grid[-1] - grid[0])
    return np.interp(grid, np.r_[x[0] - reach, x, x[-1] + reach], np.r_[0, residuals, 0])


def _from_dense(seen: Observed, grid: Array, task: Task) -> Process:
    """Principal components of the filled curves, which then fill the gaps better."""
    lines = [np.interp(grid, x, y) for x, y in seen.curves() if len(x)]
    filled = np.array(lines or [np.zeros(len(grid))])
    process = _principal_process(filled)
    for _ in range(0 if len(seen.x) == filled.size else 2):
        task.check()
        process = _principal_process(process.predict(grid, seen, smooth=False))
    return process


def _principal_process(curves: Array) -> Process:
    components = principal_components(curves, min(MOST_MODES, min(curves.shape) // 2))
    rest = max(components.total - components.variances.sum(), LEAST_NOISE * components.total)
    modes = components.modes * np.sqrt(components.variances)[:, None]
    return Process(components.mean, modes, float(rest) / curves.shape[1] or 1.0)


def _from_sparse(seen: Observed, grid: Array, task: Task) -> Process:
    """Random spline coefficients with a free covariance, by expectation–maximisation."""
    size = int(np.clip(np.median(np.diff(seen.offsets)) + 3, 6, MOST_MODES))
    splines = Splines.on(grid, min(size, len(grid)), 3)
    on_grid, mean = splines.dense_design(grid), pooled_mean(splines, seen)
    deviations = seen.less(splines.design(seen.x) @ mean)
    total = float(deviations.y @ deviations.y)
    if total <= 1e-26 * (seen.y @ seen.y):
        return Process(on_grid @ mean, np.zeros((1, len(grid))), 1.0)
    grams, moments = deviations.normal_equations(splines.dense_design)
    variance, index = total / len(seen.y), np.linspace(0, 1, splines.size)
    prior = variance * (0.2 + 0.8 * np.exp(-2 * np.abs(index - index[:, None]) ** 1.8))
    shift, covariance, noise = np.zeros(splines.size), prior, variance / 10
    for _ in range(EM_STEPS):
        task.check()
        doubt = np.linalg.inv(grams / noise + np.linalg.inv(covariance))
        departures = (doubt @ (moments - grams @ shift)[..., None])[..., 0] / noise
        fitted = shift + departures
        misfit = total + np.vdot(fitted, (grams @ fitted[..., None])[..., 0] - 2 * moments)
        noise = max((misfit + np.vdot(grams, doubt)) / len(seen.y), LEAST_NOISE * variance)
        scatter = departures.T @ departures + doubt.sum(axis=0) + PRIOR_CURVES * prior
        shift, covariance = fitted.mean(axis=0), scatter / (len(seen) + PRIOR_CURVES)
    modes = (on_grid @ np.linalg.cholesky(covariance)).T
    return Process(on_grid @ (mean + shift), modes, float(noise))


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
            *pictures.fitted_plots(curves, self.transform, "Filled-in curves"),
            *pictures.covariance_plots(curves, modes, x),
        ]
