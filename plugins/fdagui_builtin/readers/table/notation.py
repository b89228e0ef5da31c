"""How a table writes its numbers."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from fdagui.plugin import Ambiguous, Note

_PLAIN = re.compile(r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?)", re.IGNORECASE)
_MARKED = re.compile(r"[-+]?\d*([.,])\d+(?:[eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([., '’])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?")
_ONE_GROUP = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_FORTRAN = re.compile(r"(?<=\d)[dD](?=[-+]\d)")
_SPELLINGS = str.maketrans({"−": "-", "–": "-", "∞": "inf"})


@dataclass(frozen=True)
class Notation:
    decimal: str = "."
    other_mark: str = ""
    """What the other mark means in a number such as 1,234: 'thousands', 'decimal' or unknown."""

    def number(self, cell: str) -> float | None:
        if self.decimal == "." and len(cell) < 400 and _PLAIN.fullmatch(cell):
            return float(cell)
        if not cell.isascii():
            cell = unicodedata.normalize("NFKC", cell).translate(_SPELLINGS)
        cell = _FORTRAN.sub("e", cell.removesuffix("%").rstrip())
        if (match := _ONE_GROUP.fullmatch(cell)) and match[1] != self.decimal:
            if not self.other_mark:
                return None
            cell = cell.replace(match[1], "" if self.other_mark == "thousands" else ".")
        elif not match and (match := _GROUPED.fullmatch(cell)):
            cell = cell.replace(match[1], "")
        cell = cell.replace(",", ".")
        return float(cell) if len(cell) < 400 and _PLAIN.fullmatch(cell) else None


def detect_notation(
    rows: Iterable[list[str]], separator: str, decimal: str | None
) -> tuple[Notation, list[str]]:
    """The notation of some rows, and notes on it. `decimal` is the user's choice, if any."""
    sure = {".": 0, ",": 0}
    unsure: dict[str, list[tuple[int, str]]] = {".": [], ",": []}
    hundreds: list[int] = []
    grouping: set[str] = set()
    for row in rows:
        for column, cell in enumerate(row):
            cell = cell.strip().replace("−", "-")
            if match := _ONE_GROUP.fullmatch(cell):
                unsure[match[1]].append((column, cell))
            elif match := _MARKED.fullmatch(cell):
                sure[match[1]] += 1
            elif (match := _GROUPED.fullmatch(cell)) and (match[2] or match[1] in sure):
                sure[match[2] or _other(match[1])] += 1
                grouping.add(match[1])
            elif len(cell) == 3 and cell.isdigit():
                hundreds.append(column)
    mark = {"point": ".", "comma": ","}.get(decimal or "", decimal)
    notes: list[str] = []
    if mark is None and any(sure.values()):
        mark = max(sure, key=lambda mark: (sure[mark] > 0, sure[mark] + len(unsure[mark])))
    elif mark is None:
        mark = "," if len(unsure[","]) > len(unsure["."]) else "."
        # Whole numbers below 1,000 in the same columns would look just so with thousands marks.
        columns = {column for column, _ in unsure[mark]}
        counts = sum(column in columns for column in hundreds) > len(columns)
        if unsure[mark] and (mark == "," if separator == "," else counts):
            cause = f"'{unsure[mark][0][1]}' could have a decimal mark or a thousands separator."
            raise Ambiguous(cause, "decimal", ["point", "comma"])
        if mark == "," and separator != ";":
            notes.append(
                Note(
                    "number_notation",
                    f"The comma in numbers such as {unsure[mark][0][1]} is taken as decimal.",
                )
            )
    other = _other(mark)
    # pandas writes decimal commas in the values, but leaves the points in a header such as 400.125.
    header = other == "." and all(len(cell) > 6 for _, cell in unsure[other]) and not decimal
    decimal_too = header or sure[other] >= max(1, len(unsure[other]) / 10)
    if unsure[other] and decimal_too and other not in grouping:
        return Notation(mark, "decimal"), notes
    if len(unsure[other]) > 1:
        example = unsure[other][0][1]
        notes.append(
            Note(
                "number_notation",
                f"Numbers such as {example} were read as {example.replace(other, '')}.",
            )
        )
    return Notation(mark, "thousands" if decimal or len(unsure[other]) > 1 else ""), notes


def _other(mark: str) -> str:
    return "," if mark == "." else "."
