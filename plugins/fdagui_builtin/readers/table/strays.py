"""A note typed in a far corner of a sheet would make it millions of empty cells."""

import re
import zipfile
import zlib
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import numpy as np

from fdagui.plugin import Note, listing

_EXTENT = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,7})"')
_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>/]*>(?:[^<]|<(?!/?c[ >]))*+</c>')
_DAMAGED = (zipfile.BadZipFile, zlib.error, ValueError, EOFError, OSError, RuntimeError)
"""The reader of workbooks says what is wrong with it."""
_FAR, _FEW = 2000, 20
"""How many empty rows or columns lie before stray cells, and how many such cells there may be."""


def without_strays(path: Path) -> tuple[BinaryIO, list[str]]:
    """The workbook, and a note that names the cells that were taken out of it."""
    with (
        suppress(*_DAMAGED),
        zipfile.ZipFile(path) as book,
    ):
        mended, strays = {}, list[str]()
        for part in book.infolist():
            if part.filename.startswith("xl/worksheets/") and _is_mostly_empty(book, part):
                mended[part.filename] = _mended(book.read(part), strays)
        if strays:
            with zipfile.ZipFile(file := BytesIO(), "w") as copy:
                for name in book.namelist():
                    copy.writestr(name, mended.get(name) or book.read(name))
            file.seek(0)
            return file, [
                Note("stray_cells", f"Left out, being far from all else: cell {listing(strays)}.")
            ]
    return path.open("rb"), []


def _is_mostly_empty(book: zipfile.ZipFile, part: zipfile.ZipInfo) -> bool:
    with book.open(part) as file:
        extent = _EXTENT.search(file.read(4096))
    area = _column(extent[1]) * int(extent[2]) if extent else 0
    return area > 1_000_000 and part.file_size < min(area, 100_000_000)


def _mended(xml: bytes, strays: list[str]) -> bytes:
    cells = list(_CELL.finditer(xml))
    far = np.zeros(len(cells), dtype=bool)
    for places in ([int(cell[2]) for cell in cells], [_column(cell[1]) for cell in cells]):
        last = np.sort(places)[-_FEW - 1 :]
        for gap in np.flatnonzero(np.diff(last) > _FAR)[:1]:
            far |= np.array(places) > last[gap]
    for cell in (cells[at] for at in np.flatnonzero(far)[::-1]):
        strays.insert(0, (cell[1] + cell[2]).decode())
        xml = xml[: cell.start()] + xml[cell.end() :]
    return xml


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1]))
