"""What `run` and `early` share: their options, and the files that they write."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from fdagui.cli.inputs import (
    add_exclusion_arguments,
    add_input_arguments,
    input_files,
    open_data,
    project_among,
    with_exclusions,
)
from fdagui.cli.terminal import progress
from fdagui.data import Dataset, InputError
from fdagui.files import check_output
from fdagui.plugin.task import Monitor
from fdagui.predict.model.recipe_model import Model
from fdagui.report import REPORT_FORMATS, write_report
from fdagui.report.reproduce import AnyResult
from fdagui.storage.model_file import MODEL_SUFFIX, save_model
from fdagui.storage.project import PROJECT_SUFFIX, Project, Run, save_project


def add_analysis_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser)
    add_exclusion_arguments(parser)
    add = parser.add_argument
    add("--target", required=True, metavar="COLUMN", help="what to predict")
    add("--cv", metavar="SCHEME", help="the validation: kfold:5, loo or holdout:N")
    add("--repeats", type=int, metavar="N", help="how often to repeat it with other splits")
    add("--group", metavar="COLUMN", help="never split curves with the same value; or 'none'")
    add("--seed", type=int, metavar="N", help="the same seed gives the same result (default 0)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add("--json", action="store_true", help="print one JSON object")
    add(
        "--report",
        action="append",
        default=[],
        metavar="FILE",
        help="write .html, .pdf, .docx or .xlsx; may be repeated",
    )
    add("--save-model", metavar=f"FILE{MODEL_SUFFIX}", help="save a model for 'fdagui predict'")
    add("--save-project", metavar=f"FILE{PROJECT_SUFFIX}", help="save the data and the results")


def given_options(args: Namespace, *more: str) -> dict[str, object]:
    """The options that were typed, so that the defaults are those of the Python functions."""
    names = ("cv", "repeats", "group", "seed", "scheduler", *more)
    return {name: value for name in names if (value := getattr(args, name)) is not None}


def prepared_data(args: Namespace) -> Dataset:
    """The data, once it is certain that the files that were asked for can be written."""
    inputs = input_files(args)
    for path, suffixes in (
        *((report, REPORT_FORMATS) for report in args.report),
        (args.save_model, [MODEL_SUFFIX]),
        (args.save_project, [PROJECT_SUFFIX]),
    ):
        if path is not None:
            check_output(path, suffixes, inputs)
    return with_exclusions(open_data(args), args)


def write_files(
    args: Namespace, results: Sequence[AnyResult], model: Model | None, which: str
) -> None:
    """`which` names the model for the user. One file that fails does not cost the others."""
    faults: list[str] = []
    if args.save_project:
        with _writing(f"the project to {args.save_project}", faults) as monitor:
            project = Project(results[0].data, tuple(map(Run, results)))
            save_project(project, args.save_project, monitor)
    if args.save_model and model:
        with _writing(f"{which} to {args.save_model}", faults) as monitor:
            save_model(model, args.save_model, monitor)
    source = None if args.where else project_among(args)
    for path in args.report:
        with _writing(f"the report to {path}", faults) as monitor:
            write_report(results, path, project=args.save_project or source, monitor=monitor)
    if faults:
        raise InputError(" ".join(faults))


@contextmanager
def _writing(what: str, faults: list[str]) -> Iterator[Monitor]:
    try:
        with progress() as monitor:
            yield monitor
        print(f"Saved {what}", file=sys.stderr)
    except InputError as error:
        faults.append(str(error))
