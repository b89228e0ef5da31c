"""Annotation columns from text as people type it."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from fdagui.data.columns import Column
from fdagui.data.record import Mask

MISSING_TEXT = frozenset(
    [
        "",
        "NA",
        "N/A",
        "n/a",
        "N/a",
        "n.a.",
        "N.A.",
        "NaN",
        "nan",
        "NAN",
        "NULL",
        "null",
        "<NA>",
        "?",
    ]
) | {f"#{error}" for error in ("N/A", "NV", "DIV/0!", "VALUE!", "REF!", "NUM!", "NAME?", "NULL!")}
MISSING_NUMBER = frozenset(
    ["-", "--", "---", "–", "—", ".", "na", "none", "nd", "n.d.", "missing", "-nan", "nat"]
) | {mark.lower() for mark in MISSING_TEXT}
"""In lower case. Among text, '-' and 'none' may well be classes."""

_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_CODE = re.compile(r"0[0-9]+|[0-9]{16,}")
_GENOTYPE = re.compile(r"(?:([a-z])\1)+")


def is_code(cell: str) -> bool:
    """Digits that would change if they were taken as a number, such as 007."""
    return _CODE.fullmatch(cell) is not None


def column_from_text(cells: Sequence[str]) -> Column:
    """Numbers if every cell is a number or missing; otherwise text."""
    present = {cell for cell in set(cells) if cell.lower() not in MISSING_NUMBER}
    if not present and set(cells) - MISSING_TEXT:
        present = set(cells)
    if any(is_code(cell) or not _NUMBER.fullmatch(cell) for cell in present):
        return np.array(["" if cell in MISSING_TEXT else cell for cell in cells])
    numbers = np.array([float(cell) if cell in present else np.nan for cell in cells])
    whole = (np.abs(numbers) < 2**53).all() and (numbers == numbers.round()).all()
    return numbers.astype(np.int64) if whole else numbers


def spelling_key(label: str) -> str:
    """The same for labels that differ only in letter case, spacing or a final full stop."""
    plain = " ".join(unicodedata.normalize("NFKC", label).split()).removesuffix(".")
    # Case is the whole difference between the genotypes AA, Aa and aa.
    return plain if _GENOTYPE.fullmatch(plain.casefold()) else plain.casefold() or label


def cells_with(cells: Sequence[str], label: str) -> Mask:
    """Which cells hold the label, in any spelling that could not be another of theirs."""
    keys, wanted = {cell: spelling_key(cell) for cell in set(cells)}, spelling_key(label)
    alike = {key for key in keys.values() if key.casefold() == wanted.casefold()}
    wanted = alike.pop() if len(alike) == 1 else wanted
    return np.array([keys[cell] == wanted for cell in cells], dtype=bool)


def merge_spellings(column: Column) -> tuple[Column, list[str]]:
    """Each label in its commonest spelling, and a phrase for each merger."""
    if column.dtype.kind != "U":
        return column, []
    counts = Counter(column.tolist())
    spellings = defaultdict(list)
    for label, _ in counts.most_common():
        spellings[spelling_key(label)].append(label)
    # A column of names, in which nothing recurs, has no usual spelling.
    if len(spellings) == len(counts) or len(spellings) > max(0.75 * len(column), 2):
        return column, []
    usual = {label: labels[0] for labels in spellings.values() for label in labels}
    mergers = [
        f"{', '.join(map(repr, rest))} into {first!r}"
        for first, *rest in spellings.values()
        if rest
    ]
    return np.array([usual[label] for label in column.tolist()]), mergers
