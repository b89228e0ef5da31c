"""Labels laid out as a plate: letters down the side, and 1, 2, 3… along the top."""

import re
from itertools import takewhile
from string import ascii_uppercase

import numpy as np

from fdagui.plugin import InputError
from fdagui_builtin.readers.table.sheet import EMPTY, TEXT, Sheet

_MOST_ROWS, _MOST_COLUMNS = 16, 24
_FEWEST_ROWS = 2
_PLAIN_TITLE = re.compile(r"|\D+ ?1")
"""Such as Sheet1, in any language."""


def plate_maps(sheet: Sheet) -> dict[str, list[str]]:
    """A table of wells, with a column for each grid in the sheet. Empty if it has none."""
    numbers = sheet.numbers[:, 1:]
    corners = (numbers[:, :-2] == 1) & (numbers[:, 1:-1] == 2) & (numbers[:, 2:] == 3)
    unnamed = "class" if _PLAIN_TITLE.fullmatch(sheet.title) else sheet.title
    grids: dict[str, dict[str, str]] = {}
    for top, side in np.argwhere(corners[:-1]).tolist():
        letters = sheet.texts(np.arange(top + 1, len(numbers))[: 2 * _MOST_ROWS**2], side)
        along = enumerate(numbers[top, side : side + _MOST_COLUMNS], 1)
        width = len(list(takewhile(lambda pair: pair[0] == pair[1], along)))
        columns = np.arange(side + 1, side + 1 + width)
        title = _title(sheet, top, side) or (f"map {len(grids) + 1}" if grids else unnamed)
        height = 0
        for row, letter in enumerate(letters, top + 1):
            if (sheet.kinds[row] <= EMPTY).all():
                continue
            # Several maps may share one row of numbers, each with its title beside its rows.
            if letter.upper() == "A" and side and sheet.kinds[row, side - 1] == TEXT:
                title, height = sheet.texts(row, np.array([side - 1]))[0], 0
            if height == _MOST_ROWS or letter.upper() != ascii_uppercase[height]:
                break
            if not height and title in grids:
                raise InputError(
                    f"It has two plate maps called '{title}'. Give each its own title."
                )
            height += 1
            wells = (f"{letter.upper()}{at}" for at in range(1, width + 1))
            cells = zip(wells, sheet.plain_texts(row, columns), strict=True)
            grids.setdefault(title, {}).update((well, cell) for well, cell in cells if cell)
        if height < _FEWEST_ROWS:
            grids.pop(title, None)
    named = list(dict.fromkeys(well for grid in grids.values() for well in grid))
    table = {title: [grid.get(well, "") for well in named] for title, grid in grids.items() if grid}
    return table and table | {"well": named}


def _title(sheet: Sheet, top: int, side: int) -> str:
    """The text in the grid's corner, or just above it."""
    for row, column in ((top, side), (top - 1, side), (top - 1, side + 1)):
        if row >= 0 and sheet.kinds[row, column] == TEXT:
            text = sheet.texts(row, np.array([column]))[0]
            if len(text) > 1 and text.casefold() not in ("<>", "row", "well"):
                return text
            if row < top:
                break
    return ""
