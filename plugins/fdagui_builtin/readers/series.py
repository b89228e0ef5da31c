"""The text formats of time-series archives: sktime's and aeon's .ts, and Weka's ARFF."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import numpy as np

from fdagui.plugin import (
    Array,
    Axes,
    Dataset,
    InputError,
    Reader,
    Task,
    check_size,
    column_from_text,
    counted,
    gather_grid,
    gather_points,
)
from fdagui_builtin.readers.spectra import file_bytes, parsing
from fdagui_builtin.readers.table.x_values import POSITION_NOTE
from fdagui_builtin.readers.text import decoded, lines_of
from fdagui_builtin.readers.variables import padded, x_in_names

_DIMENSION_END = re.compile(r"(?<=\))\s*:")
_PAIR = re.compile(r"\(([^(),]*),([^(),]*)\)")
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|,)\s*+({_QUOTED}|[^,]*+)")
_STEM = re.compile(r"[-+\d.]+")


def _sections(path: Path, what: str) -> tuple[list[str], list[tuple[int, str]]]:
    """The lines above @data, and those below it with their numbers."""
    lines = enumerate(map(str.strip, lines_of(decoded(file_bytes(path)))), 1)
    kept = [(number, line) for number, line in lines if line and line[0] not in "#%"]
    start = next((at for at, (_, line) in enumerate(kept) if line[:5].lower() == "@data"), None)
    if start is None:
        raise InputError(f"It has no @data line, so it is not {what}.")
    if not kept[start + 1 :]:
        raise InputError("It holds no curves.")
    return [line for _, line in kept[:start]], kept[start + 1 :]


def _numbers(cells: list[str], line: int) -> Array:
    try:
        return np.array(["nan" if c.strip() in ("?", "") else c for c in cells], dtype=np.float64)
    except ValueError as error:
        raise InputError(f"Line {line:,} has a value that is not a number: {error}.") from None


def _channel_names(counts: list[int], lines: list[tuple[int, str]]) -> tuple[str, ...]:
    for count, (line, _) in zip(counts, lines, strict=True):
        if count != counts[0] or not count:
            raise InputError(
                f"Line {line:,} has {counted(count, 'channel')}, but the first has {counts[0]}."
            )
    return tuple(f"channel {at + 1}" for at in range(counts[0])) if counts[0] > 1 else ("",)


def _dataset(
    cases: list[list[Array]],
    lines: list[tuple[int, str]],
    columns: dict[str, list[str]],
    x: Array | None = None,
) -> Dataset:
    """From each case's channels, which may differ in length."""
    channels = _channel_names([len(case) for case in cases], lines)
    values = padded([own for case in cases for own in case]).reshape(len(cases), len(channels), -1)
    axes = Axes("position" if x is None else "x", channels=channels)
    grid = np.arange(1.0, values.shape[-1] + 1) if x is None else x
    curves, notes = gather_grid(grid, values, axes)
    ids = tuple(str(row + 1) for row in range(len(cases)))
    annotations = {name: column_from_text(cells) for name, cells in columns.items()}
    return Dataset(curves, ids, annotations, (*[POSITION_NOTE] * (x is None), *notes))


class TsReader(Reader):
    """Time series as sktime and aeon keep them, with their classes or targets."""

    id = "ts"
    title = "sktime TS"
    extensions = (".ts",)

    def read(self, path: Path, task: Task, /) -> Dataset:
        header, lines = _sections(path, "a time series file of sktime or aeon")
        true = {line.lower().split()[0] for line in header if line.lower().split()[1:2] == ["true"]}
        label = "class" if "@classlabel" in true else "target" if "@targetlabel" in true else ""
        texts = [line for _, line in lines]
        columns = {}
        if label:
            if bare := [number for number, line in lines if ":" not in line]:
                raise InputError(f"Line {bare[0]:,} does not end with a colon and its {label}.")
            columns[label] = [text.rpartition(":")[2].strip() for text in texts]
            texts = [text.rpartition(":")[0] for text in texts]
        if "@timestamps" in true:
            return _timed(texts, lines, columns)
        cases = []
        for text, (number, _) in zip(texts, lines, strict=True):
            task.check()
            cases.append([_numbers(own.split(","), number) for own in text.split(":")])
        return _dataset(cases, lines, columns)


