"""More curves for data that are already open."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fdagui.data import AnyCurves, Curves, Dataset, InputError, Note, counted, listing
from fdagui.data.columns import is_numeric
from fdagui.data.gather import gather_curves, join_irregular, on_own_range
from fdagui.storage.reading import Location, join_labels, read
from fdagui.storage.reading.combine import as_channels, joined_columns
from fdagui.storage.reading.labels import with_usual_spellings
from fdagui.storage.reading.scales import misfits, on_one_scale

_FOR_EVERY_FILE = ("name_parts", "keep_grids", "keep_spellings")


def add_files(data: Dataset, *paths: Location, **options: Any) -> Dataset:
    """The data with the curves of more files after its own. Its rows and exclusions stay.

    The files are read as the first ones were, unless `options`, which are those of `read`, say
    otherwise. Curves that the data hold already are not added again.
    """
    return add_curves(data, read(*paths, **(reading_options(data) | options)))


def reading_options(data: Dataset) -> dict[str, Any]:
    """Those with which more files like the data's own are read."""
    stated = data.source.options if data.source else {}
    return {name: stated[name] for name in _FOR_EVERY_FILE if name in stated} | {
        "like": data.reading
    }


def add_curves(data: Dataset, more: Dataset) -> Dataset:
    name, paths = more.name, [Path(path) for path in more.source.paths] if more.source else []
    if more.ids == data.curves.axes.channels and isinstance(more.curves, Curves):
        more = replace(as_channels(more), ids=(Path(name).stem,))
    for cause in misfits({0: data.curves.axes, 1: more.curves.axes}, "in the open data").values():
        raise InputError(f"{name} cannot be added. {cause}")
    more = _without_known(data, _labelled_alike(data, more, paths), name)
    (scaled, more), notes = on_one_scale([data, more], ["the curves that were open", name])
    curves, repairs = _joined_curves(scaled.curves, more.curves, name)
    ids, seen = list(data.ids), Counter(data.ids)
    for id in more.ids:
        seen[id] += 1
        ids.append(id if seen[id] == 1 else f"{id} ({seen[id]})")
    added = f"Added {counted(len(more), 'curve')} from {name}."
    folded = {column.casefold() for column in more.columns}
    if lacking := [f"'{column}'" for column in data.columns if column.casefold() not in folded]:
        added += f" They have no value of {listing(lacking)}."
    own = [note for note in more.notes if note not in data.notes]
    columns = joined_columns([data, more])
    joined = replace(data, curves=curves, ids=tuple(ids), columns=columns, source=None)
    joined = joined.noting(Note("added", added), *own, *notes, *repairs)
    keep_spellings = data.source and data.source.options.get("keep_spellings")
    return joined if keep_spellings else with_usual_spellings(joined)


def _labelled_alike(data: Dataset, more: Dataset, paths: list[Path]) -> Dataset:
    """With what the data's label sheet says of them, and the class that their folder names."""
    sheet = data.source.options.get("labels") if data.source else None
    if sheet and not (more.source and "labels" in more.source.options):
        try:
            more = join_labels(more, sheet)
        except InputError as error:
            more = more.noting(Note("unmatched", f"The new curves were not labelled. {error}"))
    folders = [path if path.is_dir() else path.parent for path in paths]
    columns = dict(more.columns)
    for name in ("class", "split", "folder"):
        if name in data.columns and name not in columns and not is_numeric(data.columns[name]):
            levels = set(data.columns[name].tolist())
            named = {next((n for n in f.parts[:-3:-1] if n in levels), "") for f in folders}
            if len(named) == 1 and "" not in named:
                columns[name] = np.full(len(more), named.pop())
    return replace(more, columns=columns)


def _without_known(data: Dataset, more: Dataset, name: str) -> Dataset:
    def measured(curves: AnyCurves, row: int) -> bytes:
        values = curves.curve(row)[1]
        return values[~np.isnan(values)].tobytes()

    known = {hash(measured(data.curves, row)) for row in range(len(data))}
    again = np.array([hash(measured(more.curves, row)) in known for row in range(len(more))])
    if again.all():
        raise InputError(f"Every curve of {name} is in the open data already.")
    if not again.any():
        return more
    note = f"Not added, as they are in the data already: {more.named(np.flatnonzero(again))}."
    return more.take(np.flatnonzero(~again)).noting(Note("known_curves", note))


def _joined_curves(old: AnyCurves, new: AnyCurves, name: str) -> tuple[AnyCurves, list[str]]:
    """No point of the old curves is moved or lost."""
    if not isinstance(old, Curves) or not isinstance(new, Curves):
        return join_irregular([old, new]), []
    if new.x[0] > old.x[-1] or new.x[-1] < old.x[0]:
        raise InputError(
            f"{name} cannot be added. It covers {new.axes.between(*new.span)}, "
            f"but the open data cover {old.axes.between(*old.span)}."
        )
    curves, notes = gather_curves([old, new], ["the earlier curves", name])
    if isinstance(curves, Curves) and np.isin(old.x, curves.x).all():
        return curves, notes
    values = np.concatenate([old.values, on_own_range(new, old.x)])
    note = f"The new curves were resampled linearly onto the {len(old.x):,} x values of the others."
    return Curves(old.x, values, old.axes), [Note("resampled", note)]
