"""The arguments that say which data to open, shared by every command that opens some."""

from argparse import ArgumentParser, Namespace
from typing import Any

from fdagui.cli.terminal import progress
from fdagui.data import Dataset
from fdagui.plugin import Reader
from fdagui.plugin.parameters import Parameter
from fdagui.plugin.registry import registry
from fdagui.storage.reading import read

_VALUES = {
    "labels": ("FILE", "annotations from a second table, joined on id or file name"),
    "name_parts": ("PATTERN", "columns from file names, such as '{class}_{}_{replicate}'"),
}
_SWITCHES = {
    "skip_bad": "open a folder without the files that cannot be read",
    "keep_grids": "do not resample curves that are on different grids",
    "keep_spellings": "do not merge labels that differ only in letter case",
}
_OWN = (*_VALUES, *_SWITCHES, "where", "reading")
_TAKEN = (
    "checksum cv data exclude exclude_rows group help json margin out permutations recipe repeats "
    "report rule save_model save_project scheduler seed simplest stopping target task test"
)
"""The commands' own options. A reader's parameter of such a name is not offered here."""


def add_data_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", nargs="+", metavar="DATA", help="files or folders of curves")
    group = parser.add_argument_group("opening the data")
    group.add_argument(
        "--where", action="append", metavar="COLUMN=A,B", help="keep only these curves"
    )
    for name, (metavar, help) in _VALUES.items():
        group.add_argument(_flag(name), metavar=metavar, help=help)
    for name, help in _SWITCHES.items():
        group.add_argument(_flag(name), action="store_true", help=help)
    group = parser.add_argument_group("overriding what was detected")
    group.add_argument(
        "--reading", type=int, metavar="N", help="which of the readings that were listed to take"
    )
    for name, parameter in _reader_parameters().items():
        help = (parameter.help[:1].lower() + parameter.help[1:]).replace("%", "%%")
        metavar = "|".join(map(str, parameter.choices)) or name.upper()
        bare: dict[str, Any] = {"nargs": "?", "const": True} if parameter.type == "bool" else {}
        group.add_argument(_flag(name), metavar=metavar, help=help, **bare)


def read_data(args: Namespace) -> Dataset:
    """The data that the arguments name. Its notes are the caller's to print."""
    options = {name: getattr(args, name) for name in (*_OWN, *_reader_parameters())}

    with progress() as monitor:
        return read(args.data, like=getattr(args, "like", None), monitor=monitor, **options)


def _reader_parameters() -> dict[str, Parameter]:
    parameters: dict[str, Parameter] = {}
    for reader in registry().of_kind(Reader).values():
        for name, parameter in reader.parameters().items():
            if name not in (*_OWN, *_TAKEN.split()):
                parameters.setdefault(name, parameter)
    return parameters


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
