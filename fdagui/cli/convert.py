"""Write the data as one clean table, or write their processed curves or features."""

from argparse import ArgumentParser, Namespace

from fdagui.cli.inputs import add_input_arguments, input_files, open_data
from fdagui.cli.terminal import print_notes, progress
from fdagui.files import check_output
from fdagui.recipes.applying import parse_steps
from fdagui.running.processing import write_processed
from fdagui.storage.reading.clean_table import SUFFIXES


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser)
    add = parser.add_argument
    add("--steps", default="", metavar="TEXT", help="recipe text with no predictor")
    add("--target", metavar="COLUMN", help="for steps that learn from a column, such as fpls")
    add("--out", required=True, metavar="FILE", help="a .csv, .tsv or .xlsx file")


def run(args: Namespace) -> None:
    check_output(args.out, SUFFIXES, input_files(args))
    parse_steps(args.steps)
    data = open_data(args)
    with progress() as monitor:
        written, notes = write_processed(data, args.steps, args.out, args.target, monitor)
    print_notes(notes)
    print(f"Wrote {written}, to {args.out}")
