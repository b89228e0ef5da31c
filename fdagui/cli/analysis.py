"""Any installed Analysis as a command: its fields are the options."""

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fdagui.cli.inputs import (
    add_exclusion_arguments,
    add_input_arguments,
    input_files,
    open_data,
    project_among,
    with_exclusions,
)
from fdagui.cli.terminal import print_json, print_notes, print_table, progress
from fdagui.data import InputError
from fdagui.files import check_output
from fdagui.plugin import Analysis, Result, Table, Text
from fdagui.plugin.later import now
from fdagui.plugin.parameters import Parameter
from fdagui.plugin.task import Monitor
from fdagui.predict.design.wording import to_answer
from fdagui.recipes.text import values_text
from fdagui.report import report_formats, save_table, table_formats, write_report
from fdagui.running.analyses import analyse, checked_fields
from fdagui.storage.model_file import MODEL_SUFFIX, save_model, saving_notes
from fdagui.storage.project import PROJECT_SUFFIX, Project, Run, save_project

_METAVARS = {
    "column": "COLUMN", "class": "CLASS", "condition": "COLUMN=VALUE", "recipe": "TEXT",
    "steps": "TEXT", "data": "DATA", "model": "MODEL", "int": "N", "float": "NUMBER",
}  # fmt: skip


class AnalysisCommand:
    def __init__(self, method: type[Analysis]) -> None:
        self._method, self.__doc__ = method, method.help()

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_input_arguments(parser)
        add_exclusion_arguments(parser)
        for parameter in self._method.parameters().values():
            add_field(parser, parameter)
        add, formats = parser.add_argument, ", ".join(report_formats())
        add("--seed", type=int, default=0, metavar="N", help="the same seed gives the same result")
        add("--json", action="store_true", help="print one JSON object")
        add("--report", action="append", default=[], metavar="FILE", help=f"{formats}; may repeat")
        add("--save-project", metavar=f"FILE{PROJECT_SUFFIX}", help="save the data and the results")
        add("--save-table", metavar="FILE", help="save the numbers for every curve or point")
        if self._method.makes_model:
            add("--save-model", metavar=f"FILE{MODEL_SUFFIX}", help="save a model to predict with")
        parser.set_defaults(save_model=None)

    def run(self, args: Namespace) -> None:
        typed = {name: getattr(args, f"field {name}") for name in self._method.parameters()}
        with progress() as monitor:
            # Before the data, which may take long to read.
            fields = checked_fields(self._method, typed)
            self._check_outputs(args, typed)
            data = with_exclusions(open_data(args), args)
            result = analyse(self._method, data, seed=args.seed, monitor=monitor, **fields)
        print_notes(result.notes)
        if args.save_model and not result.models:
            print_notes(["No model was saved, since this result has none."])
        try:
            if args.json:
                print_json(result.summary)
            else:
                _print(result)
        finally:
            # Also when whatever reads the output has stopped listening.
            _write_files(args, result)

    def _check_outputs(self, args: Namespace, typed: dict[str, Any]) -> None:
        inputs = input_files(args)
        for name, parameter in self._method.parameters().items():
            inputs += (typed[name] or ()) if parameter.role in ("data", "model") else ()
        for path, suffixes in (
            *((report, report_formats()) for report in args.report),
            (args.save_table, table_formats()),
            (args.save_model, [MODEL_SUFFIX]),
            (args.save_project, [PROJECT_SUFFIX]),
        ):
            if path is not None:
                check_output(path, suffixes, inputs)


def add_field(parser: ArgumentParser, parameter: Parameter) -> None:
    help = (parameter.help[:1].lower() + parameter.help[1:]).replace("%", "%%")
    how: dict[str, Any] = {"dest": f"field {parameter.name}", "required": parameter.required}
    if parameter.type == "bool":
        how |= {"action": BooleanOptionalAction if parameter.default else "store_true"}
    else:
        default: Any = parameter.default
        if default not in (None, "", ()):
            help += f" (default {values_text(default if parameter.repeated else [default])})"
        named = _METAVARS.get(parameter.role) or _METAVARS.get(parameter.type)
        how["metavar"] = "|".join(map(str, parameter.choices)) or named or parameter.name.upper()
        how["type"] = {"int": int, "float": float}.get(parameter.type, str)
        if parameter.repeated or parameter.role in ("data", "model"):
            how["action"] = "append"
        help += "; may repeat" * parameter.repeated
    parser.add_argument(parameter.flag, default=None, help=help, **how)
    # The field takes the place of any reader's option of its name.
    parser.set_defaults(**{parameter.flag[2:].replace("-", "_"): None})


def _print(result: Result) -> None:
    for position, part in enumerate(result.parts):
        if len(result.parts) > 1:
            print("\n" * bool(position) + f"== {part.name} ==")
        _print(part)
    if not result.parts:
        print(result.verdict)
        for caution in result.cautions:
            print(f"Caution: {caution['text']}")
        if asked := result.question:
            yes = f"--test {asked.test}" if asked.test else to_answer(asked.key, True)
            print(f"{asked.text}\n  {asked.yes}  ({yes})")
            print(f"  {asked.no}  ({to_answer(asked.key, False)})")
    with progress() as monitor:
        views = now(result.views if result.printed is None else result.printed, monitor)
    after_text = False
    for view in views:
        if isinstance(view, Table):
            print_table(view)
        elif isinstance(view, Text):
            print("\n" * (not after_text) + f"{view.title}: {view.text}")
        after_text = isinstance(view, Text)


def _write_files(args: Namespace, result: Result) -> None:
    """One file that fails does not cost the others."""
    faults: list[str] = []
    if args.save_project:
        with _writing(f"the project to {args.save_project}", faults) as monitor:
            # Rival recipes are runs of their own. Several targets stay together, with their model.
            runs = result.parts if result.stands_in else (result,)
            project = Project(result.data, tuple(map(Run, runs)))
            save_project(project, args.save_project, monitor)
    if args.save_model and result.models:
        with _writing(f"{next(iter(result.models))} to {args.save_model}", faults) as monitor:
            model = monitor.run(lambda: result.model)
            save_model(model, args.save_model, monitor)
            print_notes(saving_notes(model))
    if args.save_table:
        with _writing(f"the table to {args.save_table}", faults) as monitor:
            save_table(result.complete(monitor), args.save_table)
    source = None if args.where else project_among(args)
    for path in args.report:
        with _writing(f"the report to {path}", faults) as monitor:
            write_report(result, path, project=args.save_project or source, monitor=monitor)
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
