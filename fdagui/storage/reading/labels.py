"""Annotations from a second table, and from parts of names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from fdagui.data import Dataset, Indices, InputError, Note, counted, listing
from fdagui.data.cells import column_from_text, merge_spellings
from fdagui.data.columns import texts

UNMATCHED = ("No labels for ", "No curves for ", "No name parts for ")
"""How the notes about unmatched names begin."""
_LISTED = 100
_FIELD = re.compile(r"\{([^{}]*)\}")
_ID_LIKE = re.compile(r"\bid\b|id$|name|file|sample|subject|patient|well", re.IGNORECASE)
_WELL = re.compile(r"(?<![^\W_])([A-P])0?(\d\d?)(?![^\W_])", re.IGNORECASE)
_PART_END = re.compile(r"(?<=[^\W_])[\W_]|(?<=\d)(?=[a-z]$)")
_SAMPLE_IN_NAME = "names, up to the replicate's mark"

Table = dict[str, list[str]]


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).replace("\\", "/")


def _stem(name: str) -> str:
    return re.sub(r"\.[a-z][a-z\d]{0,4}$", "", _folded(name))


def _last_folder(name: str) -> str:
    return "/".join(_stem(name).split("/")[-2:])


def _base(name: str) -> str:
    return _stem(name).rpartition("/")[2]


def _unpadded(name: str) -> str:
    """Spreadsheets turn 007 into 7, and OPUS ends its files with .0."""
    return re.sub(r"^0+(?=\d+$)", "", re.sub(r"\.0+$", "", _base(name)))


_LOOSER: tuple[Callable[[str], str], ...] = (str, _folded, _stem, _last_folder, _base, _unpadded)


def join_table(data: Dataset, tables: list[Table], path: Path) -> Dataset:
    """Add the columns of the table, on the column of names that matches the most curves."""
    options = [
        (table, key, own, _match(names, cells))
        for table in _with_plates_merged(tables)
        for key, cells in table.items()
        for own, names in _name_columns(data, key, cells).items()
        if len(table) > 1
    ]
    if not options:
        raise InputError("It needs a header, a column of ids or file names, and one of labels.")

    def merit(option: tuple[Table, str, str, Indices]) -> tuple[bool, int, bool, bool, int]:
        table, key, own, rows = option
        matched, named = int((rows >= 0).sum()), bool(_ID_LIKE.search(key))
        # Row numbers and amounts match numeric ids by chance.
        whole = own != _SAMPLE_IN_NAME
        return named and matched > len(rows) / 10, matched, own == "id", whole, -len(table)

    table, key, own, rows = max(options, key=merit)
    if (rows < 0).all():
        raise InputError(
            f"None of its rows names a curve. The curves are called {listing(data.ids, 3)}; "
            f"its column '{key}' has {listing(table[key], 3)}."
        )
    _check_repeats(table, key, rows)
    columns = {
        name: [cells[row] if row >= 0 else "" for row in rows.tolist()]
        for name, cells in table.items()
        if name != key and not (name == "column A" and len(set(cells)) == len(cells) > 2)
    }
    if own == _SAMPLE_IN_NAME:
        # Validation needs to know which curves are replicates of one sample.
        name = key if _ID_LIKE.search(key) and not re.search("^id$|file", key, re.I) else "sample"
        columns[name] = [table[key][row] if row >= 0 else "" for row in rows.tolist()]
    notes = [
        Note("labels", f"Labels are from {path.name}, matching its '{key}' with the curves' {own}.")
    ]
    if len(bare := np.flatnonzero(rows < 0)):
        notes.append(
            Note(
                "unmatched",
                f"{UNMATCHED[0]}{counted(len(bare), 'curve')}: {data.named(bare, _LISTED)}.",
            )
        )
    used = {_folded(table[key][row]) for row in rows.tolist() if row >= 0}
    if spare := [name for name in table[key] if name and _folded(name) not in used]:
        notes.append(
            Note(
                "unmatched",
                f"{UNMATCHED[1]}{counted(len(spare), 'label row')}: {listing(spare, _LISTED)}.",
            )
        )
    return _with_columns(data.noting(*notes), columns)


def _with_plates_merged(tables: list[Table]) -> list[Table]:
    """A workbook may map each of a plate's conditions on a sheet of its own."""
    plates = [own for own in tables if "well" in own and len({*own["well"]}) == len(own["well"])]
    if len(plates) < 2:
        return tables
    wells = list(dict.fromkeys(well for plate in plates for well in plate["well"]))
    merged: Table = {}
    for number, plate in enumerate(plates, 1):
        for name in (name for name in plate if name != "well"):
            cells = dict(zip(plate["well"], plate[name], strict=True))
            name = f"{name} ({number})" if name in merged else name
            merged[name] = [cells.get(well, "") for well in wells]
    return [merged | {"well": wells}, *(own for own in tables if own not in plates)]


def _name_columns(data: Dataset, key: str, cells: list[str]) -> dict[str, Sequence[str]]:
    """What a column of the table may be matched with: the ids, the files or its namesake."""
    names: dict[str, Sequence[str]] = {"id": data.ids}
    for name, column in data.columns.items():
        namesake = name.casefold() == key.casefold() and len(set(cells)) > 0.9 * len(cells)
        if namesake or name in ("file", "title"):
            names[name] = texts(column)
    if key.casefold() == "well":
        wells = {_well(cell): cell for cell in cells}
        for name, own in {**names, **{n: texts(c) for n, c in data.columns.items()}}.items():
            names[name] = [wells.get(_well(cell), cell) for cell in own]
    # Numbers in any other column would match the start of a name by chance.
    elif _ID_LIKE.search(key) or not any(cell[:1].isdigit() for cell in cells):
        samples = {_folded(cell): cell for cell in cells}
        names[_SAMPLE_IN_NAME] = [_sample(name, samples) for name in file_stems(data)]
    return names


