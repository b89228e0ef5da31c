"""From recordings and their marks to a data set of cycles."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from fdagui.data import (
    Array,
    Curves,
    Dataset,
    InputError,
    IrregularCurves,
    Note,
    counted,
    listing,
    unknown,
)
from fdagui.data.columns import texts
from fdagui.data.edits import included, parse_number
from fdagui.data.grid import interpolate
from fdagui.data.tidy import check_size
from fdagui.plugin import Method, option
from fdagui.recipes.text import validated
from fdagui.running.cycles import marks

_SHARE_BEFORE = 0.35
# A peak sooner than this share of a cycle after a higher one is its echo, not a premature beat.
_SOONEST = 0.45
_MOST_SIDE_BY_SIDE = 64
# A cycle this many times the usual length holds a pause or a missed mark.
_TOO_LONG = 1.75
_WORDS = {
    "peaks": "its peaks",
    "troughs": "its troughs",
    "rises": "its rises through a level",
    "falls": "its falls through a level",
    "events": "its events",
}


class Cutting(Method):
    """Cut long recordings into beats or cycles, and write those as a table."""

    id = "cycles"
    kind = "edit"

    at: Literal["peaks", "troughs", "rises", "falls", "events"] = option(
        "peaks",
        help="What marks a cycle: a peak, a crossing of a level, or an event column",
        caption="Cut at",
    )
    signal: str | None = option(
        None, help="The channel, curve or column that holds the marks; the first if left out"
    )
    prominence: float | None = option(
        None,
        gt=0,
        only_if={"at": ("peaks", "troughs")},
        help="How far a peak must stand out; chosen from the data if left out",
    )
    level: float | None = option(
        None, only_if={"at": ("rises", "falls")}, help="The level to cross; halfway if left out"
    )
    spacing: float | None = option(
        None, gt=0, help="The least distance between marks, in x", caption="Least spacing"
    )
    keep: Literal["around", "between"] | None = option(
        None, help="A window around each mark, or all up to the next; around peaks if left out"
    )
    before: float | None = option(
        None, ge=0, help="How much a window holds before its mark; 35% of a cycle if left out"
    )
    after: float | None = option(
        None, gt=0, help="How much it holds after its mark; 65% of a cycle if left out"
    )

    @property
    def windows(self) -> bool:
        sized = self.before is not None or self.after is not None
        return self.keep == "around" if self.keep else sized or self.at in ("peaks", "troughs")


class Marked(NamedTuple):
    recordings: Dataset
    """Without the channel or column of events."""
    channel: int
    """The one to show the marks on."""
    marks: list[Array]
    """For each recording."""


class _Cycle(NamedTuple):
    row: int
    number: int
    start: float
    duration: float
    too_long: bool
    piece: tuple[Array, Array]


def cut_cycles(data: Dataset, **settings: Any) -> Dataset:
    """One curve for each cycle, with its recording's annotations. See `fdagui cycles --help`."""
    cutting = validated(Cutting, {name: v for name, v in settings.items() if v is not None})
    return cycles_of(find_marks(data, cutting), cutting)


def signals(data: Dataset) -> list[str]:
    """What `signal` may name."""
    curves = data.curves
    side_by_side = curves.channels == 1 and 1 < len(data) <= _MOST_SIDE_BY_SIDE
    return [*filter(None, data.ids if side_by_side else curves.axes.channels), *data.columns]


def find_marks(data: Dataset, cutting: Cutting) -> Marked:
    name = cutting.signal
    if cutting.at == "events" and not name and len(signals(data)) == 1:
        [name] = signals(data)
    if name and name not in signals(data):
        raise unknown("channel, curve or column", name, signals(data))
    if cutting.at == "events" and not name:
        raise InputError(f"Name the signal that holds the events: {listing(signals(data))}.")
    if not len(rows := included(data)):
        raise InputError("Every curve is excluded.")
    data = data.take(rows)
    if name in data.columns:
        if cutting.at != "events":
            raise InputError(f"'{name}' is a column, so it can only list the x of events.")
        others = {other: cells for other, cells in data.columns.items() if other != name}
        listed = [_listed(cell, name) for cell in texts(data.columns[name])]
        return Marked(replace(data, columns=others), 0, listed)
    if name and name not in data.curves.axes.channels:
        data = _as_one_recording(data, name)
    channel = data.curves.axes.channels.index(name) if name else 0
    found = [_marks(*data.curves.curve(row), channel, cutting) for row in range(len(data))]
    if cutting.at != "events" or data.curves.channels == 1:
        return Marked(data, channel, found)
    curves, names = data.curves, tuple(each for each in data.curves.axes.channels if each != name)
    values = np.delete(curves.values, channel, axis=-2)
    curves = replace(curves, values=values, axes=replace(curves.axes, channels=names))
    return Marked(replace(data, curves=curves), 0, found)


