"""No input is replaced, no work is lost, and text stays text."""

import csv
import json
import shutil
import signal
import subprocess
import sys
import threading
import tracemalloc
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fdagui
from fdagui import InputError
from fdagui.cli import main
from fdagui.data.formulas import escape_formula, unescape_formula
from fdagui.plugin import Cancelled, Regressor
from fdagui.plugin.task import Monitor
from fdagui.report import write_table
from fdagui.storage.project import ChangedOnDisk
from fdagui.storage.reading import write_clean_table

FORMULAS = ["=2+2", "+3+4", "-3+4", "@SUM(A1)", "'=quoted", "-3", "it's"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    values, x = rng.normal(size=(21, 12)).cumsum(axis=1), np.arange(400.0, 412)
    ids = [*FORMULAS, *(f"s{k}" for k in range(14))]
    data = fdagui.Dataset.from_arrays(values, x, {"amount": values[:, 4]}, ids)
    (tmp_path / "spectra").mkdir()
    for k in range(3):
        np.savetxt(tmp_path / "spectra" / f"s{k}.txt", np.column_stack([x, values[k] + 0.01]))
    for name in ("data.csv", "data.xlsx"):
        write_clean_table(data, tmp_path / name)
    fdagui.fit(data, "amount", "pls(components=3)").save(tmp_path / "m.fdamodel")
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


@pytest.mark.parametrize(
    "line",
    [
        "convert spectra --out spectra/s1.txt",
        "convert ~/data.csv --out data.csv",
        "convert data.csv --out ~/spectra/../data.csv",
        "convert data.csv --out link.csv",
        "predict m.fdamodel data.xlsx --out data.xlsx",
        "report cropped.fdaproject --out data.xlsx",
        "convert cropped.fdaproject --out data.xlsx",
    ],
)
def test_no_command_replaces_an_input(folder, capsys, line):
    (folder / "link.csv").hardlink_to("data.csv")
    edited = fdagui.read("data.xlsx").take(range(20))
    run = fdagui.Run(fdagui.evaluate(edited, "amount", "pls(components=1)"))
    fdagui.save_project(fdagui.Project(edited, (run,)), "cropped.fdaproject")
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    assert main(line.split()) == 2
    assert "one of the inputs" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


def test_python_is_guarded_too_but_a_model_may_replace_a_model(folder):
    model = fdagui.load_model("m.fdamodel")
    table = model.assess(fdagui.read("data.csv")).table
    for write in (lambda: write_table(table, "data.csv"), lambda: model.save("data.csv")):
        with pytest.raises(InputError, match="one of the inputs"):
            write()
    model.save("m.fdamodel")


def test_a_project_that_changed_on_disk_is_not_overwritten_unasked(folder):
    fdagui.save_project(fdagui.Project(fdagui.read("data.csv")), "p.fdaproject")
    first, second = fdagui.load_project("p.fdaproject"), fdagui.load_project("p.fdaproject")
    for notes in ("first", "first again"):
        fdagui.save_project(replace(first, notes=notes), "p.fdaproject")
    with pytest.raises(ChangedOnDisk):
        fdagui.save_project(second, folder / "p.fdaproject")
    assert fdagui.load_project("p.fdaproject").notes == "first again"
    fdagui.save_project(second, "p.fdaproject", overwrite=True)
    assert fdagui.load_project("p.fdaproject").notes == ""


@given(st.text("=+-@'\t 3a.", max_size=5))
def test_escaped_text_comes_back(text):
    assert unescape_formula(escape_formula(text)) == text


@pytest.mark.parametrize("line", ["convert data.csv", "predict m.fdamodel data.csv"])
def test_ids_are_never_formulas(folder, line):
    assert main([*line.split(), "--out", "out.csv"]) == 0
    with (folder / "out.csv").open(newline="") as file:
        written = [row[0] for row in csv.reader(file)][1:8]
    assert written == [*(f"'{id}" for id in FORMULAS[:5]), "-3", "it's"]


def test_ids_read_back_unchanged(folder):
    assert list(fdagui.read("data.csv").ids[:7]) == FORMULAS


def test_a_truncated_file_does_not_stop_the_batch(folder, capsys):
    (folder / "spectra" / "empty.txt").write_text("")
    lines = (folder / "spectra" / "s0.txt").read_text().splitlines()
    (folder / "spectra" / "s0.txt").write_text("\n".join(lines[:7]))
    assert main(["predict", "m.fdamodel", "spectra", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    short, *rest = answer["predictions"]
    assert (short["prediction"], short["cautions"]) == (None, ["not_covered"])
    assert [type(each["prediction"]) for each in rest] == [float, float]
    assert "skipped_file" in [caution["code"] for caution in answer["cautions"]]
    assert main(["predict", "m.fdamodel", "spectra/s0.txt"]) == 2


def test_a_report_does_not_tell_where_the_data_are(folder):
    result = fdagui.evaluate(fdagui.read(folder / "data.csv"), "amount", "pls(components=1)")
    fdagui.write_report(result, "report.html")
    text = (folder / "report.html").read_text(encoding="utf-8")
    assert "fdagui run data.csv" in text and folder.name not in text


@pytest.mark.parametrize("honest", [True, False])
def test_a_small_file_that_unpacks_hugely_is_refused_cheaply(folder, honest):
    with zipfile.ZipFile("m.fdamodel") as old, zipfile.ZipFile("big.fdamodel", "w", 8) as new:
        new.writestr("manifest.json", old.read("manifest.json"))
        new.writestr("state.json", b"[" + b"[]," * 10_000_000 + b"[]]")
        if not honest:
            new.getinfo("state.json").file_size = 1000
    tracemalloc.start()
    with pytest.raises(InputError, match="too large" if honest else "damaged"):
        fdagui.load_model("big.fdamodel")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6


def test_cancel_does_not_wait_for_a_method_that_cannot_hear_it(folder, install):
    monitor, released = Monitor(), threading.Event()

    class Deaf(Regressor):
        """Stands for one long call into a library."""

        id = "deaf"

        def fit(self, features, target, task, /):
            monitor.cancel()
            assert released.wait(60)

    install(Deaf)
    try:
        with pytest.raises(Cancelled):
            fdagui.evaluate(fdagui.read("data.csv"), "amount", "deaf", monitor=monitor)
    finally:
        released.set()


@posix_only
def test_ctrl_c_ends_a_command_whose_method_never_returns(folder):
    script = (
        "import sys, threading, fdagui.cli, fdagui_builtin.regressors.pls as pls\n"
        "def stuck(*_): print('stuck', file=sys.stderr, flush=True); threading.Event().wait()\n"
        "pls.Pls.fit = pls.Pls.path = stuck\n"
        "sys.exit(fdagui.cli.main())"
    )
    words = ["run", "data.csv", "--target", "amount", "--recipe", "pls"]
    with subprocess.Popen([sys.executable, "-c", script, *words], stderr=subprocess.PIPE) as child:
        try:
            assert b"stuck" in child.stderr.readline()
            child.send_signal(signal.SIGINT)
            assert child.wait(60) == 130
        finally:
            child.kill()


@posix_only
def test_a_full_disk_gives_a_message_and_keeps_the_old_file(folder, samples):
    shutil.copy("data.xlsx", "out.xlsx")
    script = (
        "import resource, sys, fdagui.cli\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))\n"
        "sys.exit(fdagui.cli.main())"
    )
    words = ["convert", samples / "tecator.csv", "--out", "out.xlsx"]
    done = subprocess.run([sys.executable, "-B", "-c", script, *words], capture_output=True)
    assert done.returncode == 2 and b"Nothing was changed" in done.stderr
    assert b"Traceback" not in done.stderr
    assert (folder / "out.xlsx").read_bytes() == (folder / "data.xlsx").read_bytes()
