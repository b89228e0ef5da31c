"""Opening data through the installed readers."""

import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from fdagui.data import Dataset, InputError, Source, counted
from fdagui.files import protect
from fdagui.plugin import Ambiguous, Reading, Task, Value
from fdagui.plugin.task import Monitor
from fdagui.storage.reading.batch import BadFiles, naming
from fdagui.storage.reading.choosing import chosen, lasting, read_like, readings_of
from fdagui.storage.reading.clean_table import write_clean_table
from fdagui.storage.reading.combine import combine
from fdagui.storage.reading.files import Readers, file_patterns, find_files
from fdagui.storage.reading.labels import join_table, with_name_parts, with_usual_spellings

__all__ = [
    "BadFiles",
    "file_patterns",
    "join_labels",
    "pasted_file",
    "read",
    "read_text",
    "readings",
    "write_clean_table",
]

Location: TypeAlias = str | Path

PASTED = "Pasted table"


def read(
    *paths: Location | Iterable[Location],
    labels: Location | None = None,
    where: str | Iterable[str] | None = None,
    name_parts: str | None = None,
    skip_bad: bool = False,
    keep_grids: bool = False,
    keep_spellings: bool = False,
    reading: int | None = None,
    like: Mapping[str, Value] | None = None,
    monitor: Monitor | None = None,
    **options: Value,
) -> Dataset:
    """Open files or folders as one Dataset. Every repair is in its `notes`.

    labels: a table of annotations, joined on id or file name.
    where: conditions such as 'class=Good,Bad'; only the curves that meet them are kept.
    name_parts: a pattern such as '{class}_{}_{replicate}' that makes columns from file names.
    skip_bad: leave out the files that cannot be read, instead of raising BadFiles.
    keep_grids: curves on different grids keep their own x values, instead of being resampled.
    keep_spellings: labels that differ only in letter case stay apart.
    reading: which of the `readings` to take, counting from 1.
    like: the `reading` of other data, or of a model. It is followed where it suits the files.
    options: the readers' parameters, such as `layout`, `sheet` and `decimal`.
    """
    monitor = monitor or Monitor()
    given = [
        Path(path).expanduser()
        for group in paths
        for path in ([group] if isinstance(group, str | Path) else group)
    ]
    if not given:
        raise InputError("Name at least one file or folder to open.")
    options = {name: value for name, value in options.items() if value is not None}
    if "sheet" in options:
        options["sheet"] = str(options["sheet"])
    conditions = [where] if isinstance(where, str) else list(where or ())
    sheet = find_files([Path(labels).expanduser()], monitor)[0].path if labels else None
    files = find_files(given, monitor)
    if sheet and len(files) > 1:
        files = [
            file for file in files if file.path.name != sheet.name or not sheet.samefile(file.path)
        ]
    if reading is not None:
        options = chosen(files, options, reading, monitor)
    grids: dict[str, Value] = {"keep_grids": True} if keep_grids else {}
    parts, notes, used = read_like(files, options | grids, like or {}, skip_bad, monitor)
    options = {name: value for name, value in used.items() if name not in grids}
    known = tuple(pattern.removeprefix("*") for pattern in file_patterns())
    opened = (f.path for f in files if f.path in parts or f.path.name.lower().endswith(known))
    protect(read_from := tuple(map(str, [*opened, *filter(None, [sheet])])))
    data = combine(parts, keep_grids, find_channels="layout" not in options).noting(*notes)
    if name_parts:
        data = with_name_parts(data, name_parts)
    if sheet:
        data = _joined(data, sheet, options.get("decimal"), monitor)
    if not keep_spellings:
        data = with_usual_spellings(data)
    for condition in conditions:
        data = data.where(condition)
    stated: dict[str, Any] = {
        "labels": sheet and str(sheet),
        "where": conditions,
        "name_parts": name_parts,
        "skip_bad": skip_bad,
        "keep_grids": keep_grids,
        "keep_spellings": keep_spellings,
    }
    stated = {name: value for name, value in stated.items() if value} | options
    source = Source(tuple(str(path.absolute()) for path in given), stated)
    name = given[0].resolve().name if len(given) == 1 else counted(len(parts), "file")
    layout = lasting(parts, data, options)
    return replace(data, name=name, source=source, reading=layout, read_from=read_from)


def readings(path: Location, monitor: Monitor | None = None, **options: Value) -> list[Reading]:
    """The plausible readings of a file, best first. Each has the `options` that `read` needs.

    options: what is already known of the file, as for `read`.
    """
    monitor = monitor or Monitor()
    return readings_of(find_files([Path(path).expanduser()], monitor), options, monitor)


def read_text(text: str, **options: Any) -> Dataset:
    """A table that was copied from a spreadsheet. The options are those of `read`."""
    with tempfile.TemporaryDirectory() as folder:
        return replace(read(pasted_file(text, Path(folder)), **options), source=None, read_from=())


def pasted_file(text: str, folder: Path) -> Path:
    (path := folder / PASTED).write_bytes(text.encode(errors="replace"))
    return path


def join_labels(data: Dataset, labels: Location, monitor: Monitor | None = None) -> Dataset:
    """The data with the columns of a label table, and notes that list what did not match."""
    monitor = monitor or Monitor()
    sheet = find_files([Path(labels).expanduser()], monitor)[0].path
    protect([sheet])
    joined = with_usual_spellings(_joined(data, sheet, None, monitor))
    joined = replace(joined, read_from=(*data.read_from, str(sheet)))
    source = data.source
    # Reading again joins one table, and does so before `where` applies.
    if source is None or source.options.keys() & {"labels", "where", "keep_spellings"}:
        return replace(joined, source=None)
    return replace(joined, source=Source(source.paths, source.options | {"labels": str(sheet)}))


def _joined(data: Dataset, path: Path, decimal: Value, monitor: Monitor) -> Dataset:
    task = Task(monitor=monitor)
    with naming(path):
        try:
            tables = Readers({}).for_file(path).label_tables(path, task)
        except Ambiguous:
            if decimal is None:
                raise
            tables = Readers({"decimal": decimal}).for_file(path).label_tables(path, task)
        return join_table(data, tables, path)
