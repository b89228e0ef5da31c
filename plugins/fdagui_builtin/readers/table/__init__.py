"""Curves in a table."""

import csv
from pathlib import Path

import numpy as np

from fdagui.plugin import Axes, Dataset, InputError, IrregularCurves, Reader, Task, tidy_curves


def _is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def _column(cells):
    for kind in (int, lambda cell: float(cell or "nan")):
        try:
            return np.array([kind(cell) for cell in cells])
        except ValueError:
            continue
    return np.array(cells)


class TableReader(Reader):
    """Curves in a text table."""

    id = "table"
    title = "Table"
    extensions = (".csv",)

    def read(self, path: Path, task: Task, /) -> Dataset:
        rows = list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))
        if len(rows) < 2 or any(len(row) != len(rows[0]) for row in rows):
            raise InputError("It is not a table of curves.")
        table = dict(zip(rows[0], zip(*rows[1:], strict=True), strict=True))
        ids = table.pop("id", [str(row) for row in range(1, len(rows))])
        if points := [name for name in table if _is_number(name)]:
            values = np.array([_column(table.pop(name)) for name in points], float).T[:, None]
            curves, notes = tidy_curves(np.array(points, float), values, Axes())
            columns = {name: _column(cells) for name, cells in table.items()}
            return Dataset(curves, tuple(ids), columns, tuple(notes))
        names = {name: row for row, name in enumerate(dict.fromkeys(ids))}
        row = np.array([names[name] for name in ids])
        channels, channel = np.unique(table.pop("channel", [""] * len(ids)), return_inverse=True)
        x, point = np.unique(np.array(table.pop("t"), float), return_inverse=True)
        values = np.full((len(names), len(channels), len(x)), np.nan)
        values[row, channel, point] = _column(table.pop("value"))
        curves, notes = tidy_curves(x, values, Axes("t", channels=tuple(channels.tolist())))
        first = np.unique(row, return_index=True)[1]
        columns = {name: _column(cells)[first] for name, cells in table.items()}
        if np.isnan(values).mean() > 0.5:
            sparse: IrregularCurves = curves.as_irregular()
            return Dataset(sparse, tuple(names), columns)
        return Dataset(curves, tuple(names), columns, tuple(notes))
