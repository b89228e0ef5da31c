"""JCAMP-DX files: XYDATA, XYPOINTS and NTUPLES, in any number of blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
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
)
from fdagui_builtin.readers.asdf import decode_table, plain_numbers
from fdagui_builtin.readers.spectra import even_grid, file_bytes, spectra
from fdagui_builtin.readers.text import decoded, lines_of
from fdagui_builtin.readers.units import axes_from

_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*##\s*(?:TITLE|JCAMP.?DX)\s*=", re.IGNORECASE)
_OWN_LABEL = re.compile(
    rb"##\s*(?:JCAMP.?DX|XY ?DATA|XY ?POINTS|NTUPLES|PEAK ?TABLE)", re.IGNORECASE
)
_CONCENTRATION = re.compile(r"\(([^(),]+),\s*([^(),]+?)\s*(?:,([^()]*))?\)")
_LABEL = re.compile(r"^[ \t]*##([^=\n]*)=", re.MULTILINE)
_COMMENT = re.compile(r"\$\$.*")
_VARIABLES = re.compile(r"\((\w+)\+\+\((\w+)\.\.|\((\w)(\w)\.\.")
_TABLES = ("XYDATA", "XYPOINTS", "DATATABLE", "PEAKTABLE")
_MOST_ANNOTATIONS = 100
_LARGEST_RATIO = 2_000
"""Points for each character. Repeat counts could otherwise ask for any amount of memory."""


@dataclass(frozen=True)
class _Table:
    labels: dict[str, str]
    """Those of its block, as they stood where the table began."""
    kind: str
    form: str
    lines: list[str]

    def number(self, label: str, default: float | None = None) -> float:
        text = self.labels.get(label, "").strip()
        if not text and default is not None:
            return default
        try:
            number = float(text.split()[0].replace(",", "."))
        except (ValueError, IndexError):
            number = np.nan
        if not abs(number) < 1e100:
            raise InputError(f"It has no valid ##{label}, which its curve needs.")
        return number

    @property
    def axes(self) -> Axes:
        x, y = (self.labels.get(f"{axis}UNITS", "").strip() for axis in "XY")
        return axes_from(*("" if label.upper().startswith("ARB") else label for label in (x, y)))

    @property
    def annotations(self) -> dict[str, str]:
        """Its ##CONCENTRATIONS, and what its ##PAGE stands for, such as a time."""
        listed = _CONCENTRATION.findall(self.labels.get("CONCENTRATIONS", ""))
        cells = {_with_unit(name, unit): amount for name, amount, unit in listed}
        symbol, _, value = (part.strip() for part in self.labels.get("PAGE", "").partition("="))
        # Page N only counts the real and imaginary parts.
        if value and symbol.upper() != "N":
            name, unit = (_of_variable(self.labels, own, symbol) for own in ("VARNAME", "UNITS"))
            cells[axes_from(_with_unit(name.lower() or symbol, unit)).x_label] = value
        return cells


class JcampReader(Reader):
    """JCAMP-DX spectra, in every compression."""

    id = "jcamp"
    title = "JCAMP-DX"
    citation = (
        "McDonald, R. S. and Wilks, P. A. (1988). JCAMP-DX: a standard form for exchange of "
        "infrared spectra in computer readable form. Applied Spectroscopy 42, 151–162."
    )
    extensions = (".jdx", ".dx", ".jcm", ".jcamp")

    @classmethod
    def claims(cls, path: Path, head: bytes) -> bool:
        # Some instruments borrow its labels for the top of a plain x,y table.
        return super().claims(path, head) or bool(_START.match(head) and _OWN_LABEL.search(head))

    def read(self, path: Path, task: Task, /) -> Dataset:
        found = list(_tables("\n".join(lines_of(decoded(file_bytes(path))))))
        tables = [t for t in found if t.kind != "PEAKTABLE" and "++(I." not in t.form] or found
        if not tables:
            raise InputError("It has no ##XYDATA or other table, so it is not a JCAMP-DX spectrum.")
        units = {table.axes.x_label for table in tables}
        if len(units) > 1:
            raise InputError(f"Its blocks have different x axes: {' and '.join(sorted(units))}.")
        notes = []
        if left_out := len(found) - len(tables):
            notes.append(f"Left out: {counted(left_out, 'table')} of peaks or imaginary values.")
        if len(kinds := {table.axes.y_label for table in tables}) > 1:
            notes.append(f"The blocks hold different quantities: {', '.join(sorted(kinds))}.")
        titles = [" ".join(table.labels.get("TITLE", "").split()) for table in tables]
        ids = titles if len(set(titles)) == len(titles) > 1 and all(titles) else []
        blocks = [_curve(table, task) for table in tables]
        stated = [table.annotations for table in tables]
        columns: dict[str, object] = {} if ids else {"title": titles}
        for name in list(dict.fromkeys(name for own in stated for name in own))[:_MOST_ANNOTATIONS]:
            columns[name] = column_from_text([own.get(name, "") for own in stated])
        return spectra(blocks, tables[0].axes, columns, ids, notes)


