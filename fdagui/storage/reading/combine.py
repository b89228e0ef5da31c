"""One Dataset from the Datasets of several files."""

import os
import re
from collections import Counter
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np

from fdagui.data import AnyCurves, Axes, Curves, Dataset, Note, listing
from fdagui.data.cells import column_from_text
from fdagui.data.columns import Column, is_numeric, texts
from fdagui.data.gather import gather_curves, join_irregular
from fdagui.storage.reading.scales import on_one_scale

_SPLITS = {"train", "training", "test", "testing", "val", "validation", "cal", "calibration"}
_REPLICATE = re.compile(
    r"\d+|(?:s|r|y|v|rep|replicate|run|scan|sample|spectrum|curve|[a-h])\W?_?\d+"
)
_MOST_CHANNELS = 32


def combine(parts: dict[Path, Dataset], keep_grids: bool, find_channels: bool) -> Dataset:
    paths, datasets = list(parts), list(parts.values())
    names = _file_names(paths)
    if len(parts) == 1:
        return replace(datasets[0], ids=(names[0],)) if datasets[0].ids == ("1",) else datasets[0]
    notes = _notes(names, datasets)
    if find_channels and _hold_channels(datasets):
        notes.append(
            Note(
                "channels",
                f"Every file has the columns {listing(datasets[0].ids)}, so they were taken as the "
                "channels of one sample. "
                "To take each as a curve, set the option --layout to 'columns'.",
            )
        )
        datasets = [as_channels(data) for data in datasets]
    datasets, rescaled = on_one_scale(datasets, names)
    sizes = [len(data) for data in datasets]
    columns = joined_columns(datasets)
    per_file = _folder_columns(paths) | ({"file": names} if max(sizes) > 1 else {})
    for name, cells in per_file.items():
        name = name if name not in columns else f"{name} (from the path)"
        columns[name] = np.repeat(column_from_text(cells), sizes)
    curves, more = _curves(datasets, names, keep_grids)
    return Dataset(curves, _ids(names, datasets), columns, (*notes, *rescaled, *more))


def _file_names(paths: list[Path]) -> list[str]:
    """The shortest kind of name that tells all the files apart."""
    stems = [path.stem for path in paths]
    if len(set(stems)) == len(paths):
        return stems
    folders = _subfolders(paths)
    inside = ["/".join([*folder, stem]) for folder, stem in zip(folders, stems, strict=True)]
    if len(set(inside)) == len(paths):
        return inside
    return [name + path.suffix for name, path in zip(inside, paths, strict=True)]


def _subfolders(paths: list[Path]) -> list[list[str]]:
    """Each file's folders, below the one that holds them all."""
    parents = [str(path).rpartition(os.sep)[0] for path in paths]
    split = {parent: parent.split(os.sep) for parent in set(parents)}  # noqa: PTH206
    levels = zip(*split.values(), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return [split[parent][shared:] for parent in parents]


def _folder_columns(paths: list[Path]) -> dict[str, list[str]]:
    folders = _subfolders(paths)
    columns: dict[str, list[str]] = {}
    for level in range(max(map(len, folders))):
        cells = ["".join(folder[level : level + 1]) for folder in folders]
        kinds = {cell.casefold() for cell in cells}
        usual = (
            "split"
            if kinds <= _SPLITS
            else "class"
            if len(kinds) < max(len(cells), 3)
            else "folder"
        )
        if len(kinds) > 1:
            columns[
                next(n for n in (usual, "folder", f"folder {level + 1}") if n not in columns)
            ] = cells
    return columns


def _ids(names: list[str], datasets: list[Dataset]) -> tuple[str, ...]:
    own = [(name,) if d.ids == ("1",) else d.ids for name, d in zip(names, datasets, strict=True)]
    if sum(len(set(ids)) for ids in own) > len(set().union(*own)):
        own = [
            (name,) if len(ids) == 1 else tuple(f"{name}/{id}" for id in ids)
            for name, ids in zip(names, own, strict=True)
        ]
    return tuple(id for ids in own for id in ids)


def joined_columns(datasets: list[Dataset]) -> dict[str, Column]:
    """Columns of the same name are one, whatever their letter case."""
    pieces: dict[str, dict[int, Column]] = {}
    spellings: dict[str, str] = {}
    for at, data in enumerate(datasets):
        for name, column in data.columns.items():
            usual = spellings.setdefault(name.casefold(), name)
            pieces.setdefault(name if usual in data.columns else usual, {})[at] = column
    columns = {}
    for name, own in pieces.items():
        every = [own.get(at, np.full(len(data), np.nan)) for at, data in enumerate(datasets)]
        if all(map(is_numeric, every)):
            columns[name] = np.concatenate(every)
        else:
            columns[name] = np.array([cell for column in every for cell in texts(column)])
    return columns


def _curves(
    datasets: list[Dataset], names: list[str], keep_grids: bool
) -> tuple[AnyCurves, list[str]]:
    parts = [data.curves for data in datasets]
    on_grids = [part for part in parts if isinstance(part, Curves)]
    curves: AnyCurves
    if len(on_grids) == len(parts):
        curves, notes = gather_curves(on_grids, names, resample=not keep_grids)
    else:
        curves, notes = join_irregular(parts), []
    return replace(curves, axes=_usual_axes([part.axes for part in parts])), notes


def _usual_axes(every: list[Axes]) -> Axes:
    x = max(every, key=lambda axes: (bool(axes.x_unit), axes.x_name != Axes().x_name))
    named = {(axes.y_name, axes.y_unit) for axes in every} - {(Axes().y_name, "")}
    y_name, y_unit = named.pop() if len(named) == 1 else (Axes().y_name, "")
    return replace(x, y_name=y_name, y_unit=y_unit)


def _notes(names: list[str], datasets: list[Dataset]) -> list[str]:
    """Each note once, with the files that it is about."""
    files: dict[str, list[str]] = {}
    for name, data in zip(names, datasets, strict=True):
        for note in data.notes:
            files.setdefault(note, []).append(name)
    # Notes that differ only in their numbers would bury the others.
    shown: Counter[str] = Counter()
    rest: dict[str, list[str]] = {}
    notes = []
    for note, own in files.items():
        kind = re.sub(r"[-\d.,:]+", "#", note)[:30]
        shown[kind] += 1
        if shown[kind] > 3:
            rest.setdefault(kind, [note]).extend(own)
        else:
            notes.append(note if len(own) == len(names) else _about(own, note))
    return notes + [
        f"{listing(own)}: repairs like this one. {note}" for note, *own in rest.values()
    ]


def _about(files: list[str], note: str) -> Note:
    return Note(getattr(note, "code", "repair"), f"{listing(files)}: {note}")


def _hold_channels(datasets: list[Dataset]) -> bool:
    """Whether every file has the same few named columns, as recordings of several sensors do."""
    names = datasets[0].ids
    recorded = any(getattr(note, "code", "") == "signals" for note in datasets[0].notes)
    numbered = all(_REPLICATE.fullmatch(name.casefold()) for name in names)
    return (
        len(names) > 1
        and (recorded or (len(names) <= _MOST_CHANNELS and not numbered))
        and all(d.ids == names and not d.columns and isinstance(d.curves, Curves) for d in datasets)
        and datasets[0].curves.channels == 1
    )


def as_channels(data: Dataset) -> Dataset:
    axes = replace(data.curves.axes, channels=data.ids)
    return Dataset(Curves(data.curves.x, data.curves.values.swapaxes(0, 1), axes), ("1",))