def _as_one_recording(data: Dataset, name: str) -> Dataset:
    """Columns of one file were read as curves, but one of them marks the cycles of all."""
    if name not in data.ids:
        raise InputError(f"'{name}' is excluded.")
    x = np.unique(data.curves.x)
    check_size(len(data) * len(x))
    values = np.full((1, len(data), len(x)), np.nan)
    for row in range(len(data)):
        own_x, own = data.curves.curve(row)
        values[0, row, np.searchsorted(x, own_x)] = own[0]
    curves = Curves(x, values, replace(data.curves.axes, channels=data.ids))
    return Dataset(curves, (data.name,), notes=data.notes, name=data.name)


def _listed(cell: str, name: str) -> Array:
    numbers = [parse_number(word.strip(",")) for word in cell.replace(";", " ").split()]
    if None in numbers:
        raise InputError(f"'{name}' must list x values, such as '0.5 1.6 2.7', not '{cell}'.")
    return np.unique(np.array(numbers, dtype=float))


def _marks(x: Array, values: Array, channel: int, cutting: Cutting) -> Array:
    y = values[channel]
    seen, sign = ~np.isnan(y), -1 if cutting.at in ("troughs", "falls") else 1
    if cutting.at == "events":
        found = marks.events(x, y)
    elif seen.sum() < 3:
        found = x[:0]
    elif cutting.at in ("peaks", "troughs"):
        found = marks.peaks(x[seen], sign * y[seen], cutting.prominence)
        usual = _SOONEST * float(np.median(np.diff(found))) if len(found) > 2 else 0
        return marks.spaced(found, cutting.spacing or usual, sign * y[x.searchsorted(found)])
    else:
        level = None if cutting.level is None else sign * cutting.level
        found = marks.rises(x[seen], sign * y[seen], level)
    return marks.spaced(found, cutting.spacing) if cutting.spacing else found


def cycles_of(marked: Marked, cutting: Cutting) -> Dataset:
    data, axes = marked.recordings, marked.recordings.curves.axes
    intervals = np.concatenate([np.diff(each) for each in marked.marks])
    total = sum(map(len, marked.marks))
    sized = cutting.windows and cutting.before is not None and cutting.after is not None
    if not len(intervals) and not (sized and total):
        raise InputError(
            f"{counted(total, 'mark was', 'marks were')} found, which makes no whole cycle. Choose "
            "another signal, or another way to mark the cycles."
        )
    usual = float(np.median(intervals)) if len(intervals) else 0.0
    window = _window(data, usual, cutting, total) if cutting.windows else None
    found = [cycle for row in range(len(data)) for cycle in _cycles(marked, row, window)]
    if not found:
        raise InputError("No cycle lies wholly inside its recording. Choose a shorter window.")
    rows, numbers, starts, lengths, odd, pieces = map(list, zip(*found, strict=True))
    curves: Curves | IrregularCurves
    if window is None:
        xs, ys = zip(*pieces, strict=True)
        offsets = np.cumsum([0, *map(len, xs)])
        curves = IrregularCurves(np.concatenate(xs), np.hstack(ys), offsets, axes)
    else:
        curves = Curves(window, np.array([y for _, y in pieces]), axes)
    added = {"recording": np.array(data.ids)[rows]} if len(data) > 1 else {}
    added |= {"start": np.array(starts), "duration": np.array(lengths)}
    taken = set(map(str.casefold, data.columns))
    columns = {name: each[rows] for name, each in data.columns.items()}
    columns |= {f"cycle {name}" if name in taken else name: each for name, each in added.items()}
    ids = tuple(f"{data.ids[row]}_{number}" for row, number in zip(rows, numbers, strict=True))
    cycles = Dataset(
        curves, ids, columns, data.notes, data.name, tuple(np.flatnonzero(odd).tolist())
    )
    return cycles.noting(*_notes(marked, cutting, cycles, total, set(rows)))


