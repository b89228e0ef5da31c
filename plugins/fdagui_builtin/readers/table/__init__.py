"""Curves in a table: text or a workbook, in any of the usual layouts.

A file becomes sheets of cells; `detection` lists their layouts; `extraction` follows one.
"""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from fdagui.plugin import (
    Ambiguous,
    Dataset,
    InputError,
    Note,
    Preview,
    Reading,
    Task,
    Unsure,
    Value,
    listing,
)
from fdagui_builtin.readers.table.alike import Form
from fdagui_builtin.readers.table.delimited import read_delimited
from fdagui_builtin.readers.table.detection import Detected, detect
from fdagui_builtin.readers.table.detection.candidate import Candidate
from fdagui_builtin.readers.table.dialect import SEPARATORS, Dialect
from fdagui_builtin.readers.table.extraction import extract
from fdagui_builtin.readers.table.labels import label_table
from fdagui_builtin.readers.table.layout import Long, NoCurves
from fdagui_builtin.readers.table.options import TableOptions
from fdagui_builtin.readers.table.sheet import DATE, NUMBER, Sheet
from fdagui_builtin.readers.table.showing import sentence, shape_of, show_cells
from fdagui_builtin.readers.table.workbook import is_workbook, read_workbook

_NUMBERS = re.compile(rb"^[ \t]*[-+]?[\d.,eE+-]+[ \t,;]+[-+]?\d", re.MULTILINE)
_MOST_READINGS = 8
_IDLE: dict[Value, tuple[str, ...]] = {
    "rows": ("x_column",),
    "columns": ("id_column", "channel_column"),
    "channels": ("id_column", "channel_column"),
    "pairs": ("id_column", "channel_column", "x_column", "value_columns"),
    "plates": ("id_column", "channel_column", "x_column", "value_columns"),
}
"""The parameters that have no bearing on a layout."""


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
    def _forms(self) -> list[Form]:
        """The form of the last plain file. One reader opens all the files of a folder."""
        return []

    @np.errstate(all="ignore")
    def read(self, path: Path, task: Task, /) -> Dataset:
        if self._forms and (data := self._forms[0].read(path)):
            return data
        sheets, dialect, _ = self._sheets(path, task)
        found = detect(sheets, self, task)
        if found.doubt:
            raise Unsure(found.doubt, self._readings(found, task))
        best = found.candidates[0]
        data = replace(extract(best.table.sheet, best.layout, self), reading=_lasting(found, task))
        if others := [sheet.title for sheet in sheets if sheet is not best.table.sheet]:
            title = best.table.sheet.title
            return data.noting(
                Note(
                    "sheet_chosen",
                    f"The curves are from the sheet '{title}'. Not read: {listing(others)}.",
                )
            )
        if (
            dialect
            and not self.encoding
            and (form := Form.of(path, dialect, sheets[0], best.layout, data))
        ):
            self._forms[:] = [form]
        return data

    @np.errstate(all="ignore")
    def readings(self, path: Path, task: Task, /) -> list[Reading]:
        try:
            return self._readings(detect(self._sheets(path, task)[0], self, task), task)
        except Ambiguous as question:
            return self.readings_for(question, path, task)

    @np.errstate(all="ignore")
    def preview(self, path: Path, task: Task, /) -> Preview:
        try:
            sheets, dialect, titles = self._sheets(path, task)
        except InputError:
            return Preview()
        preview = Preview(choices={"sheet": titles})
        best: Candidate | None = None
        try:
            found = detect(sheets, self, task)
            best, preview.guesses = found.candidates[0], dict(found.guesses)
            preview.holds_labels = bool(found.doubt)
        except InputError as error:
            preview.holds_labels = isinstance(error, NoCurves)
        if not any(len(sheet.filled) for sheet in sheets):
            return replace(preview, holds_labels=False)
        sheet = best.table.sheet if best else max(sheets, key=lambda s: (s.kinds == NUMBER).sum())
        preview.shape = shape_of(sheet, task)
        idle = [*_IDLE.get(preview.guesses.get("layout"), ())]
        idle += ["dates"] * (DATE not in sheet.kinds) + ["separator", "encoding"] * (not dialect)
        idle += ["blocks"] * ("blocks" not in preview.guesses)
        preview.choices |= {name: [] for name in idle}
        if dialect:
            preview.guesses["separator"] = {v: k for k, v in SEPARATORS.items()}[dialect.separator]
        preview.guesses["decimal"] = "comma" if sheet.notation.decimal == "," else "point"
        show_cells(preview, sheet, best.layout if best else None)
        return preview

    def label_tables(self, path: Path, task: Task, /) -> list[dict[str, list[str]]]:
        return [label_table(sheet) for sheet in self._sheets(path, task)[0]]

    def _sheets(self, path: Path, task: Task) -> tuple[list[Sheet], Dialect | None, list[str]]:
        """The sheets to read, the dialect of a text file, and the titles in a workbook."""
        with path.open("rb") as file:
            head = file.read(8)
        if is_workbook(head):
            sheets, titles = read_workbook(path, self, task)
            return sheets, None, titles
        sheet, dialect = read_delimited(path, self, task)
        return [sheet], dialect, []

    def _readings(self, found: Detected, task: Task) -> list[Reading]:
        """A fault in the best is the file's fault; any other that has one is no reading."""
        readings: list[Reading] = []
        for candidate in found.candidates[: 2 * _MOST_READINGS]:
            task.check()
            if len(readings) < _MOST_READINGS and all(
                r.options != candidate.options for r in readings
            ):
                with suppress(*[InputError] * bool(readings)):
                    data = extract(candidate.table.sheet, candidate.layout, self)
                    readings.append(Reading.of(data, sentence(candidate, data), candidate.options))
        return readings


def _lasting(found: Detected, task: Task) -> dict[str, Value]:
    """What holds for further files of the kind, however many curves they have."""
    best = found.candidates[0]
    if isinstance(best.layout, Long) and best.layout.headers[best.layout.x]:
        own = ("layout", "id_column", "x_column", "channel_column", "value_columns")
        return {name: found.guesses[name] for name in own}
    return best.options | {"shape": shape_of(best.table.sheet, task)}
