"""Structures that coincide with the classes, about which the curves can say nothing."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from fdagui.data import Indices, Target
from fdagui.data.columns import Column, is_numeric, texts
from fdagui.predict.design.candidates import Candidate, dates_in
from fdagui.predict.design.groups import count, leaders, totals
from fdagui.predict.design.structure import Role, Structure

_SLIPS = 0.05
_LABEL = re.compile(r"[ck]las|label|code|target|categ|diagnos|gro?up|folder", re.IGNORECASE)
_BATCH = re.compile(r"batch|\bday|date|session|plate|operator|instrument", re.IGNORECASE)


def confounded(
    marked: Sequence[Candidate],
    columns: Mapping[str, Column],
    target: Target,
    answers: Mapping[str, bool],
) -> list[Structure]:
    """Columns with one value for each class that seem to be batches, and not its other name."""
    found = []
    for kind, name, groups, *_ in marked:
        answer = answers.get(name)
        mirrors = count(groups) == len(target.classes) and _agree(groups, target)
        if (
            mirrors
            and kind in ("column", "id")
            and _is_batch(name, columns[name], groups, target, kind)
        ):
            role: Role = "denied" if answer is False else "confounded"
            found.append(Structure(kind, name, groups, role, 0.0, bool(answer)))
    return found


def _agree(groups: Indices, target: Target) -> bool:
    """Whether each class has a group of its own, but for a slip or two."""
    table = totals(target.matrix, groups)
    own = table.argmax(axis=0)
    slips = 1 - table.max(axis=0) / target.counts
    return len(set(own.tolist())) == len(own) and bool(slips.max() <= _SLIPS)


def _is_batch(name: str, column: Column, groups: Indices, target: Target, kind: str) -> bool:
    """Dates are; so are values that come in stretches, as batches do. Names break the tie."""
    if dates_in(column) is not None:
        return True
    first = leaders(groups)
    pairs = zip(
        texts(column[first]), (target.classes[k] for k in target.values[first]), strict=True
    )
    spelled_alike = all(
        _spelled_alike(value.casefold(), label.casefold()) for value, label in pairs
    )
    if kind == "id" or spelled_alike:
        return False
    if _BATCH.search(name):
        return True
    # Codes start at 0 or -1; batches are counted from 1.
    if _LABEL.search(name) or (is_numeric(column) and np.nanmin(column) <= 0):
        return False
    in_stretches = int(np.count_nonzero(np.diff(groups))) < count(groups)
    return in_stretches and target.name.casefold() not in re.split(r"[\W_]", name.casefold())


def _spelled_alike(value: str, label: str) -> bool:
    """As 'ctrl' and 'control' are. Numbers are not: day 1 may well hold class 1."""
    letters = value[:1].isalpha() and label[:1].isalpha()
    return letters and (
        value[0] == label[0] or min(value, label, key=len) in max(label, value, key=len)
    )
