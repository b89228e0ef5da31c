"""What the results of several analyses say and draw in the same way."""

from collections.abc import Sequence

import numpy as np

from fdagui.plugin import (
    Array,
    Caution,
    Context,
    Curves,
    Indices,
    InputError,
    Note,
    Prepared,
    counted,
)


def enough_curves(context: Context, least: int) -> Indices:
    if len(rows := context.rows) < least:
        raise InputError(
            f"This needs at least {least} curves, not {len(rows)}. A long recording can be cut "
            "into cycles first: Edit ▸ Cut into cycles, or 'fdagui cycles'."
        )
    return rows


def opening(prepared: Prepared, own: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """A methods paragraph's first sentences, and the references, with the analysis's own first."""
    curves, references = prepared.curves, tuple(dict.fromkeys((*own, *prepared.references)))
    channels = f" in {curves.channels} channels" if curves.channels > 1 else ""
    text = (
        f"The analysis used {counted(len(curves), 'curve')} of {counted(len(curves.x), 'point')}"
        f"{channels}, from {curves.axes.between(*curves.span)}"
    )
    if prepared.description:
        cited = ", ".join(str(references.index(each) + 1) for each in prepared.references)
        text += f", after preprocessing by {prepared.prose}" + f" [{cited}]" * bool(cited)
    return text + ".", references


def preparation_cautions(context: Context) -> list[Caution]:
    """What the engine had to decide about trials of unequal length bears on the answer."""
    deciding = ("stretched", "shared_range")
    notes = (note for note in context.notes if isinstance(note, Note))
    return [Caution(code=note.code, text=str(note)) for note in notes if note.code in deciding]


def gapped(curves: Curves, values: Array) -> Array:
    """Values along x, with a NaN wherever a region was cut out, so that no line crosses it."""
    return np.insert(values.astype(float), curves.breaks, np.nan, axis=-1)


def gapped_x(curves: Curves) -> Array:
    breaks = np.array(curves.breaks, dtype=np.intp)
    return np.insert(curves.x, breaks, (curves.x[breaks - 1] + curves.x[breaks]) / 2)


def percent(share: float) -> str:
    """Never 100% or 0% for what is not quite."""
    share = round(share, 10)
    digits = 0 if 0.095 <= share < 0.99 or share in (0, 1) else 1 if 0.001 < share < 0.999 else 2
    return f"{100 * min(share, 0.9999) if share < 1 else 100:.{digits}f}%"


def joined(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))
