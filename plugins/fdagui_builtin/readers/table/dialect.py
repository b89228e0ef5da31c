"""How a text file separates its cells, and parsing its lines accordingly."""

import csv
import re
import struct
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from pydantic_core import from_json

from fdagui.plugin import Array

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
_THOUSANDS = re.compile(r"(?<=\d)[ \xa0\u202f](?=\d{3}\b)")
_DIGITS = re.compile(r"\d")
NUMBER_LIKE = re.compile(r"\s*[-+−]?[\d.,]+(?:[eEdD][-+]?\d+)?\s*")
_SPACED_CELL = re.compile(r'"([^"]*)"|(\S+(?: [(\[][^\s()\[\]]*[)\]])?)')


@dataclass(frozen=True)
class Dialect:
    separator: str
    decimal: str = "."

    def split(self, line: str, width: int = 0) -> list[str]:
        """`width` is that of the table, where it is known."""
        if self.separator == " ":
            cells = [quoted or bare for quoted, bare in _SPACED_CELL.findall(line.lstrip("# "))]
            return _fewer_words(line, cells, width) if 1 < width < len(cells) else cells
        if '"' not in line:
            return line.split(self.separator)
        try:
            return next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        except csv.Error:
            return line.split(self.separator)

    def swapped(self, text: str) -> str:
        """With a decimal comma, points and commas change places, so that numpy can parse it."""
        if self.decimal == ".":
            return text
        return text.replace(",", "\ufffe").replace(".", ",").replace("\ufffe", ".")

    def parse(
        self, lines: list[str], converters: dict[int, Callable[[str], int]] | None = None
    ) -> Array | None:
        """The lines as an array, or None unless they are all alike and all numbers."""
        if not lines[0].strip():
            return None
        if self.decimal != ".":
            lines = [self.swapped(line) for line in lines]
        options: dict[str, Any] = {
            "delimiter": None if self.separator == " " else self.swapped(self.separator),
            "comments": None,
            "quotechar": '"',
            "converters": converters,
        }
        try:
            block: Array = np.loadtxt(lines, ndmin=2, **options)
        except ValueError:
            return None
        return block if len(block) == len(lines) else None

    def parse_wide(
        self, lines: list[str], width: int, before: int, after: int, code: Callable[[str], int]
    ) -> Array | None:
        """The same for long lines with a few cells of text at their ends, which are coded.

        A JSON parser is as exact as numpy's, and four times as fast on numbers of 17 digits.
        """
        if self.separator in (" ", self.decimal):
            return None
        block, layout = np.empty((len(lines), width)), struct.Struct(f"{width}d")
        # JSON would take these for separators, or true and false for numbers.
        foreign = {"t", "f", ",", "."} - {self.separator, self.decimal}
        for row, line in enumerate(lines):
            *first, middle = line.split(self.separator, before)
            middle, *last = middle.rsplit(self.separator, after)
            if any(mark in middle for mark in foreign) or any(
                c.count('"') not in (0, 2) for c in first + last
            ):
                return None
            middle = middle.replace(self.decimal, ".").replace(self.separator, ",")
            try:
                cells = (*map(code, first), *_json_numbers(middle), *map(code, last))
                layout.pack_into(block.data, row * layout.size, *cells)
            except (ValueError, OverflowError, struct.error):
                return None
        return block


def _fewer_words(line: str, cells: list[str], width: int) -> list[str]:
    """More words than the table has columns are headers with spaces in them, or a sentence."""
    if 2 * sum(1 for cell in cells if NUMBER_LIKE.fullmatch(cell)) > len(cells):
        return cells
    if len(apart := re.split(r"\s{2,}", line := line.strip("# "))) == width:
        return apart
    for at in range(len(cells) - 2, 0, -1):
        if len(cells) > width and cells[at][-1:] not in ")]" and cells[at + 1][-1:] in ")]":
            cells[at : at + 2] = [f"{cells[at]} {cells[at + 1]}"]
    return cells if len(cells) == width else [line]


def _json_numbers(text: str) -> list[float]:
    try:
        numbers: list[float] = from_json(f"[{text}]")
    except ValueError:
        gaps = f",{text},".replace(",NA,", ",,").replace(",NA,", ",,").replace("nan", "")
        numbers = from_json(f"[{gaps.replace(',,', ',NaN,').replace(',,', ',NaN,')[1:-1]}]")
    return numbers


def sample_of(lines: list[str]) -> list[str]:
    """Whole cells from the start of some lines, taken from all through the block."""
    filled = list(filter(str.strip, lines))
    chosen = filled[:3] + filled[3 :: len(filled) // 80 + 1]
    return [
        line if len(line) < 900 else re.sub(r"[\d.]*,?[\d.]*$", "", line[:900]) for line in chosen
    ]


def detect_separator(lines: list[str], decimal: str | None) -> str:
    """The most deliberate separator that splits most lines, and splits them into numbers."""
    # In '1 100,5;1 603,7' the spaces are marks for thousands.
    lines = [_THOUSANDS.sub("", line) if ";" in line or "\t" in line else line for line in lines]
    weights = [1 + len(_DIGITS.findall(line)) for line in lines]
    scores = {}
    for separator in SEPARATORS.values():
        rows = [Dialect(separator).split(line) for line in lines]
        split = sum(weight for weight, row in zip(weights, rows, strict=True) if len(row) > 1)
        if split > sum(weights) / 4:
            numbers = filter(
                NUMBER_LIKE.fullmatch, chain.from_iterable(r for r in rows if len(r) > 1)
            )
            scores[separator] = sum(len(cell.strip()) for cell in numbers if cell[-1] != ",")
    # '400,5 1,25' is split by spaces, and a lone '1,25' is not split at all.
    spaced = sum(bool(re.search(r"\d,\d+ +-?\d+(,\d|\s|$)", line)) for line in lines)
    if " " in scores and spaced > len(lines) / 2 and scores[" "] >= scores.get(",", 0):
        scores.pop(",", None)
    halves = [line.partition(",") for line in lines[1:]]
    lone = len({whole for whole, _, _ in halves}) < len(halves) / 2 and all(
        whole.lstrip(" -").isdigit() and fraction.strip().isdigit() for whole, _, fraction in halves
    )
    if (lone or decimal in ("comma", ",")) and all(
        line.count(",") < 2 and '"' not in line for line in lines
    ):
        scores.pop(",", None)
    # Numbers in names, as in 'Sample 12', do not speak for spaces.
    if len(scores) > 1 and any(
        len({len(Dialect(mark).split(line)) for line in lines}) == 1
        for mark in scores
        if mark != " "
    ):
        scores.pop(" ", None)
    best = max(scores.values(), default=0)
    return next((separator for separator, score in scores.items() if score >= best / 2), "\t")