def _cycles(marked: Marked, row: int, window: Array | None) -> Iterator[_Cycle]:
    own, (x, values) = marked.marks[row], marked.recordings.curves.curve(row)
    to_next = np.append(np.diff(own), np.nan)[: len(own)].tolist()
    longest = _TOO_LONG * np.median(to_next[:-1]) if len(own) > 1 and window is None else np.inf
    for number, (mark, length) in enumerate(zip(own.tolist(), to_next, strict=True), 1):
        if (piece := _piece(x, values, mark, length, window)) is not None:
            yield _Cycle(row, number, mark, length, bool(length > longest), piece)


def _window(data: Dataset, usual: float, cutting: Cutting, count: int) -> Array:
    """x relative to the mark, at the recordings' own sampling rate."""
    steps = np.diff(data.curves.x)
    step = float(np.median(steps[steps > 0]))
    before = _SHARE_BEFORE * usual if cutting.before is None else cutting.before
    after = (1 - _SHARE_BEFORE) * usual if cutting.after is None else cutting.after
    if before + after > np.ptp(data.curves.span):
        raise InputError("The window is longer than the recordings. Give it in the units of x.")
    first, last = round(before / step), max(round(after / step), 1)
    check_size(count * data.curves.channels * (first + last + 1))
    return np.arange(-first, last + 1) * float(f"{step:.10g}")


def _piece(
    x: Array, values: Array, mark: float, length: float, window: Array | None
) -> tuple[Array, Array] | None:
    """One cycle, with x counted from its mark; None if the recording does not hold all of it."""
    low, high = (mark, mark + length) if window is None else mark + window[[0, -1]]
    slack = 1e-9 * (x[-1] - x[0])
    if not (x[0] - slack <= low and high <= x[-1] + slack):
        return None
    first, stop = np.searchsorted(x, [low + slack, high - slack])
    near = slice(max(first - 1, 0), stop + 1)
    own = np.concatenate([[0], x[first:stop] - mark, [length]]) if window is None else window
    piece = interpolate(x[near], values[:, near], mark + own)
    # Nothing is drawn across a break in the recording.
    broken = np.diff(x[near]).max(initial=0) > max(
        0.2 * (high - low), 3 * np.diff(x[near]).min(initial=np.inf)
    )
    return None if broken or np.isnan(piece).mean(axis=1).max() > 0.2 else (own, piece)


def _notes(
    marked: Marked, cutting: Cutting, cycles: Dataset, total: int, used: set[int]
) -> list[Note]:
    data = marked.recordings
    given = ", ".join(
        f"{name}={value}" for name, value in cutting if value is not None and name != "at"
    )
    kept = "from one mark to the next"
    if cutting.windows:
        kept = f"from {cycles.curves.axes.between(*cycles.curves.span)} around its mark"
    cut = "The recording was" if len(data) == 1 else f"Each of {len(data):,} recordings was"
    text = f"{cut} cut at {_WORDS[cutting.at]}{f' ({given})' * bool(given)}, which gave "
    text += f"{counted(len(cycles), 'cycle')}, each {kept}."
    whole = total - (0 if cutting.windows else sum(len(own) > 0 for own in marked.marks))
    if whole > len(cycles):
        text += f" {counted(whole - len(cycles), 'more was', 'more were')} not recorded in full."
    notes = [Note("cycles", text)]
    if len(used) < len(data):
        names = data.named(row for row in range(len(data)) if row not in used)
        notes.append(Note("no_cycles", f"No whole cycle was found in {names}."))
    if cycles.excluded:
        text = f"Excluded as far longer than the other cycles: {cycles.named(cycles.excluded)}."
        notes.append(Note("long_cycles", text))
    return notes
