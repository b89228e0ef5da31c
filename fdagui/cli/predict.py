"""Apply a saved model to new curves, and score it if they carry the target.

fdagui predict fat.fdamodel new_spectra.csv --out predictions.xlsx
"""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict, replace

from fdagui.cli.inputs import add_input_arguments, input_files, open_data
from fdagui.cli.terminal import print_json, print_notes, print_table, progress
from fdagui.data import Dataset, InputError
from fdagui.files import check_output
from fdagui.predict.model.quantities import with_channels
from fdagui.report import table_formats, write_table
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
    # The model takes each curve on its own: no file is cut to suit the others, or stops them.
    parser.set_defaults(keep_grids=True, skip_bad=True)


def run(args: Namespace) -> None:
    if args.out is not None:
        check_output(args.out, table_formats(), input_files(args))
    with progress() as monitor:
        model = monitor.run(lambda: load_model(args.model, monitor))
        args.like = model.reading
        data = _with_channels(open_data(args), args.channel_pairs)
        answers = monitor.run(lambda: model.assess(data))
    print_notes(answers.notes)
    cautions = [*(model.card.warnings if model.card else ()), *answers.overview]
    if args.out:
        write_table(answers.table, args.out)
    if args.json:
        card = asdict(model.card) if model.card else None
        print_json({**answers.summary, "cautions": cautions, "model": card})
    else:
        if not args.out:
            print_table(answers.table, titled=False)
            print()
        print(answers.verdict)
        for caution in cautions:
            print(f"Caution: {caution['text']}")
        if model.card:
            print(f"Model: {model.card.facts} {model.card.validation}")
    if args.out:
        print(f"Saved the predictions to {args.out}", file=sys.stderr)


def _with_channels(data: Dataset, pairs: list[str]) -> Dataset:
    if not pairs:
        return data
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise InputError(f"Write --channel {wrong[0]} as MODEL=DATA, such as ch1=ch_4.")
    chosen = dict(pair.split("=", 1) for pair in pairs)
    return replace(data, curves=with_channels(data.curves, chosen))
