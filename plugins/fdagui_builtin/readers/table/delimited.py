"""Text files as sheets. Regular stretches go through numpy's parser, and the rest cell by cell."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from statistics import median_low

import numpy as np

from fdagui.plugin import Array, InputError, Task, check_size, is_code
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.notation import Notation, detect_notation
from fdagui_builtin.readers.table.options import TableOptions
from fdagui_builtin.readers.table.sheet import Sheet, SheetBuilder
from fdagui_builtin.readers.text import decoded, lines_of

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}

BLOCK = 1 << 19
"""Bytes at a time: few enough that other threads get their turn within milliseconds."""
_LONGEST_LINE = 1 << 27
_LINES_IN_A_CELL = 20
_DIGITS = re.compile(r"\d")
_NUMBER_LIKE = re.compile(r"\s*[-+−]?[\d.,]+(?:[eEdD][-+]?\d+)?\s*")
_SPACED_CELL = re.compile(r'"([^"]*)"|(\S+(?: [(\[][^\s()\[\]]*[)\]])?)')
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")
_QUOTED = re.compile(r'(?:^|(?<=[,;\t| ]))"(?:[^"]|"")*+("?)')


@dataclass(frozen=True)
class Dialect:
    separator: str
    decimal: str = "."

    def split(self, line: str) -> list[str]:
        if self.separator == " ":
            return [quoted or bare for quoted, bare in _SPACED_CELL.findall(line.lstrip("# "))]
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
        delimiter = None if self.separator == " " else self.swapped(self.separator)
        try:
            block: Array = np.loadtxt(
                lines,
                delimiter=delimiter,
                comments=None,
                quotechar='"',
                ndmin=2,
                converters=converters,
            )
        except ValueError:
            return None
        return block if len(block) == len(lines) else None


def read_delimited(path: Path, options: TableOptions, task: Task) -> tuple[Sheet, Dialect]:
    blocks = _blocks(path, task)
    lines = next(blocks, [""])
    if len(_CONTROL.findall(head := "".join(lines[:200])[:4000])) > 0.02 * len(head) + 2:
        raise InputError("It is not a table or any other kind of file that fdagui can read.")
    stated = re.fullmatch(r'"?sep=(.)"?[,;\t ]*', lines[0], re.IGNORECASE)
    if stated:
        lines[0] = ""
    sample = _sample(lines)
    if options.separator:
        separator = SEPARATORS[options.separator]
    elif stated and stated[1] in SEPARATORS.values():
        separator = stated[1]
    else:
        separator = _detect_separator(sample, options.decimal)
    rows = [Dialect(separator).split(line) for line in sample]
    width = max(1, median_low(len(row) for row in rows[len(rows) // 2 :] or [[]]))
    # A header may be in another notation, and a preamble in any.
    notation, notes = detect_notation(
        (row for row in rows if len(row) >= min(width, 2)), separator, options.decimal
    )
    dialect = Dialect(separator, notation.decimal)
    _check_size(path, lines, dialect)
    parser = _Parser(dialect, notation, task)
    parser.start(lines, options.id_column)
    for block in blocks:
        parser.add(block)
    return parser.builder.finish(notes), dialect


def _blocks(path: Path, task: Task) -> Iterator[list[str]]:
    size = path.stat().st_size
    with path.open("rb") as file:
        # UTF-16 cannot be cut at the byte that ends a line.
        whole = file.read(2) in (b"\xff\xfe", b"\xfe\xff")
        file.seek(0)
        while raw := file.read(-1 if whole else BLOCK):
            raw += (rest := file.readline(_LONGEST_LINE))
            if len(rest) == _LONGEST_LINE:
                raise InputError("It has no line ends, so it is not a table.")
            if raw.count(b'"') % 2:
                for _ in range(_LINES_IN_A_CELL):
                    raw += (rest := file.readline(_LONGEST_LINE))
                    if rest.count(b'"') % 2:
                        break
            task.monitor.advance(min(len(raw), size) if size > BLOCK else 0)
            text = decoded(raw).replace("\0", "")
            lines = _join_quoted(lines_of(text)) if '"' in text else lines_of(text)
            step = max(1, len(lines) * 2 * BLOCK // len(raw))
            yield from (lines[at : at + step] for at in range(0, len(lines), step))


def _join_quoted(lines: list[str]) -> list[str]:
    """Put cells that have line breaks in them together again."""
    joined, at = [], 0
    while at < len(lines):
        end = at + 1
        if lines[at].count('"') % 2 and "" in _QUOTED.findall(lines[at]):
            following = range(end, min(end + _LINES_IN_A_CELL, len(lines)))
            end = next((line + 1 for line in following if lines[line].count('"') % 2), end)
        joined.append(" ".join(lines[at:end]))
        at = end
    return joined


def _sample(lines: list[str]) -> list[str]:
    """Whole cells from the start of some lines, taken from all through the block."""
    filled = [line for line in lines if line.strip()]
    chosen = filled[:3] + filled[3 :: len(filled) // 80 + 1]
    return [
        line if len(line) < 900 else re.sub(r"[\d.]*,?[\d.]*$", "", line[:900]) for line in chosen
    ]


def _detect_separator(lines: list[str], decimal: str | None) -> str:
    """The most deliberate separator that splits most lines, and splits them into numbers."""
    weights = [1 + len(_DIGITS.findall(line)) for line in lines]
    scores = {}
    for separator in SEPARATORS.values():
        rows = [Dialect(separator).split(line) for line in lines]
        split = sum(weight for weight, row in zip(weights, rows, strict=True) if len(row) > 1)
        if split > sum(weights) / 4:
            numbers = filter(
                _NUMBER_LIKE.fullmatch, chain.from_iterable(r for r in rows if len(r) > 1)
            )
            scores[separator] = sum(len(cell.strip()) for cell in numbers if cell[-1] != ",")
    # '400,5 1,25' is split by spaces, and a lone '1,25' is not split at all.
    spaced = sum(bool(re.search(r"\d,\d+ +-?\d+(,\d|\s|$)", line)) for line in lines)
    if " " in scores and spaced > len(lines) / 2 and scores[" "] >= scores.get(",", 0):
        scores.pop(",", None)
    if decimal in ("comma", ",") and all(line.count(",") < 2 and '"' not in line for line in lines):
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


def _check_size(path: Path, lines: list[str], dialect: Dialect) -> None:
    """Refuse a file that is far too large on the evidence of its first block."""
    if (size := path.stat().st_size) > 100 * BLOCK and len(lines) > 1:
        half = "\n".join(lines[len(lines) // 2 :][:1000])
        cells = len(half.split()) if dialect.separator == " " else half.count(dialect.separator)
        check_size(int(float(f"{0.95 * cells * size / (len(half) + 1):.2g}")))


class _Parser:
    def __init__(self, dialect: Dialect, notation: Notation, task: Task) -> None:
        self.builder = SheetBuilder(notation)
        self._dialect, self._task = dialect, task
        self._spelled: set[int] = set()
        """Columns that may name curves, whose text is kept even where it is a number."""

    def start(self, lines: list[str], id_column: str | None) -> None:
        """The first block. All text is kept of the rows that may be headers."""
        split = self._dialect.split
        width = len(split(lines[len(lines) // 2]))
        first = next(at for at, line in enumerate(lines) if 2 * len(split(line)) >= width)
        head = [split(line) for line in lines[: first + (3 if width > 100 else 12)]]
        for row in head:
            for column, cell in enumerate(row):
                named = not _NUMBER_LIKE.fullmatch(cell) and names.id_rank(cell) > 1
                if named or is_code(cell) or cell.strip() == id_column:
                    self._spelled.add(column)
        if len(self._spelled) > 20:
            self._spelled.clear()
        if width > 8:
            self._spelled.add(0)
        self.builder.add_rows(head)
        self.add(lines[len(head) :])

    def add(self, lines: list[str], depth: int = 0) -> None:
        """Halve the lines until the irregular ones are on their own."""
        self._task.check()
        if not lines or self._add_regular(lines):
            return
        if len(lines) > 8 and depth < 4:
            self.add(lines[: len(lines) // 2], depth + 1)
            self.add(lines[len(lines) // 2 :], depth + 1)
        else:
            self.builder.add_rows([self._cells(line) for line in lines])

    def _add_regular(self, lines: list[str]) -> bool:
        probe = self._cells(lines[len(lines) // 2])
        coded = [column for column, cell in enumerate(probe) if type(cell) is str]
        vocabulary, dialect = self.builder.vocabulary, self._dialect
        code = vocabulary.__getitem__
        if dialect.decimal != ".":
            code = lambda cell: vocabulary[dialect.swapped(cell)]  # noqa: E731
        block = dialect.parse(lines, dict.fromkeys(coded, code)) if probe else None
        if block is None or block.shape[1] != len(probe):
            return False
        self.builder.add_block(block, coded)
        return True

    def _cells(self, line: str) -> list[str | float]:
        """Plain numbers as floats, and everything else as text."""
        texts = self._dialect.split(line)
        cells: list[str | float] = []
        for text in texts if self._dialect.decimal == "." else map(self._dialect.swapped, texts):
            try:
                number = float(text)
            except ValueError:
                number = np.nan
            plain = number == number and "_" not in text and not (text[0] == "0" and is_code(text))
            cells.append(number if plain else texts[len(cells)])
        for column in self._spelled:
            if column < len(cells):
                cells[column] = texts[column]
        return cells
