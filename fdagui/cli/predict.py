"""Apply a saved model to new curves, and score it if they carry the target.

fdagui predict fat.fdamodel new_spectra.csv --out predictions.xlsx
"""

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from fdagui.cli.inputs import add_input_arguments, input_files, open_data
from fdagui.cli.terminal import print_json, print_notes, print_table, progress
from fdagui.files import check_output
from fdagui.predict.model.prediction import Prediction
from fdagui.report import TABLE_FORMATS, write_table
from fdagui.storage.model_file import load_model


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a .fdamodel file")
    add_input_arguments(parser)
    parser.add_argument("--out", metavar="FILE", help="write the predictions as .csv or .xlsx")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    # The model matches each curve on its own, so no file is cut to suit the others.
    parser.set_defaults(keep_grids=True)


def run(args: Namespace) -> None:
    if args.out is not None:
        check_output(args.out, TABLE_FORMATS, input_files(args))
    with progress() as monitor:
        model = load_model(args.model, monitor)
        prediction = model.assess(open_data(args))
    print_notes(prediction.notes)
    if args.out:
        write_table(prediction.table, args.out)
    if args.json:
        content = {"predictions": as_records(prediction), "notes": prediction.notes}
        scored = {"metrics": prediction.metrics} if prediction.metrics else {}
        print_json({"target": model.target.name, **content, **scored})
    elif args.out:
        print(prediction.verdict)
    else:
        print_table(prediction.table, titled=False)
        print(f"\n{prediction.verdict}")
    if args.out:
        print(f"Saved the predictions to {args.out}", file=sys.stderr)


def as_records(prediction: Prediction) -> list[dict[str, Any]]:
    """One JSON object for each curve."""
    records = []
    for row, (id, value) in enumerate(zip(prediction.data.ids, prediction.values, strict=True)):
        record = {"id": id, "prediction": value, "unusual": prediction.unusual[row]}
        if prediction.classes:
            outputs = prediction.outputs[row]
            record["probabilities"] = dict(zip(prediction.classes, outputs, strict=True))
        elif prediction.margin is not None:
            record["interval"] = value - prediction.margin, value + prediction.margin
        if prediction.stopped_at is not None:
            record["stopped_at"] = prediction.stopped_at[row]
        records.append(record)
    return records
