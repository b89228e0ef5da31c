"""Amounts as people type them: '12.5 mg', '12,5%' or '<LOD'."""

import re
from typing import NamedTuple

import numpy as np

from fdagui.data.columns import Column
from fdagui.data.record import Array, Mask

_AMOUNT = re.compile(
    r"([-+−]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?)\s*((?:[^\W\d_]|[%‰°])[^\s]*(?:\s\S+)?)?"
)
_BELOW = re.compile(r"[<≤].*|n\.?d\.?|b[dq]l|lo[dq]", re.IGNORECASE)
_ABOVE = re.compile(r"[>≥].*")


class Amounts(NamedTuple):
    values: Array
    """NaN where there is no number."""
    unit: str
    below: Mask
    """Cells that say only that the amount is under a limit."""
    above: Mask
    unread: Mask
    """Cells with any other text, or with another unit than the commonest."""


def read_amounts(column: Column) -> Amounts:
    """`column` holds text."""
    cells, place, counts = np.unique(np.strings.strip(column), False, True, True)
    found = [_AMOUNT.fullmatch(cell) for cell in cells.tolist()]
    uses: dict[str, int] = {}
    for match, count in zip(found, counts.tolist(), strict=True):
        if match and match[2]:
            uses[match[2]] = uses.get(match[2], 0) + count
    unit = max(uses, key=uses.__getitem__, default="")
    values = np.array(
        [_number(m[1]) if m and m[2] in (None, unit) else np.nan for m in found], dtype=np.float64
    )
    below, above = (
        np.array([bool(limit.fullmatch(cell)) for cell in cells.tolist()], dtype=bool)
        for limit in (_BELOW, _ABOVE)
    )
    unread = np.isnan(values) & ~below & ~above & ~np.isin(np.strings.lower(cells), ("", "nan"))
    return Amounts(values[place], unit, below[place], above[place], unread[place])


def _number(text: str) -> float:
    return float(text.replace(",", ".").replace("−", "-"))