def _tables(text: str) -> Iterator[_Table]:
    """Each table, with the labels of its block. A block also has those of the block around it."""
    parts = _LABEL.split(_COMMENT.sub("", text).replace("\x1a", ""))
    blocks: list[dict[str, str]] = [{}]
    closed = True
    for raw, value in zip(parts[1::2], parts[2::2], strict=True):
        label = re.sub(r"[\s/_-]", "", raw).upper()
        if label == "TITLE" and len(blocks) < 10:
            blocks, closed = [*blocks, {}], False
        if label == "END":
            blocks, closed = blocks[:-1] or [{}], True
        elif label in _TABLES and value.partition("\n")[2].strip():
            form, *lines = value.split("\n")
            form, closed = form.replace(" ", "").upper(), False
            labels = {name: own for block in blocks for name, own in block.items()}
            yield _Table(
                _page(labels, form) if label == "DATATABLE" else labels, label, form, lines
            )
        elif label[:1] != "$":
            blocks[-1][label] = value
    if not closed:
        raise InputError("It is cut short: it does not finish with ##END.")


def _with_unit(name: str, unit: str) -> str:
    name, unit = name.strip(" <>"), unit.strip(" <>")
    return f"{name} ({unit})" if unit else name


def _of_variable(labels: dict[str, str], label: str, symbol: str) -> str:
    """One variable's entry in a label of NTUPLES, which lists one for each."""
    symbols, values = (labels.get(name, "").split(",") for name in ("SYMBOL", label))
    entries = dict(zip((own.strip().upper() for own in symbols), values, strict=False))
    return entries.get(symbol.upper(), "").strip()


def _page(labels: dict[str, str], form: str) -> dict[str, str]:
    """The labels that a page of NTUPLES would have as a plain block."""
    of = partial(_of_variable, labels)
    match = _VARIABLES.search(form)
    if not match:
        raise InputError(f"Its table has the form {form[:40]}, which is not a curve.")
    x, y = filter(None, match.groups())
    return labels | {
        "FIRSTX": of("FIRST", x),
        "LASTX": of("LAST", x),
        "NPOINTS": labels.get("NPOINTS") or (of("VARDIM", x) if match[1] else ""),
        "XFACTOR": of("FACTOR", x),
        "YFACTOR": of("FACTOR", y),
        "XUNITS": of("UNITS", x),
        "YUNITS": of("UNITS", y),
    }


def _curve(table: _Table, task: Task) -> tuple[Array, Array]:
    if "++" in table.form:
        points = int(table.number("NPOINTS"))
        check_size(points)
        if not 0 < points <= _LARGEST_RATIO * sum(map(len, table.lines)):
            raise InputError(f"It declares {points:,} points, which its table cannot hold.")
        values = decode_table(table.lines, points, task)
        x = even_grid(table.number("FIRSTX"), table.number("LASTX"), points)
    else:
        numbers = plain_numbers(" ".join(table.lines))
        width = max(2, len(re.findall(r"[A-Z]", table.form.partition("..")[0])))
        if len(numbers) % width:
            raise InputError("It is damaged: an x value in its table has no y value.")
        x, values = numbers[::width] * table.number("XFACTOR", 1), numbers[1::width]
        points = int(table.number("NPOINTS", len(x)))
    if len(values) != points:
        raise InputError(f"It declares {points:,} points, but its table has {len(values):,}.")
    return x, values * table.number("YFACTOR", 1)
