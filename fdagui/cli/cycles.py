"""Cut long recordings into beats or cycles, and write those as a table."""

from argparse import ArgumentParser, Namespace

from fdagui.cli.analysis import add_field
from fdagui.cli.inputs import add_input_arguments, input_files, open_data
from fdagui.cli.terminal import print_notes, progress
from fdagui.data.edits import included
from fdagui.files import check_output
from fdagui.running.cycles.cutting import Cutting, cut_cycles
from fdagui.storage.reading import write_clean_table
from fdagui.storage.reading.clean_table import SUFFIXES


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser)
    for parameter in Cutting.parameters().values():
        add_field(parser, parameter)
    parser.add_argument("--out", required=True, metavar="FILE", help="a .csv, .tsv or .xlsx file")


def run(args: Namespace) -> None:
    check_output(args.out, SUFFIXES, input_files(args))
    settings = {name: getattr(args, f"field {name}") for name in Cutting.parameters()}
    cycles = cut_cycles(open_data(args), **settings)
    print_notes(cycles.notes)
    cycles = cycles.take(included(cycles))
    with progress() as monitor:
        write_clean_table(cycles, args.out, monitor)
    print(f"Wrote {cycles.summary}, to {args.out}")
