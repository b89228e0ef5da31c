"""Apply a saved model to new curves, and score it if they carry the target.

fdagui predict fat.fdamodel new_spectra.csv --out predictions.xlsx
fdagui predict fat.fdamodel incoming --watch --limits 10..25 --replicates name --out log.csv
"""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path

from fdagui.cli.inputs import add_input_arguments, input_files, open_data
from fdagui.cli.terminal import print_json, print_notes, print_table, progress
from fdagui.data import Dataset, InputError, unknown
from fdagui.files import check_output
from fdagui.plugin.views import shown
from fdagui.predict.model.quantities import with_channels
from fdagui.report import table_formats, write_table
from fdagui.running.routine.log import Log
from fdagui.running.routine.measurements import Arrival, Sample
from fdagui.running.routine.specification import BY_NAME, Specification
from fdagui.running.routine.watching import SETTLE_SECONDS, WatchedFolder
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
        _watch(log, args)
        verdicts = [log.verdict]
    else:
        with progress() as monitor:
            data = _with_channels(open_data(args), args.channel_pairs)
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


def _watch(log: Log, args: Namespace) -> None:
    """Until Ctrl-C. The log is written whole after each file, so no other ending harms it."""
    if len(args.data) > 1:
        raise InputError("--watch takes one folder.")
    if args.settle is not None and not 0 <= args.settle <= 3600:
        raise InputError("--settle takes 0 to 3600 seconds.")

    def read(path: Path) -> Dataset:
        own = Namespace(**vars(args) | {"data": [str(path)]})
        return _with_channels(open_data(own), args.channel_pairs)

    ours = filter(None, (args.out, args.labels, args.model))
    watched = WatchedFolder(args.data[0], log.model, read, ours, args.settle)
    if not args.limits and (kept := Specification.remembered(log.checksum)):
        log.specification = replace(kept, replicates=args.replicates or kept.replicates)
        replicates = log.specification.replicates or "none"
        print_notes([f"Using the limits that were set in the window. Replicates: {replicates}."])
    if args.out:
        _set_aside(Path(args.out).expanduser())
        log.save(args.out)
    limits = log.specification.limits_text or "no limits"
    print(f"Watching {watched.folder} ({limits}). Ctrl-C ends it.", file=sys.stderr, flush=True)
    print_notes(caution["text"] for caution in (log.model.card.warnings if log.model.card else ()))
    unsaved, said = False, list[str]()
    try:
        with suppress(KeyboardInterrupt):
            for samples in log.watch(watched):
                notes = [f"{name} is of a kind that cannot be opened." for name in watched.foreign]
                notes += [f"{watched.fault} It will be tried again."] * bool(watched.fault)
                if unsaved := bool(args.out and (samples or unsaved)):
                    try:
                        log.save(args.out)
                        unsaved = False
                    except InputError as error:
                        notes.append(f"{error} It will be tried again.")
                for sample in samples:
                    print(_line(sample), file=sys.stderr if args.json else sys.stdout, flush=True)
                known, said = set(said), notes
                print_notes(note for note in notes if note not in known)
    finally:
        if args.out:
            _save_at_last(log, args)


def _set_aside(path: Path) -> None:
    """An earlier log is a record, so it is kept under the time of its last change."""
    if path.exists():
        aside = _unused(path, datetime.fromtimestamp(path.stat().st_mtime))
        path.rename(aside)
        print_notes([f"The earlier {path.name} is now {aside.name}."])


def _save_at_last(log: Log, args: Namespace) -> None:
    try:
        log.save(args.out)
    except InputError as error:
        print_notes([str(error)])
        args.out = _unused(Path(args.out).expanduser(), datetime.now())
        log.save(args.out)


def _unused(path: Path, time: datetime) -> Path:
    other = path.with_stem(f"{path.stem} {time:%Y-%m-%d %H%M%S}")
    return _unused(other, time) if other.exists() else other


def _line(sample: Sample) -> str:
    answers = ", ".join(f"{name} {shown(answer)}" for name, answer in sample.answers.items())
    count = len(sample.measurements)
    parts = (
        f"{sample.measurements[-1].time:%H:%M:%S}",
        f"{sample.name} ({count} replicates)" if count > 1 else sample.name,
        sample.outcome.upper(),
        answers,
        sample.remark,
    )
    return "  ".join(filter(None, parts))


def _with_channels(data: Dataset, pairs: list[str]) -> Dataset:
    if not pairs:
        return data
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise InputError(f"Write --channel {wrong[0]} as MODEL=DATA, such as ch1=ch_4.")
    chosen = dict(pair.split("=", 1) for pair in pairs)
    return replace(data, curves=with_channels(data.curves, chosen))
