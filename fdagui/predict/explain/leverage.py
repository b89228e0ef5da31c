"""Leverage against residual: where a wrong reference value stands out."""

import numpy as np

from fdagui.data import Array, Curves, IrregularCurves
from fdagui.plugin import Data, Layer, Line, Marks, Plot, Points, View, view_helpers
from fdagui.plugin.views import Cell
from fdagui.predict.validated import ValidatedRecipe
from fdagui.predict.validation.score_views import by_curve
from fdagui.recipes.chain import Chain, as_input

_RESIDUAL_LIMIT, _LEVERAGE_LIMIT = 3.0, 3.0
"""In standard deviations; and in multiples of the mean leverage."""
_MOST_COMPONENTS, _EXPLAINED, _MOST_NAMED = 10, 0.99, 12
_SKETCH = 300


def leverage_views(result: ValidatedRecipe, chain: Chain, data: Data) -> list[View]:
    """`data` are the training curves as the main model's predictor gets them."""
    fitted, last = result.on_training, chain.steps[-1]
    if fitted is None or len(fitted.rows) < 6:
        return []
    if isinstance(data, IrregularCurves):
        return []
    latent = last.fit.latent(as_input(last.method, data))
    features = data.as_features() if isinstance(data, Curves) else data
    scores = _principal_scores(features) if latent is None else latent.scores
    own = latent is not None and len(result.final_fit.chains) == 1
    if own and (terms := result.labelled.terms) is not None and chain.effects is not None:
        scores = np.hstack(
            [scores, terms.values[result.labelled.training][:, chain.effects[:, 0] != 0]]
        )
    basis, sizes, _ = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False)
    basis = basis[:, sizes > 1e-10 * sizes.max(initial=0)]
    rows, count = fitted.rows, basis.shape[1] + 1
    leverage = 1 / len(rows) + (basis**2).sum(axis=1)
    residuals = fitted.predicted - fitted.truth.values
    if own and len(rows) > count:
        spread = np.sqrt(residuals @ residuals / (len(rows) - count) * (1 - leverage).clip(1e-9))
        kind, how = "studentised residual", "Leverage is in the model's own components."
    else:
        # A flexible model bends to a wrong value, which shows only while that curve is held out.
        held_out = result.final_fit.held_out
        if held_out is None:
            return []
        tested, first, outputs = by_curve(held_out)
        residuals = outputs[:, 0] - held_out.truth.values[first]
        leverage, rows = leverage[np.searchsorted(rows, tested)], tested
        spread = np.sqrt((residuals**2).mean())
        kind = "held-out residual / RMSECV"
        how = f"Leverage is in the first {count - 1} components of the main model's input."
    limit = _LEVERAGE_LIMIT * count / len(fitted.rows)
    scaled = residuals / np.maximum(spread, 1e-300)
    ids = [result.labelled.data.ids[row] for row in rows]
    far, heavy = np.abs(scaled) > _RESIDUAL_LIMIT, leverage > limit
    odd = np.flatnonzero(far | heavy)
    odd = odd[np.argsort(-np.abs(scaled[odd]), kind="stable")]
    named = set(odd[:_MOST_NAMED].tolist())
    ends = np.array([0, max(leverage.max(), min(limit, 1))])
    layers: tuple[Layer, ...] = (
        *(Line(ends, np.full(2, side * _RESIDUAL_LIMIT), "", None, True) for side in (-1, 1)),
        *([Marks(np.array([limit]), ("3 × mean",))] if limit < 1 else []),
        Points(
            leverage, scaled, rows=rows, texts=tuple(id * (k in named) for k, id in enumerate(ids))
        ),
    )
    caption = (
        "Above or below the lines: check the reference value. Far right: a curve that pulls the "
        f"model towards itself. {how}"
    )
    plot = Plot("Leverage and residuals", "leverage", kind, layers, caption, key="leverage")
    columns: dict[str, list[Cell]] = {
        "id": [ids[k] for k in odd],
        "leverage": leverage[odd].tolist(),
        "predicted − reference": residuals[odd].tolist(),
        kind: scaled[odd].tolist(),
        "check": ["the reference value" if far[k] else "the curve" for k in odd],
    }
    table = view_helpers.table_of(
        "Calibration samples to check", columns, rows[odd], "They were not left out.", "to_check"
    )
    return [plot, table] if len(odd) else [plot]


def _principal_scores(features: Array) -> Array:
    centred = features - features.mean(axis=0)
    if min(centred.shape) > _SKETCH:
        # Two passes through a random sketch find the leading components of a large matrix.
        sketch = centred @ np.random.default_rng(0).standard_normal((centred.shape[1], 40))
        centred = centred @ np.linalg.qr(centred.T @ (centred @ (centred.T @ sketch)))[0]
    basis, sizes, _ = np.linalg.svd(centred, full_matrices=False)
    enough = 1 + int(np.searchsorted(np.cumsum(sizes**2), _EXPLAINED * (sizes**2).sum()))
    return np.asarray((basis * sizes)[:, : min(enough, _MOST_COMPONENTS, len(features) // 5)])
