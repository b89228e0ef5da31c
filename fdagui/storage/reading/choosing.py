"""Choosing among the readings of files, and reading further files in the same way."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from fdagui.data import Dataset, InputError, counted
from fdagui.plugin import Ambiguous, Reading, Task, Value
from fdagui.plugin.task import Monitor
from fdagui.storage.reading.batch import BadFiles, naming, read_files
from fdagui.storage.reading.files import File, Readers

Options = dict[str, Value]
Parts = dict[Path, Dataset]


def readings_of(files: list[File], options: Options, monitor: Monitor) -> list[Reading]:
    """Those of the first file that raises a question, or else of the first file."""
    options = {name: value for name, value in options.items() if value is not None}
    readers, paths = Readers(options), [file.path for file in files]
    if len(files) != 1:
        try:
            paths = list(read_files(files, readers, False, monitor)[0])
        except BadFiles as bad:
            if not (asked := _question(bad, readers, monitor)):
                raise
            paths = [asked[0]]
    with naming(paths[0]):
        found = readers.for_file(paths[0]).readings(paths[0], Task(monitor=monitor))
    return [replace(reading, options=options | reading.options) for reading in found]


def chosen(files: list[File], options: Options, number: int, monitor: Monitor) -> Options:
    found = readings_of(files, options, monitor)
    if not isinstance(number, int) or not 1 <= number <= len(found):
        raise InputError(f"There is no reading {number}, only {counted(len(found), 'reading')}.")
    return found[number - 1].options


def read_like(
    files: list[File], options: Options, like: Mapping[str, Value], skip_bad: bool, monitor: Monitor
) -> tuple[Parts, list[str], Options]:
    """The data of each file, notes, and the options that gave them. The user's own options win."""
    earlier = {name: value for name, value in like.items() if name != "shape"} | options
    by_name = like.get("layout") in ("long", "channels") and "shape" not in like
    followed = None
    if like and "layout" not in options:
        with suppress(InputError):
            parts, notes = read_files(files, Readers(earlier), skip_bad, monitor)
            # Letters and row numbers mean the same only in files of the same shape.
            if by_name or all(
                own.reading.get("shape") == like.get("shape") for own in parts.values()
            ):
                followed = parts, notes, earlier
    if followed and len(followed[0]) == len(files):
        return followed
    try:
        parts, notes = read_files(files, readers := Readers(options), skip_bad, monitor)
    except InputError as error:
        if followed:
            return followed
        if (
            isinstance(error, BadFiles)
            and not error.good
            and (asked := _question(error, readers, monitor))
        ):
            raise asked[1] from None
        raise
    return followed if followed and len(followed[0]) >= len(parts) else (parts, notes, options)


def lasting(parts: Parts, data: Dataset, options: Options) -> Options:
    """How the data were read, for `like`. With no shape, it names its columns by their headers."""
    first = next(iter(parts.values()))
    reading: Options = first.reading | options | {"last_row": None}
    channels = data.curves.axes.channels
    if reading.get("layout") == "channels" or (
        reading.get("shape") and len(channels) > first.curves.channels
    ):
        reading |= {"layout": "channels", "value_columns": ",".join(channels), "shape": None}
    return {name: value for name, value in reading.items() if value is not None}


def _question(bad: BadFiles, readers: Readers, monitor: Monitor) -> tuple[Path, Ambiguous] | None:
    for path in list(bad.causes)[:5]:
        try:
            with naming(path):
                readers.for_file(path).read(path, Task(monitor=monitor))
        except Ambiguous as question:
            return path, question
        except InputError:
            continue
    return None
