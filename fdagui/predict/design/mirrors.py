"""Structures that coincide with the classes, about which the curves can say nothing."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from fdagui.data import Indices, Target
from fdagui.data.columns import Column, texts
from fdagui.predict.design.candidates import Candidate, dates_in
from fdagui.predict.design.groups import count, crossed, leaders
from fdagui.predict.design.structure import Role, Structure

_LABEL = re.compile(r"class|label|code|target|categ|diagnos|folder", re.IGNORECASE)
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
        mirrors = count(crossed(groups, target.values)) == count(groups) == len(target.classes)
        if mirrors and kind != "within" and _is_batch(name, columns[name], groups, target, kind):
            role: Role = "denied" if answer is False else "confounded"
            found.append(Structure(kind, name, groups, role, 0.0, bool(answer)))
    return found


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
    if kind == "id" or spelled_alike or _LABEL.search(name):
        return False
    in_stretches = np.count_nonzero(np.diff(groups)) < count(groups)
    return bool(_BATCH.search(name)) or (in_stretches and target.name.lower() not in name.lower())


def _spelled_alike(value: str, label: str) -> bool:
    """As 'ctrl' and 'control' are. Numbers are not: day 1 may well hold class 1."""
    letters = value[:1].isalpha() and label[:1].isalpha()
    return letters and (
        value[0] == label[0] or min(value, label, key=len) in max(label, value, key=len)
    )
