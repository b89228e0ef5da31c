"""Write the data as one clean table: id, annotations, then ascending x."""

from argparse import ArgumentParser, Namespace

from fdagui.cli.inputs import add_input_arguments, input_files, open_data
from fdagui.cli.terminal import print_notes, progress
from fdagui.files import check_output
from fdagui.storage.reading import write_clean_table
from fdagui.storage.reading.clean_table import SUFFIXES


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("--out", required=True, metavar="FILE", help="a .csv, .tsv or .xlsx file")


def run(args: Namespace) -> None:
    check_output(args.out, SUFFIXES, input_files(args))
    data = open_data(args)
    print_notes(data.notes)
    with progress() as monitor:
        write_clean_table(data, args.out, monitor)
    print(f"Wrote {data.summary}, to {args.out}")
