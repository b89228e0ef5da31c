"""Knowing the training curves again, without keeping them."""

import hashlib
from collections.abc import Sequence

import numpy as np

from fdagui.data import AnyCurves, Caution, Indices, Mask, counted, within


def fingerprints(curves: AnyCurves, ids: Sequence[str], span: tuple[float, float]) -> Indices:
    """(curves, 2): a hash of each curve's values, and one of its values with its id."""
    inside, digests = within(curves, *span), []
    for row, id in enumerate(ids):
        values = inside.curve(row)[1]
        # To nine digits, since a spreadsheet does not keep the last ones.
        fractions, powers = np.frexp(values[~np.isnan(values)])
        rounded = np.ldexp(np.rint(fractions * 2**30), powers - 30) + 0.0
        digest = hashlib.sha256(rounded.astype("<f8").tobytes())
        digests.append(digest.digest()[:8])
        digest.update(id.encode(errors="replace"))
        digests.append(digest.digest()[:8])
    return np.frombuffer(b"".join(digests), "<i8").reshape(-1, 2)


def recognised(new: Indices, known: Indices) -> tuple[Mask, tuple[Caution, ...]]:
    """Which of the new curves the model learned from, and what to say of them.

    A few copies under other ids are scored, as they are in a fixed test set.
    """
    copied, same = np.isin(new, known).T
    trained_on = copied if 2 * copied.sum() > len(copied) else same
    cautions = []
    if count := int(trained_on.sum()):
        text = f"The model was trained on {count:,} of these curves. They are not scored, as they "
        cautions.append(Caution(code="training_curves", text=f"{text}say nothing about new ones."))
    if count := int((copied & ~trained_on).sum()):
        text = f"{counted(count, 'curve is', 'curves are')} identical to training curves, so any "
        cautions.append(Caution(code="identical_curves", text=f"{text}score may be too good."))
    return trained_on, tuple(cautions)
