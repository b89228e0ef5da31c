"""Show what was read from the data, and every repair."""

from argparse import ArgumentParser, Namespace
from collections import Counter

import numpy as np

from fdagui.cli.inputs import add_input_arguments, open_data
from fdagui.cli.terminal import print_json, print_notes, print_table
from fdagui.data import Curves, Dataset, counted, listing
from fdagui.data.amounts import read_amounts
from fdagui.data.columns import Column, is_missing, is_numeric, texts
from fdagui.data.target import evident_goal
from fdagui.plugin import Table


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: Namespace) -> None:
    data = open_data(args)
    print_notes(data.notes)
    if args.json:
        print_json(_facts(data))
        return
    axes = data.curves.axes
    low, high = np.nanmin(data.curves.values), np.nanmax(data.curves.values)
    print(f"{data.name}: {data.summary}")
    print(f"x: {axes.x_label}\nValues: {axes.y_label}, {low:.6g} to {high:.6g}")
    if len(axes.channels) > 1:
        print(f"Channels: {listing(axes.channels, 20)}")
    print(f"Ids: {listing(data.ids)}")
    if data.columns:
        cells = tuple((name, _contents(column)) for name, column in data.columns.items())
        print_table(Table("Columns", ("name", "contents"), cells))


def _facts(data: Dataset) -> dict[str, object]:
    curves, axes = data.curves, data.curves.axes
    first, last = curves.span
    points = len(np.unique(curves.x))
    return {
        "curves": len(data),
        "x": {
            "first": first,
            "last": last,
            "points": points,
            "name": axes.x_name,
            "unit": axes.x_unit,
        },
        "values": {"name": axes.y_name, "unit": axes.y_unit},
        "irregular": not isinstance(curves, Curves),
        "channels": [name for name in axes.channels if name],
        "ids": data.ids,
        "columns": list(data.columns),
        "notes": data.notes,
    }


def _contents(column: Column) -> str:
    present = column[~is_missing(column)]
    missing = len(column) - len(present)
    if not len(present):
        return "empty"
    if evident_goal(column) == "regression":
        if not is_numeric(present):
            present = (values := read_amounts(present).values)[~np.isnan(values)]
        held = f"numbers from {present.min():.6g} to {present.max():.6g}"
    else:
        classes = [f"{name} ({count})" for name, count in Counter(texts(present)).most_common()]
        held = f"{counted(len(classes), 'class', 'classes')}: {listing(classes, 6)}"
    return f"{held}; {missing:,} missing" if missing else held
