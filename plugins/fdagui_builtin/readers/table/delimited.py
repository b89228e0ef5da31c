"""Text files as sheets. Regular stretches go through numpy's parser, and the rest cell by cell."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from statistics import median_low

import numpy as np

from fdagui.plugin import InputError, Task, check_size, is_code
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.dialect import (
    NUMBER_LIKE,
    SEPARATORS,
    Dialect,
    detect_separator,
    sample_of,
)
from fdagui_builtin.readers.table.notation import Notation, detect_notation
from fdagui_builtin.readers.table.options import TableOptions
from fdagui_builtin.readers.table.sheet import Sheet, SheetBuilder
from fdagui_builtin.readers.table.tall import parse_tall
from fdagui_builtin.readers.text import decoded, lines_of

BLOCK = 1 << 19
"""Bytes at a time: few enough that other threads get their turn within milliseconds."""
_LONGEST_LINE = 1 << 27
_LINES_IN_A_CELL = 20
_WIDE = 50
_TALL = 10_000_000
"""From this many bytes on, the compiled parser makes up for the time that it takes to load."""
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")
_QUOTED = re.compile(r'(?:^|(?<=[,;\t| ]))"(?:[^"]|"")*+("?)')


def read_delimited(path: Path, options: TableOptions, task: Task) -> tuple[Sheet, Dialect]:
    # An error would keep the file open, and Windows then lets nobody change or delete it.
    with closing(_blocks(path, options.encoding, task)) as blocks:
        return _parsed(path, blocks, options, task)


def _parsed(
    path: Path, blocks: Iterator[bytes], options: TableOptions, task: Task
) -> tuple[Sheet, Dialect]:
    lines = _lines(next(blocks, b""), options.encoding)
    if len(_CONTROL.findall(head := "".join(lines[:200])[:4000])) > 0.02 * len(head) + 2:
        raise InputError("It is not a table or any other kind of file that fdagui can read.")
    stated = re.fullmatch(r'"?sep=(.)"?[,;\t ]*', lines[0], re.IGNORECASE)
    if stated:
        lines[0] = ""
    sample = sample_of(lines)
    if options.separator:
        separator = SEPARATORS[options.separator]
    elif stated and stated[1] in SEPARATORS.values():
        separator = stated[1]
    else:
        separator = detect_separator(sample, options.decimal)
    rows = [Dialect(separator).split(line) for line in sample]
    width = max(1, median_low(len(row) for row in rows[len(rows) // 2 :] or [[]]))
    # A header may be in another notation, and a preamble in any.
    notation, notes = detect_notation(
        (row for row in rows if len(row) >= min(width, 2)), separator, options.decimal
    )
    dialect = Dialect(separator, notation.decimal)
    _check_size(path, lines, dialect)
    parser = _Parser(dialect, notation, width, task)
    parser.start(lines, options.id_column)
    tall = path.stat().st_size > _TALL and 1 < width < _WIDE and separator != " "
    for raw in blocks:
        if not (tall and parser.add_tall(raw, options.encoding)):
            parser.add(_lines(raw, options.encoding))
    return parser.builder.finish(notes), dialect


def _blocks(path: Path, encoding: str | None, task: Task) -> Generator[bytes, None, None]:
    try:
        wide = len("\n\n".encode(encoding or "utf-8")) > len("\n".encode(encoding or "utf-8")) + 1
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding '{encoding}'. Try one such as cp1251.") from None
    task.monitor.expect(path.stat().st_size)
    with path.open("rb") as file:
        # UTF-16 cannot be cut at the byte that ends a line.
        whole = wide or file.read(2) in (b"\xff\xfe", b"\xfe\xff")
        file.seek(0)
        while raw := file.read(-1 if whole else BLOCK):
            raw += (rest := file.readline(_LONGEST_LINE))
            if len(rest) == _LONGEST_LINE:
                raise InputError("It has no line ends, so it is not a table.")
            if b'"' in raw and raw.count(b'"') % 2:
                for _ in range(_LINES_IN_A_CELL):
                    raw += (rest := file.readline(_LONGEST_LINE))
                    if rest.count(b'"') % 2:
                        break
            task.monitor.advance(len(raw))
            yield raw


def _lines(raw: bytes, encoding: str | None) -> list[str]:
    text = decoded(raw, encoding)
    text = text.replace("\0", "") if "\0" in text else text
    return _join_quoted(lines_of(text)) if '"' in text else lines_of(text)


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


def _check_size(path: Path, lines: list[str], dialect: Dialect) -> None:
    """Refuse a file that is far too large on the evidence of its first block."""
    if (size := path.stat().st_size) > 100 * BLOCK and len(lines) > 1:
        half = "\n".join(lines[len(lines) // 2 :][:1000])
        cells = len(half.split()) if dialect.separator == " " else half.count(dialect.separator)
        check_size(int(float(f"{0.95 * cells * size / (len(half) + 1):.2g}")))


def _lacks_a_corner(header: list[str], rows: list[list[str]]) -> bool:
    """R's write.table has no header over its row names, so that the others sit too far left."""
    rows = [row for row in rows if row != [""]]
    if len(header) < 2 or not rows or any(len(r) != len(header) + 1 or not r[-1] for r in rows):
        return False
    first = [row[0] for row in rows]
    counted = first == [str(number + 1) for number in range(len(rows))]
    named = not any(map(NUMBER_LIKE.fullmatch, first)) and len(set(first)) == len(first)
    own = names.id_rank(header[0]) and not any(map(NUMBER_LIKE.fullmatch, (r[1] for r in rows)))
    return (counted or named) and bool(own or not names.id_rank(header[0]))


