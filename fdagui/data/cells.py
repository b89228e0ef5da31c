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
_SECTION = re.compile(r"[1-9][0-9]*(\.[1-9][0-9]*)?")
_SYMBOL = re.compile(r"[A-Z][A-Za-z0-9]{1,2}")
_GENOTYPE = re.compile(r"(?:([a-z])\1)+")


def is_code(cell: str) -> bool:
    """Digits that would change if they were taken as a number, such as 007."""
    return _CODE.fullmatch(cell) is not None


def column_from_text(cells: Sequence[str]) -> Column:
    """Numbers if every cell is a number or missing; otherwise text."""
    present = {cell for cell in set(cells) if cell.lower() not in MISSING_NUMBER}
    if not present and set(cells) - MISSING_TEXT:
        present = set(cells)
    if any(is_code(cell) or not _NUMBER.fullmatch(cell) for cell in present) or _are_codes(
        cells, present
    ):
        return np.array(["" if cell in MISSING_TEXT else cell for cell in cells])
    numbers = np.array([float(cell) if cell in present else np.nan for cell in cells])
    whole = (np.abs(numbers) < 2**53).all() and (numbers == numbers.round()).all()
    return numbers.astype(np.int64) if whole else numbers


def _are_codes(cells: Sequence[str], present: set[str]) -> bool:
    """Whether 1.1 and 1.10 are two things here, and not one amount typed in two ways."""
    pairs = [(cell, cell + "0") for cell in present if cell + "0" in present]
    if not pairs or not all(map(_SECTION.fullmatch, present)):
        return False
    counts = Counter(cells)
    for short, long in pairs:
        # The tenth of a numbered series comes after all nine others.
        counted_up = all(f"{short.partition('.')[0]}.{n}" in present for n in range(1, 10))
        series = counted_up and short.endswith(".1") and f"{short[:-1]}20" not in present
        if "." in short and (series or _both_common(counts[short], counts[long])):
            return True
    return False


def _both_common(count: int, other: int) -> bool:
    return min(count, other) >= max(2, max(count, other) / 4)


def spelling_key(label: str) -> str:
    """The same for labels that differ only in letter case, spacing or a final full stop."""
    plain = " ".join(unicodedata.normalize("NFKC", label).split()).removesuffix(".")
    # Case is the whole difference between the genotypes AA, Aa and aa.
    return plain if _GENOTYPE.fullmatch(plain.casefold()) else plain.casefold() or label


def _symbols_apart(counts: Counter[str]) -> set[str]:
    """Symbols such as Co and CO, which differ only in case and are both in common use."""
    alike = defaultdict(list)
    for label in counts:
        if _SYMBOL.fullmatch(label) and label.casefold() not in ("no", "yes"):
            alike[label.casefold()].append(label)
    return {
        label
        for labels in alike.values()
        for label in labels
        if any(other != label and _both_common(counts[label], counts[other]) for other in labels)
    }


def cells_with(cells: Sequence[str], label: str) -> Mask:
    """Which cells hold the label, in any spelling that could not be another of theirs."""
    if label in _symbols_apart(Counter(cells)):
        return np.array([cell == label for cell in cells], dtype=bool)
    keys, wanted = {cell: spelling_key(cell) for cell in set(cells)}, spelling_key(label)
    alike = {key for key in keys.values() if key.casefold() == wanted.casefold()}
    wanted = alike.pop() if len(alike) == 1 else wanted
    return np.array([keys[cell] == wanted for cell in cells], dtype=bool)


def merge_spellings(column: Column) -> tuple[Column, list[str]]:
    """Each label in its commonest spelling, and a phrase for each merger."""
    if column.dtype.kind != "U":
        return column, []
    counts = Counter(column.tolist())
    spellings, apart = defaultdict(list), _symbols_apart(counts)
    for label, _ in counts.most_common():
        spellings[label.strip() if label.strip() in apart else spelling_key(label)].append(label)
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
