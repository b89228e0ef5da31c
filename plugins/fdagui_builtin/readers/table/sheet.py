"""A grid of cells, with its numbers in one array and only the necessary text beside them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdagui.plugin import MISSING_NUMBER, Array, Indices, InputError, check_size, unescape_formula
from fdagui_builtin.readers.table.dates import is_date
from fdagui_builtin.readers.table.notation import Notation

# The kinds of cell. ABSENT cells lie beyond the end of a short line; GAP cells say 'no value'.
ABSENT, EMPTY, GAP, NUMBER, DATE, TEXT = range(6)

_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\u200b\ufeff]")
_DECIMAL = re.compile(r"-?\d+(?:\.\d+)?")
_WRAPPED = re.compile(r'=?"([^"]*)"')


@dataclass(frozen=True)
class Sheet:
    numbers: Array
    """NaN where a cell is not a number."""
    kinds: NDArray[np.uint8]
    codes: Indices
    """Where a cell's text is kept, its place in `words`; elsewhere 0."""
    words: list[str]
    notation: Notation
    notes: list[str] = field(default_factory=list)
    title: str = ""
    turned: bool = False

    @cached_property
    def filled(self) -> Indices:
        """The rows that are not blank."""
        return np.flatnonzero(np.einsum("ij->i", self.kinds > EMPTY))

    def above(self, row: int, most: int) -> list[int]:
        """The rows that are not blank, nearest first."""
        return list(self.filled[: self.filled.searchsorted(row)][: -most - 1 : -1].tolist())

    @property
    def T(self) -> "Sheet":
        turned = {name: getattr(self, name).T for name in ("numbers", "kinds", "codes")}
        return replace(self, turned=not self.turned, **turned)

    def block(self, rows: Indices, columns: Indices) -> Array:
        """Numbers as (rows, columns); a view where that is possible."""
        return self.numbers[_as_slice(rows)][:, _as_slice(columns)]

    def block_kinds(self, rows: Indices, columns: Indices | None = None) -> NDArray[np.uint8]:
        return self.kinds[_as_slice(rows)][
            :, slice(None) if columns is None else _as_slice(columns)
        ]

    def texts(self, rows: int | Indices, columns: int | Indices) -> list[str]:
        """Part of one row or one column, as it was typed."""
        numbers = np.atleast_1d(self.numbers[rows, columns]).tolist()
        codes = np.atleast_1d(self.codes[rows, columns]).tolist()
        return [
            self.words[code] if code else number_text(number)
            for code, number in zip(codes, numbers, strict=True)
        ]

    def text(self, row: int, column: int) -> str:
        return self.texts(row, column)[0]

    def row(self, row: int | None) -> list[str]:
        """All the cells of a row; blanks for None."""
        if row is None:
            return [""] * self.kinds.shape[1]
        first, *others = self.texts(row, np.arange(self.kinds.shape[1]))
        return [first.removeprefix("# "), *others]

    def plain_texts(self, rows: int | Indices, column: int | Indices) -> list[str]:
        """A column's cells; if all are numbers, they are written with a point and no grouping."""
        texts, kinds = self.texts(rows, column), self.kinds[rows, column]
        if (kinds > NUMBER).any():
            return texts
        plain = []
        for text, kind, number in zip(
            texts, kinds, self.numbers[rows, column].tolist(), strict=True
        ):
            # Zeros at either end may be all that tells two codes apart.
            typed = text.replace(",", ".")
            same = _DECIMAL.fullmatch(typed) and float(typed) == number
            standard = number_text(number if abs(number) < np.inf else np.nan)
            plain.append(typed if same else standard if kind == NUMBER else text)
        return plain

    def levels(self, rows: Indices, column: int) -> Indices:
        """Equal cells get equal numbers from 0 up, and empty ones -1."""
        along = _as_slice(rows)
        codes, kinds = self.codes[along, column].astype(np.intp), self.kinds[along, column]
        if not codes.all() and ((numeric := kinds == NUMBER) & (codes == 0)).any():
            codes[numeric] = len(self.words) + ranks(self.numbers[along, column][numeric])
        if (filled := kinds > EMPTY).all():
            return ranks(codes)
        return ranks(np.where(filled, codes + 1, 0)) - 1

    def place(self, row: int, column: int) -> str:
        """A cell's position as a spreadsheet shows it."""
        row, column = (column, row) if self.turned else (row, column)
        return f"row {row + 1}, column {column + 1} ({letters(column)})"


def ranks(values: NDArray[Any]) -> Indices:
    """Equal values get equal numbers from 0 up, in ascending order."""
    if (
        values.dtype.kind == "i"
        and len(values)
        and values.min() >= 0
        and values.max() < 8 * len(values)
    ):
        return (np.cumsum(np.bincount(values) > 0) - 1).take(values)
    starts = np.flatnonzero(np.r_[True, values[1:] != values[:-1]][: len(values)])
    distinct = np.unique(values[starts], return_inverse=True)[1]
    return np.repeat(distinct, np.diff(starts, append=len(values)))


