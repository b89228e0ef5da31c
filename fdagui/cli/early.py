"""Find how soon a curve gives its class away.

fdagui early gunpoint.csv --target class --report early.pdf --save-model early.fdamodel
"""

from argparse import ArgumentParser, Namespace
from typing import Any

from fdagui.cli.analyses import add_analysis_arguments, given_options, prepared_data, write_files
from fdagui.cli.terminal import print_json, print_notes, print_table, progress
from fdagui.plugin import Table
from fdagui.predict.early.decision import EarlyResult
from fdagui.predict.early.search import DEFAULT_MARGIN, early


def add_arguments(parser: ArgumentParser) -> None:
    add_analysis_arguments(parser)
    add = parser.add_argument
    add("--recipe", metavar="TEXT", help="what to fit at each time")
    add("--rule", metavar="RULE", help="how the time is chosen: margin (default) or wilcoxon")
    add(
        "--margin", type=float, metavar="AUC", help=f"the loss to accept (default {DEFAULT_MARGIN})"
    )
    add("--stopping", action="store_true", help="save the model that stops for each curve")


def run(args: Namespace) -> None:
    options: dict[str, Any] = given_options(args, "rule", "margin")
    with progress() as monitor:
        result = early(prepared_data(args), args.target, args.recipe, monitor=monitor, **options)
    notes = list(result.notes)
    if args.save_model and result.time is None:
        notes.append("No model was saved, since there is no time at which to decide.")
    print_notes(notes)
    model, which = result.model, "the model for the start of the curve"
    if args.stopping:
        model, which = result.stopping_model, "the model that stops for each curve"
    try:
        if args.json:
            keys = "time", "rule", "recipe", "verdict", "curve"
            print_json({**{key: getattr(result, key) for key in keys}, "notes": notes})
        else:
            _print(result)
    finally:
        write_files(args, [result], model, which)


def _print(result: EarlyResult) -> None:
    print(result.verdict)
    for view in (*result.sections[0].views, *result.sections[-1].views):
        if isinstance(view, Table):
            print_table(view)
