"""Curves in a table: text or a workbook, in any of the usual layouts."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from fdagui.plugin import (
    Ambiguous,
    Dataset,
    Indices,
    InputError,
    Preview,
    Role,
    Task,
    Value,
    listing,
)
from fdagui_builtin.readers.table.alike import TwoColumns
from fdagui_builtin.readers.table.body import Body, NoCurves, find_body
from fdagui_builtin.readers.table.delimited import read_delimited
from fdagui_builtin.readers.table.dialect import SEPARATORS, Dialect
from fdagui_builtin.readers.table.labels import label_table
from fdagui_builtin.readers.table.layout import read_body
from fdagui_builtin.readers.table.options import TableOptions
from fdagui_builtin.readers.table.sheet import DATE, NUMBER, Sheet, letters
from fdagui_builtin.readers.table.workbook import is_workbook, read_workbook

_NUMBERS = re.compile(rb"^[ \t]*[-+]?[\d.,eE+-]+[ \t,;]+[-+]?\d", re.MULTILINE)
_IDLE: dict[Value, tuple[str, ...]] = {
    "rows": ("x_column",),
    "columns": ("id_column", "channel_column"),
    "channels": ("id_column", "channel_column"),
    "pairs": ("id_column", "channel_column", "x_column", "value_columns"),
}
"""The parameters that have no bearing on a layout."""


@dataclass
class _Attempt:
    """How far the reading of a file has got."""

    preview: Preview = field(default_factory=Preview)
    dialect: Dialect | None = None
    sheet: Sheet | None = None
    body: Body | None = None


class TableReader(TableOptions):
    """Curves in a text table or a workbook: in rows, in columns, in x,y pairs, or long."""

    id = "table"
    title = "Table"
    general = True
    extensions = (
        *(".csv", ".tsv", ".txt", ".tab", ".dat", ".asc", ".prn", ".dpt", ".xy"),
        *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    )

    @classmethod
    def claims(cls, path: Path, head: bytes) -> bool:
        return super().claims(path, head) or (b"\0" not in head and len(_NUMBERS.findall(head)) > 2)

    @cached_property
    def _forms(self) -> list[TwoColumns]:
        """The form of the last two-column file. One reader opens all the files of a folder."""
        return []

    def read(self, path: Path, task: Task, /) -> Dataset:
        if self._forms and (data := self._forms[0].read(path)):
            return data
        attempt = _Attempt()
        data = self._read(path, task, attempt)
        if attempt.dialect and attempt.body:
            form = TwoColumns.of(path, attempt.dialect, attempt.body, data)
            self._forms[:] = [form] if form else self._forms
        return data

    def preview(self, path: Path, task: Task, /) -> Preview:
        attempt = _Attempt()
        with suppress(InputError):
            self._read(path, task, attempt)
        preview, sheet = attempt.preview, attempt.sheet
        if attempt.dialect:
            separator = attempt.dialect.separator
            preview.guesses["separator"] = {v: k for k, v in SEPARATORS.items()}[separator]
        preview.choices["separator" if "sheet" in preview.choices else "sheet"] = []
        if attempt.body:
            preview.guesses |= attempt.body.guesses
            preview.choices |= {name: [] for name in _IDLE.get(preview.guesses.get("layout"), ())}
        if sheet and not (sheet.kinds == DATE).any():
            preview.choices["dates"] = []
        if sheet:
            preview.guesses["decimal"] = "comma" if sheet.notation.decimal == "," else "point"
            _show_cells(preview, sheet, attempt.body)
        return preview

    def label_tables(self, path: Path, task: Task, /) -> list[dict[str, list[str]]]:
        return [label_table(sheet) for sheet in self._sheets(path, task, _Attempt()).values()]

    def _sheets(self, path: Path, task: Task, attempt: _Attempt) -> dict[str, Sheet]:
        with path.open("rb") as file:
            head = file.read(8)
        if is_workbook(head):
            sheets, attempt.preview.choices["sheet"] = read_workbook(path, self, task)
            return sheets
        sheet, attempt.dialect = read_delimited(path, self, task)
        return {"": sheet}

    def _read(self, path: Path, task: Task, attempt: _Attempt) -> Dataset:
        sheets = self._sheets(path, task, attempt)
        if not sheets:
            raise NoCurves("It is empty.")
        sizes = {title: np.count_nonzero(sheet.kinds == NUMBER) for title, sheet in sheets.items()}
        titles = [title for title in sheets if sizes[title] >= max(sizes.values()) / 50]
        if len(titles) > 1:
            titles = [title for title in titles if self._may_hold_curves(sheets[title], task)]
        title = titles[0] if titles else max(sheets, key=sizes.__getitem__)
        attempt.sheet = sheets[title]
        if len(titles) > 1:
            raise Ambiguous("Several sheets hold curves.", "sheet", titles)
        if title:
            attempt.preview.guesses["sheet"] = title
        with np.errstate(all="ignore"):
            attempt.body = find_body(sheets[title], self, task)
            data = read_body(attempt.body)
        if len(sheets) > 1:
            others = listing(other for other in sheets if other != title)
            return data.noting(f"The curves are from the sheet '{title}'. Not read: {others}.")
        return data

    def _may_hold_curves(self, sheet: Sheet, task: Task) -> bool:
        try:
            with np.errstate(all="ignore"):
                read_body(find_body(sheet, self, task))
        except InputError as error:
            return not isinstance(error, NoCurves)
        return True


def _show_cells(preview: Preview, sheet: Sheet, body: Body | None) -> None:
    """The top and the bottom rows, and the first and the last columns."""

    def ends(count: int, first: int, last: int) -> Indices:
        return np.union1d(np.arange(min(first, count)), np.arange(max(0, count - last), count))

    top = 60 + (min(body.rows[0], 300) if body else 0)
    rows, columns = ends(sheet.kinds.shape[0], top, 10), ends(sheet.kinds.shape[1], 30, 10)
    roles: list[list[Role]] = [["unused"] * len(columns) for _ in rows]
    for marked_rows, marked_columns, role in body.marks if body else []:
        for row in np.flatnonzero(np.isin(rows, marked_rows)):
            for column in np.flatnonzero(np.isin(columns, marked_columns)):
                roles[row][column] = role
    preview.cells = [
        list(zip(sheet.texts(row, columns), own, strict=True))
        for row, own in zip(rows.tolist(), roles, strict=True)
    ]
    preview.row_names = [str(row + 1) for row in rows.tolist()]
    preview.column_names = [letters(column) for column in columns.tolist()]
