"""A grid of cells, with its numbers in one array and only the necessary text beside them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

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
    places: Indices
    """The ascending flat positions of the cells whose text is kept."""
    codes: Indices
    """For each of `places`, a position in `words`."""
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
        return replace(self, numbers=self.numbers.T, kinds=self.kinds.T, turned=not self.turned)

    def block(self, rows: Indices, columns: Indices) -> Array:
        """Numbers as (rows, columns); a view where that is possible."""
        return self.numbers[_as_slice(rows)][:, _as_slice(columns)]

    def block_kinds(self, rows: Indices, columns: Indices | None = None) -> NDArray[np.uint8]:
        return self.kinds[_as_slice(rows)][
            :, slice(None) if columns is None else _as_slice(columns)
        ]

    def word_codes(self, rows: ArrayLike, columns: ArrayLike) -> Indices:
        """Positions in `words`, or -1 where no text is kept."""
        if self.turned:
            return self.T.word_codes(columns, rows)
        flat = np.asarray(rows, np.int64) * self.numbers.shape[1] + np.asarray(columns, np.int64)
        found = np.searchsorted(self.places, flat)
        return np.where(self.places[found] == flat, self.codes[found], -1)

    def texts(self, rows: int | Indices, columns: int | Indices) -> list[str]:
        """Part of one row or one column, as it was typed."""
        numbers = np.atleast_1d(self.numbers[rows, columns]).tolist()
        codes = np.atleast_1d(self.word_codes(rows, columns)).tolist()
        return [
            self.words[code] if code >= 0 else number_text(number)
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

    def plain_texts(self, rows: Indices, column: int) -> list[str]:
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
        codes, kinds = self.word_codes(rows, column), self.kinds[rows, column]
        numeric, filled = kinds == NUMBER, kinds > EMPTY
        if (codes[numeric] < 0).any():
            codes[numeric] = len(self.words) + ranks(self.numbers[rows[numeric], column])
        # A gap may have no kept text, and so the code -1.
        return ranks(np.where(filled, codes + 2, 0)) - (not filled.all())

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
    unbroken = len(lines) and (np.diff(lines) == 1).all()
    return slice(lines[0], lines[-1] + 1) if unbroken else lines


def number_text(number: float) -> str:
    return "" if number != number else repr(number).removesuffix(".0")


def letters(column: int) -> str:
    """The spreadsheet name of a column that is counted from 0."""
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


class Vocabulary(dict[str, int]):
    """Gives each distinct cell a code, and works out once what it is."""

    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self.words: list[str] = []
        self.kinds: list[int] = []
        self.numbers: list[float] = []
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
        self._blocks: list[tuple[int, Array, Indices | None]] = []
        self._words: list[tuple[Indices, Indices, Indices]] = []

    def add_rows(self, rows: Sequence[Sequence[str | float]]) -> None:
        """Rows of any lengths. Floats are numbers; text is kept, and read as a number if it is."""
        lengths = np.array([len(row) for row in rows])
        self._grow(len(rows), int(lengths.max()), int(lengths.sum()))
        numbers = np.full((len(rows), lengths.max()), np.nan)
        words = []
        for at, row in enumerate(rows):
            numbers[at, : len(row)] = [np.nan if type(cell) is str else cell for cell in row]
            words += [
                (self.height + at, column, self.vocabulary[cell])
                for column, cell in enumerate(row)
                if type(cell) is str and cell
            ]
        word_rows, columns, codes = np.array(words, dtype=np.intp).reshape(-1, 3).T
        self._words.append((word_rows, columns, codes))
        self._add(numbers, lengths)

    def add_block(self, numbers: Array, coded: Iterable[int]) -> None:
        """Full rows, in which the columns `coded` hold the vocabulary's codes."""
        self._grow(len(numbers), numbers.shape[1], numbers.size)
        columns = np.array(sorted(coded), dtype=np.intp)
        rows = np.repeat(np.arange(len(numbers)) + self.height, len(columns))
        codes = numbers[:, columns].astype(np.intp).ravel()
        self._words.append((rows, np.tile(columns, len(numbers)), codes))
        self._add(numbers, None)

    def finish(self, notes: list[str], title: str = "") -> Sheet:
        numbers = np.empty((self.height, self._width))
        kinds = np.zeros(numbers.shape, np.uint8)
        while self._blocks:
            top, block, lengths = self._blocks.pop()
            rows, width = slice(top, top + len(block)), block.shape[1]
            numbers[rows, :width], numbers[rows, width:] = block, np.nan
            kinds[rows, :width] = NUMBER
            kinds[rows, :width][np.isnan(block)] = GAP if lengths is None else EMPTY
            if lengths is not None:
                kinds[rows, :width][np.arange(width) >= lengths[:, None]] = ABSENT
        # The last place is past the end, so that every search lands on one.
        places = np.concatenate([*(r * self._width + c for r, c, _ in self._words), [kinds.size]])
        codes = np.concatenate([*(codes for _, _, codes in self._words), [-1]])
        vocabulary = self.vocabulary
        numbers.ravel()[places[:-1]] = np.array(vocabulary.numbers)[codes[:-1]]
        kinds.ravel()[places[:-1]] = np.array(vocabulary.kinds)[codes[:-1]]
        words, notation = vocabulary.words, vocabulary.notation
        return Sheet(numbers, kinds, places, codes, words, notation, notes, title)

    def _grow(self, height: int, width: int, cells: int) -> None:
        self._width, self._cells = max(self._width, width), self._cells + cells
        area = (self.height + height) * self._width
        if area > max(10_000_000, 20 * self._cells):
            raise InputError("Its rows differ too much in length to be a table.")
        check_size(area)

    def _add(self, numbers: Array, lengths: Indices | None) -> None:
        self._blocks.append((self.height, numbers, lengths))
        self.height += len(numbers)
