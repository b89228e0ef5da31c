"""Save a picture of the data, such as its class means or its boxplot.

fdagui draw class_means tecator.csv --colour class --out means.svg
"""

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from fdagui.cli.inputs import (
    add_exclusion_arguments,
    add_input_arguments,
    input_files,
    open_data,
    with_exclusions,
)
from fdagui.cli.terminal import print_notes, progress
from fdagui.data import InputError, counted
from fdagui.figures.style import FigureEdits, FigureStyle
from fdagui.files import check_output
from fdagui.report import FIGURE_FORMATS, save_figure
from fdagui.running.pictures import draw

_SETTINGS = FigureStyle.parameters() | FigureEdits.parameters()


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("picture", metavar="PICTURE", help="one of the pictures that 'fdagui methods' lists")
    add_input_arguments(parser)
    add_exclusion_arguments(parser)
    add("--out", required=True, metavar="FILE", help=", ".join(FIGURE_FORMATS))
    add("--colour", metavar="COLUMN", help="the column that gives the colours")
    add("--steps", default="", metavar="TEXT", help="preprocessing to apply first")
    add("--plot", type=int, default=1, metavar="N", help="which to save, where there are several")
    group = parser.add_argument_group("the figure")
    for name, parameter in _SETTINGS.items():
        how: dict[str, Any] = {"metavar": "|".join(map(str, parameter.choices)) or name.upper()}
        how = {"action": "store_true"} if parameter.type == "bool" else how
        help = (parameter.help[:1].lower() + parameter.help[1:]).replace("%", "%%")
        group.add_argument(parameter.flag, dest=f"figure {name}", default=None, help=help, **how)
        parser.set_defaults(**{name: None})


def run(args: Namespace) -> None:
    check_output(args.out, FIGURE_FORMATS, input_files(args))
    data = with_exclusions(open_data(args), args)
    print_notes(data.notes)
    with progress() as monitor:
        plots = draw(args.picture, data, colour=args.colour, steps=args.steps, monitor=monitor)
    if not 1 <= args.plot <= len(plots):
        raise InputError(f"--plot is {args.plot}, but there are {counted(len(plots), 'plot')}.")
    given = {
        name: value for name in _SETTINGS if (value := getattr(args, f"figure {name}")) is not None
    }
    save_figure(plot := plots[args.plot - 1], args.out, data_ids=data.ids, **given)
    which = f" (--plot {args.plot} of {len(plots)})" * (len(plots) > 1)
    print(f"Saved '{plot.title}'{which} to {args.out}", file=sys.stderr)
