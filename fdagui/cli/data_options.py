"""The arguments that say which data to open, shared by every command that opens some."""

from argparse import ArgumentParser, Namespace

from fdagui.data import Dataset
from fdagui.storage.reading import read


def add_data_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", nargs="+", metavar="DATA", help="files or folders of curves")
    parser.add_argument("--where", action="append", metavar="COLUMN=A,B", help="keep these curves")


def read_data(args: Namespace) -> Dataset:
    """The data that the arguments name. Its notes are the caller's to print."""
    return read(args.data, where=args.where)
