"""Every way in which the annotations could mark replicates, batches or time."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np

from fdagui.data import Array, Dataset, Indices, Target
from fdagui.data.columns import Column, is_missing, is_numeric
from fdagui.predict.design.groups import by_column, count, crossed, leaders, renumbered
from fdagui.predict.design.likeness import trend
from fdagui.predict.design.structure import Kind

_PART = re.compile(r"\d+|[^\W\d_]+")
_MOST_PARTS = 8
_DATE = re.compile(
    r"(?P<year>(?:19|20)\d\d)\D?(?P<month>[01]?\d)\D?(?P<day>[0-3]?\d)(?P<time>\D.*|\d{4,6})?"
    r"|(?P<first>[0-3]?\d)[-./ ](?P<second>[0-3]?\d|[^\W\d]{3,9})[-./ ]+(?P<last>\d\d(?:\d\d)?)"
    r"(?P<clock>\D.*)?"
)
_FEWEST_AMOUNTS = 8
_MOST_ROUNDS = 20
_FEWEST_IN_A_ROUND = 4


class Candidate(NamedTuple):
    kind: Kind
    column: str
    groups: Indices
    explained: Array | None = None
    """What the curves must be alike beyond, besides the target."""
    measured: bool = False
    """Whether its groups may be an accident, as of equal amounts, unless they are much alike."""


class Order(NamedTuple):
    column: str
    """Empty for the order of the rows."""
    places: Array
    """Ascends with time."""


def groupings(
    columns: Mapping[str, Column], target: Target | None, rows: Indices
) -> Iterator[Candidate]:
    """Each grouping once, under its plainest description."""
    seen = set()
    for candidate in chain(_all_groupings(columns, target), _rounds(rows)):
        groups = candidate.groups
        if 1 < count(groups) < len(groups):
            key = leaders(groups)[groups].tobytes()
            if key not in seen:
                seen.add(key)
                yield candidate


def _all_groupings(columns: Mapping[str, Column], target: Target | None) -> Iterator[Candidate]:
    found = {name: by_column(column) for name, column in columns.items()}
    plain = [
        Candidate("column", name, found[name], _amount(column), _is_measured(column))
        for name, column in columns.items()
    ]
    plain += [
        Candidate("id", name, groups)
        for name, column in columns.items()
        if count(found[name]) > min(len(column) / 2, 12)
        for groups in _stems(column)
    ]
    yield from plain
    if target and target.classes:
        for kind, name, groups, _, measured in plain:
            if not measured and count(groups) <= min(len(groups) / 4, 100):
                cells = crossed(groups, target.values)
                levels = np.eye(count(groups))[groups]
                yield Candidate("within" if kind == "column" else kind, name, cells, levels)
    elif target:
        yield Candidate("target", target.name, by_column(target.values), measured=True)


def _rounds(rows: Indices) -> Iterator[Candidate]:
    """Every sample measured once, and then all of them again."""
    size = int(rows[-1]) + 1
    for rounds in range(2, min(_MOST_ROUNDS, size // _FEWEST_IN_A_ROUND) + 1):
        if size % rounds == 0:
            yield Candidate("rounds", "", renumbered(rows % (size // rounds)), measured=True)


def _is_measured(column: Column) -> bool:
    return is_numeric(column) and bool((column[~is_missing(column)] % 1).any())


def _amount(column: Column) -> Array | None:
    """Curves with the same amount of anything are alike, and are no replicates for that."""
    if not is_numeric(column) or len(np.unique(column)) < _FEWEST_AMOUNTS:
        return None
    missing = is_missing(column)
    return None if missing.all() else trend(np.where(missing, np.mean(column[~missing]), column))


def _stems(column: Column) -> Iterator[Indices]:
    """Groups that share the first parts of a name such as 'S12_3', the last parts, or any one."""
    if is_numeric(column):
        # Codes such as 1203, for sample 12 and scan 3, leave most last digits unused.
        for base in (10, 100, 1000) if column.dtype.kind == "i" else ():
            if len(np.unique(column % base)) < min(base, len(column) / 2) and base < np.ptp(column):
                yield by_column(column // base)
        return
    parts = [_PART.findall(cell)[:_MOST_PARTS] for cell in column.tolist()]
    most = max(map(len, parts))
    if most < 2:
        return
    table = np.array([[*each, *["."] * (most - len(each))] for each in parts])
    table[column == ""] = ""
    fields = [groups for groups in map(by_column, table.T) if groups.any()]
    for ordered in (fields, fields[::-1]):
        stem: Indices = np.zeros(len(column), dtype=np.intp)
        for field in ordered[:-1]:
            yield (stem := crossed(stem, field))
    yield from fields


def orders(columns: Mapping[str, Column], size: int) -> Iterator[Order]:
    """The rows, and each column that is a clock: dates and times, or numbers at even steps."""
    yield Order("", np.arange(size, dtype=np.float64))
    for name, column in columns.items():
        places = _clock(column)
        if places is not None and (np.diff(places) < 0).any() and (np.diff(places) > 0).any():
            yield Order(name, places)


def _clock(column: Column) -> Array | None:
    if is_missing(column).any():
        return None
    if (dates := dates_in(column)) is not None:
        return dates
    if not is_numeric(column):
        numbers = [re.findall(r"\d{1,15}", cell) for cell in column.tolist()]
        if not all(numbers):
            return None
        column = np.array([float(each[-1]) for each in numbers])
    steps = np.diff(np.unique(column))
    if len(steps) < len(column) / 2:
        return None
    # Measured amounts bunch in the middle, and so have steps of all sizes.
    usual = np.median(steps)
    even = np.mean(np.abs(steps - usual) <= 0.25 * usual) > 0.7
    return column.astype(np.float64) if even else None


def dates_in(column: Column) -> Array | None:
    """The rank in time of each cell, if all are dates. Day or month may come first."""
    if not len(column) or not _DATE.fullmatch(str(column[0]).strip()):
        return None
    found = [match for cell in column.tolist() if (match := _DATE.fullmatch(str(cell).strip()))]
    if len(found) < len(column):
        return None
    month_first = any(
        (each["second"] or "").isdigit() and int(each["second"]) > 12 for each in found
    )

    def key(date: re.Match[str]) -> str:
        if date["year"]:
            parts = [date["year"], date["month"], date["day"], date["time"]]
        else:
            middle = ["first", "second"] if month_first else ["second", "first"]
            parts = [date[name] for name in ("last", *middle, "clock")]
        return " ".join(part.zfill(6) for part in _PART.findall(" ".join(filter(None, parts))))

    return np.unique([key(date) for date in found], return_inverse=True)[1].astype(np.float64)


def marked_test_sets(data: Dataset) -> list[str]:
    """Conditions such as 'split=test', for the columns that seem to mark a test set."""
    return [
        f"{name}={value}"
        for name, column in data.columns.items()
        if not is_numeric(column) and "=" not in name
        for value in ("test", "Test", "TEST", "validation", "Validation")
        if 0 < np.count_nonzero(column == value) < len(column)
    ]
