"""The design of a data set, from its curves, its annotations and what the user has said."""

import numpy as np

from fdagui.data import Dataset, Mask, Target
from fdagui.data.columns import Column, is_numeric
from fdagui.predict.design import candidates, mirrors
from fdagui.predict.design.candidates import marked_test_sets
from fdagui.predict.design.groups import (
    by_column,
    identical,
    renumbered,
)
from fdagui.predict.design.search import Search
from fdagui.predict.design.sketch import sketch
from fdagui.predict.design.structure import Design
from fdagui.recipes.defaults import usable_curves

NO_GROUPS = "none"


def design_of(
    data: Dataset,
    target: Target | None = None,
    group: str | None = None,
    among: Mask | None = None,
    ignored: str = "",
) -> Design:
    """The design of the curves that have a target, whether or not they are excluded.

    `target` has a value for every row. `group` is a same-sample column, on top of `data.answers`;
    'none' keeps only identical curves together. The column `ignored` is no candidate.
    """
    chosen = np.ones(len(data), dtype=bool) if among is None else among.copy()
    chosen[[row for row in data.excluded if is_blank(data, row)]] = False
    rows = np.flatnonzero(chosen & target.known if target else chosen)
    target = _of_present_classes(target[rows]) if target and len(rows) else None
    search = group is None or group.casefold() != NO_GROUPS or group in data.columns
    answers = dict(data.answers) if search else {}
    if search and group is not None:
        answers["id" if group.casefold() == "id" else data.column_name(group)] = True
    curves = usable_curves(data, rows)
    copies = identical(curves)
    tests = (condition.partition("=")[0] for condition in marked_test_sets(data))
    skipped = {name.casefold() for name in (ignored, *tests, target.name if target else "")}
    columns = {
        name: column[rows]
        for name, column in {**data.columns, "id": _ids(data)}.items()
        if (answers.get(name) and (name == group or name != (target and target.name)))
        or name.casefold() not in skipped
    }
    if not search or len(rows) < 2:
        return Design(rows, copies, copies, copies)
    found = Search(sketch(curves), target, answers, copies)
    marked = list(candidates.groupings(columns, target, rows))
    if target and target.classes:
        found.structures += mirrors.confounded(marked, columns, target, data.answers)
    for name in filter(answers.get, columns):
        found.take_stated(name, by_column(columns[name]), marked, insist=name not in data.answers)
    found.search(marked, list(candidates.orders(columns, len(rows))))
    return Design(
        rows, copies, found.samples, found.groups, tuple(found.structures), found.tight_classes
    )


def is_blank(data: Dataset, row: int) -> bool:
    return bool(np.isnan(data.curves.curve(row)[1]).all(axis=1).any())


def _of_present_classes(target: Target) -> Target:
    if not target.classes:
        return target
    classes = tuple(target.classes[k] for k in np.flatnonzero(target.counts))
    return Target(target.name, renumbered(target.values), classes)


def _ids(data: Dataset) -> Column:
    ids = data.column("id")
    plain = not is_numeric(ids) and all(
        0 < len(each) < 16 and each.isdecimal() for each in data.ids
    )
    return np.array(list(map(int, data.ids))) if plain else ids
