"""From scores to probabilities, by one positive factor, so the likeliest class never changes."""

import numpy as np

from fdagui.data import Array, Indices

_FLATTEST, _SHARPEST = 1e-3, 200.0


def softmax(scores: Array, axis: int = -1) -> Array:
    powers: Array = np.exp(scores - scores.max(axis=axis, keepdims=True))
    powers /= powers.sum(axis=axis, keepdims=True)
    return powers


def fit_sharpness(scores: Array, truth: Indices, weights: Array | None = None) -> Array:
    """For each of several models, the factor on its scores that best explains held-out classes.

    `scores` is (models, classes, curves). As in Platt's scaling, the truth is softened by one
    imagined error, so that the factor stays finite when every curve is right. The curves'
    `weights` have a mean of 1.
    """
    curves = scores.shape[2]
    shares = (np.ones(curves) if weights is None else weights) / curves
    centred = scores - scores.mean(axis=1, keepdims=True)
    spread = np.sqrt((centred**2).mean(axis=(1, 2)))
    spread[spread == 0] = 1
    centred /= spread[:, None, None]
    wanted = centred[:, truth, np.arange(curves)] @ shares * curves / (curves + 2)
    # The expected score rises with the factor, ever more slowly: Newton's steps cannot overshoot.
    factor = np.full(len(scores), _FLATTEST)
    for _ in range(30):
        weighted = softmax(centred * factor[:, None, None], axis=1) * centred
        expected = weighted.sum(axis=1)
        slope = ((weighted * centred).sum(axis=1) - expected**2) @ shares
        step = (wanted - expected @ shares) / np.maximum(slope, 1e-12)
        before = factor
        factor = np.clip(factor + step, np.maximum(factor / 2, _FLATTEST), _SHARPEST)
        if (np.abs(factor - before) < 1e-3 * factor).all():
            break
    sharpness: Array = factor / spread
    return sharpness
