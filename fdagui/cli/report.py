"""Write the report of a saved project, with no refit.

fdagui report study.fdaproject --out report.pdf
"""

import sys
from argparse import ArgumentParser, Namespace

from fdagui.cli.terminal import print_notes, progress
from fdagui.files import check_output
from fdagui.report import report_formats, write_report
from fdagui.storage.project import load_project


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", help="a .fdaproject file")
    parser.add_argument("--out", required=True, metavar="FILE", help=", ".join(report_formats()))


def run(args: Namespace) -> None:
    check_output(args.out, report_formats(), [args.project])
    with progress() as monitor:
        project = load_project(args.project, monitor, verify=False)
    print_notes(project.warnings)
    with progress() as monitor:
        write_report(
            [run.result for run in project.runs],
            args.out,
            names=[run.name for run in project.runs],
            comments=[run.comment for run in project.runs],
            notes=project.notes,
            project=args.project,
            style=project.figure_style,
            monitor=monitor,
        )
    print(f"Saved the report to {args.out}", file=sys.stderr)
