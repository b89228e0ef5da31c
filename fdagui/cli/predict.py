"""Apply a saved model to new curves, and score it if they carry the target.

fdagui predict fat.fdamodel new_spectra.csv --out predictions.xlsx
fdagui predict fat.fdamodel incoming --watch --limits 10..25 --replicates name --out log.csv
"""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict, replace
from pathlib import Path

from fdagui.cli.inputs import add_input_arguments, input_files, open_data
from fdagui.cli.terminal import print_json, print_notes, print_table, progress
from fdagui.cli.watching import watch
from fdagui.data import Dataset, InputError, unknown
from fdagui.files import check_output
from fdagui.predict.model.quantities import with_channels
from fdagui.report import table_formats, write_table
from fdagui.running.routine.log import Log
from fdagui.running.routine.measurements import Arrival
from fdagui.running.routine.specification import BY_NAME
from fdagui.running.routine.watching import SETTLE_SECONDS
from fdagui.storage.model_file import load_model


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a .fdamodel file")
    add_input_arguments(parser)
    parser.add_argument(
        "--channel",
        action="append",
        default=[],
        dest="channel_pairs",
        metavar="MODEL=DATA",
        help="where names differ: the data's channel for one of the model's; repeat for each",
    )
    parser.add_argument("--out", metavar="FILE", help="write the predictions as .csv or .xlsx")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    routine = parser.add_argument_group("routine use, where --out gets a log")
    routine.add_argument(
        "--limits",
        action="append",
        default=[],
        metavar="[TARGET=]LOW..HIGH",
        help="what passes: a range, which may lack one end, or classes; repeat for each target",
    )
    routine.add_argument(
        "--replicates",
        default="",
        metavar="name|id|COLUMN",
        help="judge the mean of curves that share this; 'name' is the id without an ending like _2",
    )
    routine.add_argument(
        "--watch", action="store_true", help="predict each file that comes to DATA, until Ctrl-C"
    )
    routine.add_argument(
        "--settle",
        type=float,
        metavar="SECONDS",
        help=f"how long a watched file must stay unchanged (default: {SETTLE_SECONDS:g})",
    )
    # The model takes each curve on its own: no file is cut to suit the others, or stops them.
    parser.set_defaults(keep_grids=True, skip_bad=True)


def run(args: Namespace) -> None:
    if args.out is not None:
        # A watched folder may hold its own log.
        check_output(args.out, table_formats(), () if args.watch else input_files(args))
    with progress() as monitor:
        model = monitor.run(lambda: load_model(args.model, monitor))
    args.like, log = model.reading, None
    if args.watch or args.limits or args.replicates:
        log = Log(model, args.limits, args.replicates, Path(args.model).name)
    summary, cautions = {}, list(model.card.warnings if model.card else ())
    if log is not None and args.watch:
        watch(log, args, _open)
        verdicts = [log.verdict]
    else:
        with progress() as monitor:
            data = _open(args)
            if args.replicates not in ("", BY_NAME, "id", *data.columns):
                raise unknown("column", args.replicates, (BY_NAME, "id", *data.columns))
            answers = monitor.run(lambda: model.assess(data))
        print_notes(answers.notes)
        cautions += answers.overview
        summary, verdicts = answers.summary, [answers.verdict]
        if log is not None:
            log.record(Arrival.of(answers, model.targets, data.name))
            verdicts.append(log.verdict)
        if args.out:
            write_table(answers.table if log is None else log.table, args.out)
        elif not args.json:
            print_table(answers.table if log is None else log.listed(log.samples), titled=False)
            print()
    if args.json:
        card = asdict(model.card) if model.card else None
        judged = {} if log is None else log.summary
        print_json({**summary, **judged, "cautions": cautions, "model": card})
    else:
        print(*verdicts, *(f"Caution: {caution['text']}" for caution in cautions), sep="\n")
        if model.card:
            print(f"Model: {model.card.facts} {model.card.validation}")
    if args.out:
        what = "predictions" if log is None else "log"
        print(f"Saved the {what} to {args.out}", file=sys.stderr)


def _open(args: Namespace) -> Dataset:
    data, pairs = open_data(args), args.channel_pairs
    if not pairs:
        return data
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise InputError(f"Write --channel {wrong[0]} as MODEL=DATA, such as ch1=ch_4.")
    chosen = dict(pair.split("=", 1) for pair in pairs)
    return replace(data, curves=with_channels(data.curves, chosen))
