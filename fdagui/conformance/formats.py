"""Checks on writers."""

import re
from typing import get_args

import numpy as np

from fdagui.conformance.checking import Check, require
from fdagui.plugin import Exhibit, Line, Paragraph, Plot, Table, Writer
from fdagui.plugin.task import Monitor
from fdagui.plugin.writer import Block, Style
from fdagui.report.layout import PagedDocument

_TEXT = "Łódź <b> & =1+1 \\ {x} $y$ | 'cm⁻¹'"
_TABLE = Table(_TEXT, ("id", _TEXT), ((_TEXT, 0.5), ("", None), ("007", float("nan")), ("a", 3)))


@Check
def extension(writer: Writer) -> None:
    """Write `extension = ".abc"`, in lower case, and at least one of `report` and `table`."""
    suffix = getattr(writer, "extension", "")
    require(re.fullmatch(r"\.[^A-Z\s.]+", suffix), f"'{suffix}' is no extension.")
    require(writer.writes("report") or writer.writes("table"), "It writes nothing.")


@Check
def writes(writer: Writer) -> None:
    """Return the file's bytes, for every style of paragraph, any text, and cells that are None,
    NaN or absent."""
    plot = Plot(_TEXT, "x", "y", (Line(np.arange(3.0), np.ones(3)),))
    blocks: list[Block] = [Paragraph(style, _TEXT) for style in get_args(Style)]
    blocks += Exhibit("Figure 1", plot), Exhibit("Table 1", _TABLE)
    contents = [writer.report(PagedDocument(blocks, Monitor()))] if writer.writes("report") else []
    if writer.writes("table"):
        contents += writer.table(_TABLE), writer.table(Table("Empty", ("id",), ()))
    for content in contents:
        require(isinstance(content, bytes), f"It returns {type(content).__name__}, not bytes.")
        require(content, "It returns an empty file.")


WRITER_CHECKS = (extension, writes)
