"""First guesses and remarks about a data set's columns, and filtering by them."""

import operator
import re

import numpy as np

from fdagui.data import Dataset, Indices, InputError, Mask, Target, counted
from fdagui.data.cells import cells_with
from fdagui.data.columns import is_missing, is_numeric, texts
from fdagui.data.edits import included, parse_number
from fdagui.predict.design.candidates import marked_test_sets as marked_test_sets
from fdagui.predict.design.groups import identical
from fdagui.predict.design.measure import design_of

_TARGET_NAMES = ("class", "label", "target", "y", "diagnosis", "response", "type", "group")
_BOOKKEEPING = re.compile(
    r"(split|set|fold|file|folder|name|sample|subject|replicate|batch|date|time|index)[\W_]*(id|no|name)?",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"(.+?)\s*(<=|>=|!=|==|=|<|>)\s*(.*)")
_DIGITS = re.compile(r"\d+")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def likely_target(data: Dataset) -> str:
    """The column that most looks like something to predict; '' if there are no columns."""

    def unlikeliness(name: str) -> tuple[bool, ...]:
        column = data.columns[name]
        levels = len(np.unique(column[~is_missing(column)]))
        return (
            levels < 2 or (not is_numeric(column) and levels > len(column) / 2),
            name.casefold() not in _TARGET_NAMES,
            bool(_BOOKKEEPING.fullmatch(name)),
        )

    return min(data.columns, key=unlikeliness, default="")


def replicate_guess(data: Dataset, target: Target | None) -> str | None:
    """The column that an analysis would group by unasked."""
    try:
        return design_of(data, target).sample_column
    except InputError:
        return None  # Blank curves, which a run will name.


def remarks(data: Dataset, target: Target | None) -> tuple[str, ...]:
    """What a user should know before running anything, and then every repair and edit."""
    rows, notes = included(data), []
    if data.excluded:
        notes.append(f"{counted(len(data.excluded), 'curve is', 'curves are')} excluded.")
    if target and (blank := int(np.count_nonzero(~target.known[rows]))):
        have = counted(blank, "curve has", "curves have")
        notes.append(f"{have} no value of '{target.name}', and will be predicted.")
    if repeats := len(rows) - len(np.unique(identical(data.curves)[rows])):
        notes.append(
            f"{counted(repeats, 'curve repeats', 'curves repeat')} another exactly. "
            "Copies are kept together in validation."
        )
    return *notes, *data.notes


def filtered(data: Dataset, query: str) -> Mask:
    """The rows that meet a condition such as 'fat > 20', or else have the text in any cell."""
    query = query.strip()
    if condition := _CONDITION.fullmatch(query):
        try:
            return _meeting(data, *condition.groups())
        except InputError:
            pass  # It may be part of a name, such as a<b.
    found, folded = np.full(len(data), not query), query.casefold()
    for cells in (data.ids, *map(texts, data.columns.values())) if query else ():
        found |= [folded in cell.casefold() for cell in cells]
    return found


def _meeting(data: Dataset, name: str, sign: str, wanted: str) -> Mask:
    column, number = data.column(name), parse_number(wanted)
    if sign in _COMPARISONS:
        if number is None or not is_numeric(column):
            raise InputError(f"'{sign}' compares numbers.")
        return np.asarray(_COMPARISONS[sign](column, number))
    if is_numeric(column) and number is not None:
        equal = column == number
    else:
        equal = cells_with(texts(column), wanted)
    return np.asarray(~equal if sign == "!=" else equal)


def sorted_rows(data: Dataset, name: str, falling: bool = False) -> Indices:
    """Rows in a column's order, where 's2' comes before 's10'. Missing values come last."""
    column = keys = data.column(name)
    if not is_numeric(column):
        keys = np.array(
            [_DIGITS.sub(lambda run: run[0].zfill(20), cell.casefold()) for cell in column.tolist()]
        )
    ranks = np.unique(keys, return_inverse=True)[1]
    return np.asarray(np.lexsort((-ranks if falling else ranks, is_missing(column))))
