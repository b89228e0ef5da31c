"""`fdagui predict --watch`."""

import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from fdagui.cli.terminal import print_notes
from fdagui.data import Dataset, InputError
from fdagui.plugin.views import shown
from fdagui.running.routine.log import Log
from fdagui.running.routine.measurements import Sample
from fdagui.running.routine.specification import Specification
from fdagui.running.routine.watching import WatchedFolder


def watch(log: Log, args: Namespace, open_data: Callable[[Namespace], Dataset]) -> None:
    """Until Ctrl-C. The log is written whole after each file, so no other ending harms it."""
    if len(args.data) > 1:
        raise InputError("--watch takes one folder.")
    if args.settle is not None and not 0 <= args.settle <= 3600:
        raise InputError("--settle takes 0 to 3600 seconds.")

    def read(path: Path) -> Dataset:
        return open_data(Namespace(**vars(args) | {"data": [str(path)]}))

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
