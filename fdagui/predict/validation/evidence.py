"""Whether held-out predictions show anything."""

import math

import numpy as np

from fdagui.data import Array, Indices, Target
from fdagui.predict.design.groups import by_column, count, crossed, groups_per_class, means
from fdagui.predict.validation.metrics import HeldOut, scores

_FEWEST_LABELLINGS = 20
"""Among fewer, even the best is no rarer than one in twenty."""
_STEPS_AGREE = 1.645
"""In standard errors: the one-sided 95% point."""
_WELL_BELOW = 0.75
_TUNED = 3.0
"""The best of many settings must clear guessing with its variance widened by this."""


def beats_guessing(held_out: HeldOut, tuned: bool = False) -> bool:
    """Whether the 95% interval does. `tuned` is for the predictions that chose the setting."""
    if held_out.overlapping and too_few(held_out.truth, held_out.groups):
        return False
    found, reach = scores(held_out), _TUNED**0.5 if tuned else 1
    if not held_out.truth.classes:
        # The interval of R² is symmetric in the logarithm of 1 − R².
        r2 = found.get("r2")
        left = math.log(max(1 - r2.value, 1e-30)) if r2 else 0
        return bool(r2 and left + reach * (math.log(max(1 - r2.low, 1e-30)) - left) < 0)
    counted = "auc" if held_out.balanced or held_out.positive is not None else "accuracy"
    return any(
        score.value - reach * (score.value - score.low) > score.chance
        for name, score in found.items()
        if name in (counted, "balanced_accuracy")
    )


def shows_within_groups(held_out: HeldOut) -> bool:
    """Where the target varies inside the groups, they are not all the evidence that there is."""
    return _is_ahead(held_out) and holds_within(held_out, held_out.groups)


def _is_ahead(held_out: HeldOut) -> bool:
    """Whether the error is well below that of guessing, however wide its interval."""
    found = scores(held_out)
    if score := found.get("balanced_accuracy"):
        return 1 - score.value < _WELL_BELOW * (1 - score.chance)
    return "r2" in found and 1 - found["r2"].value < _WELL_BELOW


def too_few(target: Target, groups: Indices) -> bool:
    """Whether samples with one target each are so few that chance could label them perfectly."""
    groups = np.unique(groups, return_inverse=True)[1]
    size = count(groups)
    if size > 2 * _FEWEST_LABELLINGS or count(crossed(groups, by_column(target.values))) > size:
        return False
    if not target.classes:
        return math.factorial(size) / 2 < _FEWEST_LABELLINGS
    sizes = [each for each in groups_per_class(target, groups).tolist() if each]
    # Classes of one size can swap names, and the labelling is the same.
    alike = [*sizes, *map(sizes.count, set(sizes))]
    return math.factorial(size) / math.prod(map(math.factorial, alike)) < _FEWEST_LABELLINGS


def holds_within(held_out: HeldOut, batches: Indices) -> bool:
    """Whether predictions follow the target among curves of one batch."""
    batches = np.unique(batches, return_inverse=True)[1]
    truth, said = (
        values - means(values, batches)[batches]
        for values in (held_out.truth.matrix, held_out.outputs)
    )
    spreads = [means((each**2).sum(axis=1, keepdims=True), batches)[:, 0] for each in (truth, said)]
    varied = spreads[0] > 1e-12 * held_out.truth.matrix.var(axis=0).sum()
    # As a correlation in each batch, so that none outvotes the rest.
    scales = np.where(varied & (spreads[1] > 0), np.sqrt(spreads[0] * spreads[1]), np.inf)
    products = (truth * said).sum(axis=1) / scales[batches]
    return bool(products.mean() > held_out.margin(products))


def follows_changes(held_out: HeldOut, places: Indices) -> bool:
    """Whether predictions follow the target from one curve to the next.

    Two things that drift go together over long stretches by chance, but their steps do not.
    """
    ranked = np.unique(places, return_index=True)[1]
    truth, said = held_out.truth.values[ranked], held_out.predicted[ranked]
    slope = np.cov(truth, said)[0, 1] / truth.var(ddof=1)

    def z(products: Array) -> float:
        return float(products.sum() / (np.sqrt((products**2).sum()) or 1))

    # Where the target is sorted, its steps are too small to speak either way.
    steps, followed = np.diff(truth), np.diff(said)
    return z(steps * followed) > _STEPS_AGREE or z(steps * (followed - slope * steps)) > -1