class _Parser:
    def __init__(self, dialect: Dialect, notation: Notation, width: int, task: Task) -> None:
        self.builder = SheetBuilder(notation)
        self._dialect, self._width, self._task = dialect, width, task
        self._wide: tuple[int, int, int] | None = None
        self._spelled: set[int] = set()
        """Columns that may name curves, whose text is kept even where it is a number."""

    def start(self, lines: list[str], id_column: str | None) -> None:
        """The first block. All text is kept of the rows that may be headers."""
        split, width = self._dialect.split, len(self._dialect.split(lines[len(lines) // 2]))
        first = next(at for at, line in enumerate(lines) if 2 * len(split(line)) >= width)
        count = first + (2 if width > 2000 else 4 if width > 100 else 12)
        head = [split(line, self._width) for line in lines[:count]]
        if _lacks_a_corner(head[first], head[first + 1 :]):
            head[first].insert(0, "")
        for row in head:
            wordy = [at for at, cell in enumerate(row) if not NUMBER_LIKE.fullmatch(cell)]
            # Beside many x values, any name may be that of a label.
            few = len(wordy) < min(20, len(row) / 2) and len(row) > 5 and row is head[first]
            named = (at for at in wordy if names.is_about_samples(row[at]) or (few and row[at]))
            self._spelled.update(named)
            self._spelled.update(at for at, c in enumerate(row) if is_code(c) or c == id_column)
        if len(self._spelled) > 30:
            self._spelled.clear()
        if width > 8:
            self._spelled.add(0)
        self.builder.add_rows(head)
        self.add(lines[len(head) :])

    def add(self, lines: list[str], depth: int = 0) -> None:
        """Halve the lines until the irregular ones are on their own."""
        self._task.check()
        # UTF-16 comes whole, as does a file whose lines end in CR alone.
        large = len(lines) > 1 and len(lines) * len(lines[len(lines) // 2]) > 4 * BLOCK
        if not lines or (not large and self._add_regular(lines)):
            return
        if large or (len(lines) > 8 and depth < 4):
            self.add(lines[: len(lines) // 2], depth + (not large))
            self.add(lines[len(lines) // 2 :], depth + (not large))
        else:
            self.builder.add_rows([self._cells(line) for line in lines])

    def add_tall(self, raw: bytes, encoding: str | None) -> bool:
        self._task.check()
        spelled = np.isin(np.arange(self._width), list(self._spelled))
        parsed = parse_tall(raw, self._dialect.separator, self._dialect.decimal, spelled)
        if parsed:
            numbers, codes, words = parsed
            texts = decoded(b"\n".join([b"-", *words]), encoding).split("\n")[1:]
            own = np.array([0, *map(self.builder.vocabulary.__getitem__, texts)], np.int32)
            coded = [column for column in range(self._width) if codes[:, column].any()]
            self.builder.add_block(numbers, coded, own.take(codes[:, coded]))
        return bool(parsed)

    def _add_regular(self, lines: list[str]) -> bool:
        if self._wide and self._add_wide(lines, *self._wide):
            return True
        probe = self._cells(lines[len(lines) // 2])
        coded = [column for column, cell in enumerate(probe) if type(cell) is str]
        vocabulary, dialect = self.builder.vocabulary, self._dialect
        words = [c for c in coded if probe[c] not in ("", "NA", "nan", "NaN") or c in self._spelled]
        plain = max(pairwise([-1, *words, len(probe)]), key=lambda ends: ends[1] - ends[0])
        form = len(probe), plain[0] + 1, len(probe) - plain[1]
        if form != self._wide and form[0] > _WIDE > sum(form[1:]) and self._add_wide(lines, *form):
            self._wide = form
            return True
        code = vocabulary.__getitem__
        if dialect.decimal != ".":
            code = lambda cell: vocabulary[dialect.swapped(cell)]  # noqa: E731
        block = dialect.parse(lines, dict.fromkeys(coded, code)) if probe else None
        if block is None or block.shape[1] != len(probe):
            return False
        self.builder.add_block(block, coded)
        return True

    def _add_wide(self, lines: list[str], width: int, before: int, after: int) -> bool:
        code = self.builder.vocabulary.__getitem__
        block = self._dialect.parse_wide(lines, width, before, after, code)
        if block is not None:
            self.builder.add_block(block, [*range(before), *range(width - after, width)])
        return block is not None

    def _cells(self, line: str) -> list[str | float]:
        """Plain numbers as floats, and everything else as text."""
        texts = self._dialect.split(line, self._width)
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