def _as_slice(lines: Indices) -> slice | Indices:
    unbroken = len(lines) and lines[-1] - lines[0] == len(lines) - 1
    return slice(lines[0], lines[-1] + 1) if unbroken and (lines[1:] > lines[:-1]).all() else lines


def number_text(number: float) -> str:
    return "" if number != number else repr(number).removesuffix(".0")


def letters(column: int) -> str:
    """The spreadsheet name of a column that is counted from 0."""
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


class Vocabulary(dict[str, int]):
    """Gives each distinct cell a code, and works out once what it is."""

    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self.words, self.kinds, self.numbers = [""], [EMPTY], [np.nan]
        self._clean: dict[str, int] = {}

    def __missing__(self, cell: str) -> int:
        word = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).replace("\xa0", " ").strip()
        word = match[1].strip() if (match := _WRAPPED.fullmatch(word)) else unescape_formula(word)
        if word not in self._clean:
            self._clean[word] = len(self.words)
            number = self.notation.number(word)
            self.words.append(word)
            self.numbers.append(np.nan if number is None else number)
            self.kinds.append(NUMBER if number is not None else _kind(word))
        self[cell] = self._clean[word]
        return self[cell]


def _kind(word: str) -> int:
    if word.lower() in MISSING_NUMBER:
        return GAP if word else EMPTY
    return DATE if is_date(word) else TEXT


class SheetBuilder:
    """Takes a sheet block by block, from the top."""

    def __init__(self, notation: Notation) -> None:
        self.vocabulary = Vocabulary(notation)
        self.height = 0
        self._width = self._cells = 0
        self._blocks: list[tuple[Array, Indices, Indices, Indices | None]] = []

    def add_rows(self, rows: Sequence[Sequence[str | float]]) -> None:
        """Rows of any lengths. Floats are numbers; text is kept, and read as a number if it is."""
        lengths = np.array([len(row) for row in rows])
        self._grow(len(rows), int(lengths.max()), int(lengths.sum()))
        numbers = np.full((len(rows), lengths.max()), np.nan)
        codes = np.zeros(numbers.shape, np.int32)
        for at, row in enumerate(rows):
            numbers[at, : len(row)] = [np.nan if type(cell) is str else cell for cell in row]
            if words := [column for column, cell in enumerate(row) if type(cell) is str and cell]:
                codes[at, words] = [self.vocabulary[str(row[column])] for column in words]
        coded = np.flatnonzero(codes.any(axis=0))
        self._blocks.append((numbers, coded, codes[:, coded], lengths))

    def add_block(self, numbers: Array, coded: Iterable[int], codes: Indices | None = None) -> None:
        """Full rows. The vocabulary's codes for the columns `coded` are in `codes`, or in place."""
        self._grow(len(numbers), numbers.shape[1], numbers.size)
        columns = np.array(sorted(coded), dtype=np.intp)
        codes = numbers[:, columns].astype(np.int32) if codes is None else codes
        self._blocks.append((numbers, columns, codes, None))

    def finish(self, notes: list[str], title: str = "") -> Sheet:
        numbers = np.empty((self.height, self._width))
        kinds, codes = np.zeros(numbers.shape, np.uint8), np.zeros(numbers.shape, np.int32)
        vocabulary, bottom = self.vocabulary, self.height
        word_numbers, word_kinds = (
            np.array(vocabulary.numbers),
            np.array(vocabulary.kinds, np.uint8),
        )
        while self._blocks:
            block, coded, own, lengths = self._blocks.pop()
            rows, width = slice(bottom - len(block), bottom), block.shape[1]
            numbers[rows, :width], numbers[rows, width:], bottom = block, np.nan, rows.start
            kinds[rows, :width] = NUMBER
            kinds[rows, :width][np.isnan(block)] = GAP if lengths is None else EMPTY
            if lengths is not None:
                kinds[rows, :width][np.arange(width) >= lengths[:, None]] = ABSENT
            # Column by column is quicker where they are few.
            for columns, words in (
                zip(coded, own.T, strict=True) if len(coded) < 9 else [(coded, own)]
            ):
                codes[rows, columns] = words
                for cells, meant in ((numbers, word_numbers), (kinds, word_kinds)):
                    cells[rows, columns] = np.where(words, meant.take(words), cells[rows, columns])
        return Sheet(numbers, kinds, codes, vocabulary.words, vocabulary.notation, notes, title)

    def _grow(self, height: int, width: int, cells: int) -> None:
        self._width, self._cells = max(self._width, width), self._cells + cells
        area = (self.height + height) * self._width
        if area > max(10_000_000, 20 * self._cells):
            raise InputError("Its rows differ too much in length to be a table.")
        check_size(area)
        self.height += height
