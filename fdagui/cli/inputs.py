"""The data that a command works on: files or a project, less any excluded curves."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from fdagui.cli.data_options import add_data_arguments, read_data
from fdagui.data import Dataset, InputError, unknown
from fdagui.report import table_formats
from fdagui.storage.project import PROJECT_SUFFIX, load_project


def add_input_arguments(parser: ArgumentParser) -> None:
    add_data_arguments(parser)
    parser.add_argument(
        "--checksum",
        metavar="HEX",
        help="where DATA is a project: its data as they were when they had this checksum",
    )


def add_exclusion_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--exclude", action="append", default=[], metavar="ID,ID", help="leave these curves out"
    )
    parser.add_argument(
        "--exclude-rows", metavar="N,N", help="the same by position, counting from 1"
    )
    parser.add_argument(
        "--answer",
        action="append",
        default=[],
        metavar="NAME=yes|no",
        help="whether a column, or what a caution asks about, marks samples or batches; may repeat",
    )


def input_files(args: Namespace) -> list[Path]:
    """Everything that is read, and so must never be written."""
    paths = [Path(path) for path in (*args.data, getattr(args, "labels", None)) if path]
    inside = (file for path in paths if path.is_dir() for file in path.rglob("*"))
    tables = table_formats()
    # Of all that is written, only tables could be among a folder's data.
    return [*paths, *(file for file in inside if file.suffix.lower() in tables)]


def project_among(args: Namespace) -> str | None:
    return next((path for path in args.data if Path(path).suffix.lower() == PROJECT_SUFFIX), None)


def open_data(args: Namespace) -> Dataset:
    """The data that the arguments name. Its notes are the caller's to print."""
    if not (path := project_among(args)):
        if args.checksum:
            raise InputError("--checksum chooses among the data of a project, but none was given.")
        return read_data(args)
    if len(args.data) > 1:
        raise InputError("A project cannot be combined with other data: give it alone.")
    for option in ("labels", "layout", "sheet", "decimal"):
        if getattr(args, option, None):
            raise InputError(f"--{option} is for data files, not for a project.")
    project = load_project(path, verify=False)
    data = project.data_with(args.checksum) if args.checksum else project.data
    for condition in args.where or ():
        data = data.where(condition)
    return data


def with_exclusions(data: Dataset, args: Namespace) -> Dataset:
    rows, known = set(data.excluded), set(data.ids)
    wanted: set[str] = set()
    for given in args.exclude:
        wanted.update([given] if given in known else map(str.strip, given.split(",")))
    if unknown_ids := sorted(wanted - known):
        raise unknown("curve with the id", unknown_ids[0], data.ids)
    rows.update(row for row, id in enumerate(data.ids) if id in wanted)
    for word in args.exclude_rows.split(",") if args.exclude_rows else ():
        if not (word.strip().isdecimal() and 1 <= int(word) <= len(data)):
            raise InputError(f"--exclude-rows takes numbers from 1 to {len(data)}, not '{word}'.")
        rows.add(int(word) - 1)
    return replace(data, excluded=tuple(sorted(rows))).answering(dict(map(_answer, args.answer)))


def _answer(typed: str) -> tuple[str, bool]:
    name, _, word = typed.rpartition("=")
    if not name or word.strip().lower() not in ("yes", "no"):
        raise InputError(f"Write '{typed}' as NAME=yes or NAME=no, such as clusters=yes.")
    return name, word.strip().lower() == "yes"