def _timed(
    texts: list[str], lines: list[tuple[int, str]], columns: dict[str, list[str]]
) -> Dataset:
    """Series of (time, value) pairs. Dates become seconds since each case's first."""
    cases = [[_PAIR.findall(own) for own in _DIMENSION_END.split(text)] for text in texts]
    channels = _channel_names([len(case) for case in cases], lines)
    points = [
        (row, channel, time.strip(), value)
        for row, case in enumerate(cases)
        for channel, pairs in enumerate(case)
        for time, value in pairs
    ]
    if empty := [line for case, (line, _) in zip(cases, lines, strict=True) if not any(case)]:
        raise InputError(f"Line {empty[0]:,} has no (time, value) pairs.")
    check_size(len(points) * len(channels))
    rows, layers, times, cells = (list(own) for own in zip(*points, strict=True))
    curve, values = np.array(rows), np.full((len(channels), len(points)), np.nan)
    dated = bool(re.match(r"\d{4}-", times[0]))
    with parsing("a time series file with ISO dates or numbers as its times"):
        values[layers, np.arange(len(points))] = [c.replace("?", "nan") for c in cells]
        if dated:
            moments = [datetime.fromisoformat(time) for time in times]
            x = np.array([(moment - moments[0]).total_seconds() for moment in moments])
            x -= np.minimum.reduceat(x, np.unique(curve, return_index=True)[1])[curve]
        else:
            x = np.array(times, dtype=np.float64)
    curves, notes = gather_points(curve, x, values, Axes("time", "s" * dated, channels=channels))
    annotations = {name: column_from_text(own) for name, own in columns.items()}
    return Dataset(curves, tuple(str(n + 1) for n in range(len(cases))), annotations, tuple(notes))


@dataclass
class _Attribute:
    name: str
    kind: str
    inner: list[str] = field(default_factory=list)
    """A relational attribute's own attributes."""


class ArffReader(Reader):
    """Weka's ARFF: a curve in each row, or its channels in a relational attribute."""

    id = "arff"
    title = "ARFF"
    extensions = (".arff",)

    def read(self, path: Path, task: Task, /) -> Dataset:
        header, lines = _sections(path, "an ARFF file")
        attributes = list(_attributes(header))
        check_size(len(attributes) * len(lines))
        bags = [at for at, own in enumerate(attributes) if own.kind == "relational"]
        used = bags[:1] or _curve_attributes(attributes)
        rest = sorted(set(range(len(attributes))) - set(used))
        cases, columns = [], {attributes[at].name: list[str]() for at in rest}
        if len(columns) < len(rest):
            raise InputError("Two of its attributes have the same name.")
        for number, line in lines:
            task.check()
            cells = _cells(line, attributes, number)
            if bags:
                case = [_numbers(own.split(","), number) for own in cells[bags[0]].split("\\n")]
            else:
                case = [_numbers([cells[at] for at in used], number)]
            cases.append(case)
            for at in rest:
                columns[attributes[at].name].append(cells[at])
        names = attributes[bags[0]].inner if bags else [attributes[at].name for at in used]
        fits = max(len(own) for case in cases for own in case) == len(names)
        return _dataset(cases, lines, columns, x_in_names(names) if fits else None)


def _unquoted(cell: str) -> str:
    return re.sub(r"\\(['\"%])", r"\1", cell[1:-1]) if cell[:1] in ("'", '"') else cell.strip()


def _attributes(header: list[str]) -> Iterator[_Attribute]:
    bag = None
    for line in header:
        if line.lower().startswith("@end"):
            bag = None
        elif (match := _ATTRIBUTE.match(line)) and bag:
            bag.inner.append(_unquoted(match[1]))
        elif match:
            kind = match[2] if match[2][0] == "{" else match[2].lower().split()[0]
            attribute = _Attribute(_unquoted(match[1]), kind)
            bag = attribute if kind == "relational" else None
            yield attribute


def _curve_attributes(attributes: list[_Attribute]) -> list[int]:
    """The largest family of numeric attributes whose names differ only in a number."""
    families: dict[str, list[int]] = {}
    for at, attribute in enumerate(attributes):
        if attribute.kind in ("numeric", "real", "integer"):
            families.setdefault(_STEM.sub("#", attribute.name), []).append(at)
    numeric = sorted(at for family in families.values() for at in family)
    largest = max(families.values(), key=len, default=[])
    # Weka takes the last attribute for the target.
    used = (
        largest if 2 * len(largest) > len(numeric) else sorted({*numeric} - {len(attributes) - 1})
    )
    if len(used) < 2:
        raise InputError("It has too few numeric attributes to make curves.")
    return used


def _cells(line: str, attributes: list[_Attribute], number: int) -> list[str]:
    if line[0] == "{":
        # A sparse row lists what is not zero, or not a nominal attribute's first value.
        cells = [
            _unquoted(_CELL.findall(own.kind.strip("{}"))[0]) if own.kind[0] == "{" else "0"
            for own in attributes
        ]
        with parsing("an ARFF file"):
            for at, cell in re.findall(rf"(?:^{{|,)\s*+(\d+)\s+({_QUOTED}|[^,}}]*)", line):
                cells[int(at)] = _unquoted(cell)
        return cells
    quoted = "'" in line or '"' in line
    cells = [_unquoted(cell) for cell in (_CELL.findall(line) if quoted else line.split(","))]
    if len(cells) != len(attributes):
        raise InputError(
            f"Line {number:,} has {counted(len(cells), 'value')}, "
            f"but the file declares {counted(len(attributes), 'attribute')}."
        )
    return cells