def _well(name: str) -> str:
    """B7 for 'b07', 'plate 2/B7' and 'Well B07'."""
    found = _WELL.findall(name)
    return f"{found[-1][0].upper()}{int(found[-1][1])}" if found else name


def _sample(name: str, samples: dict[str, str]) -> str:
    """The longest sample name that `name` begins with: M01 for M01_2 or M01b, but not M011."""
    name = _folded(name)
    ends = [len(name), *reversed([mark.start() for mark in _PART_END.finditer(name)])]
    return next((samples[name[:end]] for end in ends if name[:end] in samples), "")


def _match(names: Sequence[str], cells: list[str]) -> Indices:
    """For each name its row, or -1. Looser spellings count only where they leave no doubt."""
    rows: dict[str, int] = {}
    spare = {cell: row for row, cell in reversed(list(enumerate(cells))) if cell}
    for spelling in _LOOSER:
        candidates, claims = defaultdict(list), defaultdict(set)
        for cell in spare:
            candidates[spelling(cell)].append(cell)
        for name in set(names) - rows.keys():
            claims[spelling(name)].add(name)
        for key, own in claims.items():
            if len(own) == 1 and len({_folded(cell) for cell in candidates.get(key, ())}) == 1:
                rows[own.pop()] = min(spare.pop(cell) for cell in candidates[key])
        if not spare or len(rows) == len(set(names)):
            break
    return np.array([rows.get(name, -1) for name in names])


def _check_repeats(table: Table, key: str, rows: Indices) -> None:
    used = {table[key][row]: row for row in rows.tolist() if row >= 0}
    alike = {_folded(name): row for name, row in used.items()}
    for row, name in enumerate(table[key]):
        first = used.get(name, alike.get(_folded(name), row))
        for column, cells in table.items() if first != row else ():
            if _folded(cells[row]) != _folded(cells[first]) and column != "column A":
                raise InputError(
                    f"It lists '{name}' twice, with '{column}' as '{cells[first]}' "
                    f"and as '{cells[row]}'."
                )


def with_name_parts(data: Dataset, pattern: str) -> Dataset:
    """Columns from the file names or ids, by a pattern such as '{class}_{}_{dose}mg'."""
    pieces = _FIELD.split(pattern)
    fields = [field.strip() for field in pieces[1::2]]
    if not any(fields) or "" in pieces[2:-1:2] or len(fields) > 12:
        raise InputError(
            "Write the name parts as a pattern such as {class}_{}_{replicate}, with the text that "
            "separates them between the braces."
        )
    # Each part ends at the first separator, so that matching never has to go back.
    inner = "".join(f"(?>(.*?){re.escape(after)})" for after in pieces[2:-1:2])
    form = re.compile(f"{re.escape(pieces[0])}{inner}(.*?){re.escape(pieces[-1])}", re.IGNORECASE)
    names = file_stems(data)
    matches = [form.fullmatch(name) for name in names]
    if not any(matches):
        raise InputError(f"No name fits the pattern {pattern}. The names are {listing(names, 3)}.")
    if odd := [name for name, match in zip(names, matches, strict=True) if not match]:
        data = data.noting(
            Note("unmatched", f"{UNMATCHED[2]}{listing(odd, _LISTED)}: they do not fit {pattern}.")
        )
    columns = {
        field: [match[at].strip() if match else "" for match in matches]
        for at, field in enumerate(fields, 1)
        if field
    }
    return _with_columns(data, columns)


def pattern_for(name: str) -> str:
    """A pattern that makes a column of each part of a name, or '' if it has only one."""
    marks = re.findall(r"[_ ]+", name) or re.findall(r"[-.]+", name)
    fields = "".join(f"{mark}{{part {at}}}" for at, mark in enumerate(marks[:7], 2))
    return fields and "{part 1}" + fields


def file_stems(data: Dataset) -> list[str]:
    """The names that `with_name_parts` takes apart."""
    names = texts(data.columns["file"]) if "file" in data.columns else data.ids
    return [name.rpartition("/")[2] for name in names]


def with_usual_spellings(data: Dataset) -> Dataset:
    columns, notes = {}, []
    for name, column in data.columns.items():
        columns[name], mergers = merge_spellings(column)
        if mergers:
            notes.append(
                Note("spellings", f"Spellings in '{name}' were merged: {'; '.join(mergers[:20])}.")
            )
    return replace(data, columns=columns).noting(*notes) if notes else data


def _with_columns(data: Dataset, cells: Table) -> Dataset:
    """New columns take the place of namesakes, which are kept under another name if they differ."""
    columns = dict(data.columns)
    for name, own in cells.items():
        column = column_from_text(own)
        for old in [old for old in columns if old.casefold() == name.casefold()]:
            if texts(earlier := columns.pop(old)) != texts(column):
                columns[f"{old} (earlier)"] = earlier
                data = data.noting(
                    Note("renamed_column", f"The earlier column '{old}' is now '{old} (earlier)'.")
                )
        columns[name] = column
    return replace(data, columns=columns)
