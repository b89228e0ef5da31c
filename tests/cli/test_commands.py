import csv
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import openpyxl
import pytest

import fdagui
from fdagui.cli import COMMANDS, main
from fdagui.report import as_command, as_python

PROGRAM = [sys.executable, "-m", "fdagui"]
QUICK = "run small.csv --target class --recipe lda"
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell or terminal")


@pytest.fixture(autouse=True)
def folder(tmp_path, samples, monkeypatch):
    """The working folder, with Tecator and a small table whose last two curves have no class."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(samples / "tecator.csv", tmp_path)
    rng, lines = np.random.default_rng(0), ["id,class,code," + ",".join(map(str, range(10, 22)))]
    for row in range(32):
        values = rng.normal(0, 1, 12) + row % 2 * np.arange(12) / 2
        label = ("Łow", "a<b")[row % 2] if row < 30 else ""
        lines.append(",".join(map(str, (f"s{row}", label, row % 2, *values))))
    (tmp_path / "small.csv").write_text("\n".join(lines), encoding="utf-8")
    return tmp_path


@pytest.fixture
def run(capsys):
    def command(line, status=0):
        returned = main(shlex.split(line))
        out, err = capsys.readouterr()
        assert returned == status, err
        answer = json.loads(out, parse_constant=pytest.fail) if "--json" in line and out else None
        return SimpleNamespace(out=out, err=err, json=answer)

    return command


def test_tecator_end_to_end(run, folder):
    line = "run tecator.csv --target class --recipe 'bspline | fpca | svm' --report report.html"
    answer = run(f"{line} --json").json
    assert answer["task"] == "classification"
    assert answer["results"][0]["metrics"]["accuracy"] >= 0.95
    assert "The curves predict class" in (folder / "report.html").read_text("utf-8")
    (result,) = run("run tecator.csv --target fat --recipe pls --json").json["results"]
    low, high = result["intervals"]["rmse"]
    assert low < result["metrics"]["rmse"] < min(high, 3)


def test_results_follow_the_recipes_and_the_best_is_saved(run):
    weak, strong = "crop(start=10, stop=11) | lda", "rkvs(points=2) | lda"
    said = run(
        f"run small.csv --target class --recipe '{weak}' --recipe '{strong}' --json "
        "--save-model m.fdamodel"
    )
    assert [result["recipe"] for result in said.json["results"]] == [weak, strong]
    assert said.json["results"][1]["selected"] == fdagui.load_model("m.fdamodel").selected != []
    assert f"the best of the 2 recipes ({strong})" in said.err


def test_auto_comes_before_its_candidates_and_the_simplest_can_be_saved(run):
    answer = run("run small.csv --target class --simplest --save-model m.fdamodel --json").json
    whole, *candidates = answer["results"]
    assert whole["recipe"] == "auto"
    assert whole["simplest"] in [candidate["recipe"] for candidate in candidates]
    assert fdagui.load_model("m.fdamodel").recipe == whole["simplest"]


def test_unlabelled_curves_are_predicted_and_notes_stay_off_the_results(run):
    said = run(QUICK)
    assert said.out.startswith("The curves predict class")
    assert [line.split()[:2] for line in said.out.splitlines()[-2:]] == [
        ["s30", "Łow"],
        ["s31", "a<b"],
    ]
    assert "Note: No value of 'class'" in said.err
    assert "\r" not in said.err
    assert [each["id"] for each in run(f"{QUICK} --json").json["unlabelled"]] == ["s30", "s31"]


def test_predictions_are_the_same_in_every_format(run, folder):
    run(f"{QUICK} --save-model m.fdamodel")
    answer = run("predict m.fdamodel small.csv --json --out p.csv").json
    assert "trained on 30 of these" in run("predict m.fdamodel small.csv --out p.xlsx").out
    with (folder / "p.csv").open(encoding="utf-8-sig", newline="") as file:
        tables = list(csv.reader(file)), list(openpyxl.load_workbook("p.xlsx").active.values)
    for _, *rows in tables:
        for row, each in zip(rows, answer["predictions"], strict=True):
            assert (*row[:2], row[4] == "yes") == (each["id"], each["prediction"], each["unusual"])
            assert list(map(float, row[2:4])) == pytest.approx(list(each["probabilities"].values()))
    assert "metrics" not in answer and answer["model"]["curves"] == 30
    assert "the model needs 10 to 21" in run("predict m.fdamodel tecator.csv", status=2).err


def test_early_gives_a_time_and_a_model_that_stops(run):
    line = "early small.csv --target class --recipe lda --repeats 5 --stopping"
    answer = run(f"{line} --save-model m.fdamodel --json").json
    assert answer["time"] in [point["time"] for point in answer["curve"]]
    stops = run("predict m.fdamodel small.csv --json").json["predictions"]
    assert min(each["stopped_at"] for each in stops) < 21


def test_a_report_is_made_from_a_project_alone(run, folder):
    verdict = run(f"{QUICK} --save-project p.fdaproject").out.partition("\n")[0]
    (folder / "small.csv").unlink()
    run("report p.fdaproject --out r.xlsx")
    assert (verdict,) in openpyxl.load_workbook("r.xlsx")["Summary"].values


def test_methods_are_listed_and_described(run):
    answer = run("methods --json").json
    assert {method["id"]: method["kind"] for method in answer["methods"]}[
        "fpca"
    ] == "representation"
    assert answer["failed"] == []
    assert "components: tuned over" in run("methods fpca").out
    assert all(method["id"] in run("methods").out for method in answer["methods"][::10])


@pytest.mark.parametrize("command", COMMANDS)
def test_help(run, command):
    assert command in run("--help").out
    assert run(f"{command} --help").out.startswith(f"usage: fdagui {command}")


def test_version(run):
    assert run("--version").out == f"fdagui {fdagui.__version__}\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("runn small.csv", "Did you mean 'run'?"),
        ("smal.csv", "Did you mean 'small.csv'?"),
        ("run nothing.csv --target class", "nothing.csv"),
        ("run small.csv", "--target"),
        ("run small.csv --traget class", "Did you mean '--target'?"),
        ("run small.csv --target clas", "Did you mean 'class'?"),
        ("run small.csv --target class --recipe 'fpac | lda'", "Did you mean 'fpca'?"),
        ("run small.csv --target class --recipe 'svm(kernal=linear)'", "Did you mean 'kernel'?"),
        (f"{QUICK} --seed one", "--seed"),
        (f"{QUICK} --task regresion", "Did you mean 'regression'?"),
        (f"{QUICK} --exclude s1,x31", "Did you mean 's31'?"),
        (f"{QUICK} --exclude-rows 33", "from 1 to 32"),
        (f"{QUICK} --simplest", "Auto"),
        ("early small.csv --target class --rule wilcox", "Did you mean 'wilcoxon'?"),
        ("predict small.csv small.csv", "not an fdagui model"),
        ("predict m.fdamodel small.csv", "m.fdamodel"),
        ("predict m.fdamodel small.csv --out ./small.csv", "one of the inputs"),
        ("predict m.fdamodel . --out small.csv", "one of the inputs"),
        ("methods fpac", "Did you mean 'fpca'?"),
    ],
)
def test_bad_input_gets_one_message(run, line, message):
    said = run(line, status=2)
    assert message in said.err
    assert (said.out, said.err.count("\n")) == ("", 1)


@pytest.mark.parametrize(
    "output",
    ["--report r.txt", "--report no/r.pdf", "--save-model m.csv", "--save-project f.fdaproject"],
)
def test_an_impossible_output_is_refused_before_the_run(run, folder, monkeypatch, output):
    (folder / "f.fdaproject").mkdir()
    monkeypatch.setattr("fdagui.cli.analysis.analyse", pytest.fail)
    assert "Cannot write" in run(f"{QUICK} {output}", status=2).err


def test_files_alone_open_the_window_if_there_is_a_display(run, folder, monkeypatch):
    opened = []
    monkeypatch.setitem(sys.modules, "fdagui.gui.app", SimpleNamespace(main=opened.extend))
    run("small.csv")
    assert [path.name for path in opened] == ["small.csv"]
    monkeypatch.setattr(sys, "platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert "no display" in run("", status=2).err


def test_predict_loads_nothing_heavy_and_survives_an_ascii_console(run):
    run(f"{QUICK} --save-model m.fdamodel")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *PROGRAM[1:], "predict", "m.fdamodel", "small.csv"],
        env={**os.environ, "PYTHONIOENCODING": "ascii"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "\\u0141ow" in done.stdout
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert not imported & {"sklearn", "numba", "matplotlib", "PySide6", "scipy.stats"}


@posix_only
def test_a_terminal_shows_progress_and_ctrl_c_stops_cleanly(folder):
    screen, terminal = os.openpty()
    words = shlex.split(f"{QUICK} --permutations 100000 --save-model m.fdamodel")
    with subprocess.Popen([*PROGRAM, *words], stderr=terminal) as program:
        shown = os.read(screen, 1000)
        program.send_signal(signal.SIGINT)
        while b"Stopped" not in shown and b"Traceback" not in shown:
            shown += os.read(screen, 1000)
    os.close(screen), os.close(terminal)
    assert (program.returncode, b"%" in shown) == (130, True)
    assert not (folder / "m.fdamodel").exists()


def analyses(data):
    yield fdagui.evaluate(data, "class", "fpca | lda", cv="holdout:8", repeats=3, seed=4)
    # pls makes this a regression, which knn alone would not be.
    yield fdagui.compare(data, "code", ["knn", "pls"], group="id", permutations=2)[0]
    yield fdagui.early(data, "class", "lda", margin=0.2, repeats=4, seed=2)


@posix_only
@pytest.mark.parametrize("edited", [False, True])
def test_the_command_and_the_script_reproduce_a_result(run, folder, edited):
    path = (folder / "small.csv").rename("it's small.csv")
    original = data = fdagui.read(path, layout="rows", keep_spellings=True, where=["code=0,1"])
    if edited:
        data = replace(data.take(range(1, 32)), ids=tuple(f"a,{row // 2}" for row in range(31)))
    for result in analyses(replace(data, excluded=(2, 5))):
        # The project has moved on since the run.
        project = fdagui.Project(replace(original, excluded=(9,)), (fdagui.Run(result),))
        fdagui.save_project(project, "p.fdaproject")
        command = as_command(result, "p.fdaproject")
        assert ("p.fdaproject" in command) == edited
        answer = run(command.removeprefix("fdagui") + " --json").json
        scope = {"print": id}
        exec(as_python(result, "p.fdaproject"), scope)
        if result.request.analysis == "run":
            assert answer["results"][0]["metrics"] == scope["result"].metrics == result.metrics
        else:
            assert answer["curve"] == scope["result"].curve == result.curve
