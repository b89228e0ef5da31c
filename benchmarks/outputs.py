"""Seconds for each reader, picture and export as the data grow.

python benchmarks/outputs.py
"""

import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import xlsxwriter
from harness import SIZES, best_time, clock, print_table, size_names
from one_run import generated
from scipy.io import savemat

import fdagui
from fdagui.plugin import Picture
from fdagui.plugin.registry import registry
from fdagui.report import report_formats
from fdagui.storage.reading import write_clean_table

RECIPE = "savgol | fpca | lda"


def write_files(data, folder):
    x, values = data.x, data.values.round(5)
    count, points = values.shape
    write_clean_table(data, folder / "rows.csv")
    ids = ",".join(f"s{row}" for row in range(count))
    in_columns = np.c_[x, values.T]
    np.savetxt(folder / "columns.csv", in_columns, "%.8g", ",", header=f"x,{ids}", comments="")
    long = np.c_[np.repeat(np.arange(count), points), np.tile(x, count), values.ravel()]
    np.savetxt(folder / "long.csv", long, "%.8g", ",", header="id,x,value", comments="")
    np.savez(folder / "arrays.npz", x=x, spectra=values)
    savemat(folder / "arrays.mat", {"x": x, "spectra": values})
    with xlsxwriter.Workbook(folder / "columns.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([["x", *ids.split(",")], *in_columns.tolist()]):
            sheet.write_row(row, 0, cells)
    (folder / "jcamp").mkdir()
    for row, curve in enumerate(values):
        head = f"##TITLE=s{row}\n##JCAMP-DX=4.24\n##NPOINTS={points}\n##XYPOINTS=(XY..XY)"
        path = folder / "jcamp" / f"s{row}.jdx"
        np.savetxt(path, np.c_[x, curve], "%.8g", ",", header=head, footer="##END=", comments="")


def jobs(data, folder):
    write_files(data, folder)
    for path in sorted(folder.iterdir()):
        yield f"Read `{path.name}`", partial(fdagui.read, path)
    yield "Write a clean table", partial(write_clean_table, data, folder / "clean.csv")
    for id, picture in registry().of_kind(Picture).items():
        yield f"Picture: {picture.name()}", partial(fdagui.draw, id, data, colour="class")
    yield f"Validate `{RECIPE}`", partial(fdagui.evaluate, data, "class", RECIPE)
    result = fdagui.evaluate(data, "class", RECIPE)
    fresh = [fdagui.evaluate(data, "class", RECIPE) for _ in range(3)]
    yield "Its model and views", lambda: fresh.pop().complete()
    result.complete()
    for suffix, name in report_formats().items():
        yield f"Report: {name}", partial(fdagui.write_report, result, folder / f"report{suffix}")
    project, path = fdagui.Project(data, (fdagui.Run(result),)), folder / "p.fdaproject"
    yield "Save the project", partial(fdagui.save_project, project, path)
    yield "Open the project", partial(fdagui.load_project, path)
    yield "Predict every curve", partial(result.model.assess, data)
    command = sys.executable, "-m", "fdagui", "run", folder / "rows.csv", "--target", "class"
    command += "--recipe", RECIPE, "--report", folder / "whole.pdf"
    yield (
        "`fdagui run`, from CSV to PDF",
        partial(subprocess.run, command, check=True, capture_output=True),
    )


if __name__ == "__main__":
    seconds = defaultdict(list)
    for size in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            for name, job in jobs(generated(*size), Path(scratch)):
                runs = 1 if size[0] > 1000 else 2
                seconds[name].append(f"{best_time(job, runs, clock)[0]:.2f}")
    print_table(("seconds", *size_names()), ((name, *row) for name, row in seconds.items()))
