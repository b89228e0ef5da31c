"""A model in daily use: limits, replicates, the log and a watched folder."""

import csv
import json
import time

import numpy as np
import pytest

import fdagui
from fdagui import Dataset, InputError, Log
from fdagui.cli import main
from fdagui.plugin import Answers, Card, Caution, Model
from fdagui.running.routine.watching import WatchedFolder

X = np.arange(20.0)


class Level(Model):
    """A curve's mean. It doubts a negative one, and refuses a short one."""

    @property
    def description(self):
        return "the mean"

    def assess(self, new, /):
        if len(new.curves.x) < 10:
            raise InputError("Too short.")
        levels = new.values.mean(axis=1)
        odd = (Caution(code="odd", text="Negative"),)
        return Answers(new, {"level": levels}, cautions=tuple(odd * bool(k < 0) for k in levels))


MODEL = Level(card=Card("level", range=(0, 10)))


def curves(**levels):
    return Dataset.from_arrays(np.outer(list(levels.values()), X * 0 + 1), X, ids=levels)


def scan(level, points=20):
    return "".join(f"{x},{level + (x % 2 - 0.5) / 10}\n" for x in range(100, 100 + points))


def outcomes(log):
    return {sample.name: sample.outcome for sample in log.samples}


def test_a_sample_is_judged_by_its_replicates_mean_and_never_passes_with_a_caution():
    log = Log(MODEL, "-5..5", "name")
    log.add(curves(a_1=3, b_1=4, c_1=1, d_1=1, e=np.nan, f=5))
    log.add(curves(a_2=6, b_2=7, c_2=-1, d_2=np.nan))
    expected = ["pass", "fail", "check", "check", "no result", "pass"]
    assert outcomes(log) == dict(zip("abcdef", expected, strict=True))
    [a] = [sample for sample in log.samples if sample.name == "a"]
    assert a.answers == {"level": 4.5} and "1 replicate outside" in a.remark
    assert a.deviations["level"] == pytest.approx(np.std([3, 6], ddof=1))
    assert log.add(curves(a_2=6)) == []


@pytest.mark.parametrize("limits", ["5-9", "9..5", "..", "a..b", "fat=1..2", "1...5", "1..2..3"])
def test_limits_that_could_be_misread_are_refused(limits):
    with pytest.raises(InputError):
        Log(MODEL, limits)


def test_every_kind_of_model_is_judged():
    rng, amounts = np.random.default_rng(0), np.linspace(1, 9, 40)
    values = np.outer(amounts, np.sin(X)) + rng.normal(0, 0.05, (40, 20))
    columns = {"a": amounts, "b": 10 * amounts, "kind": np.where(amounts < 5, "low", "high")}
    data = Dataset.from_arrays(values, X, columns)
    new = [2 * np.sin(X), 7 * np.sin(X), 2 * np.sin(X) + 0.5 * np.cos(3 * X)]
    new = Dataset.from_arrays(new, X, ids=["low", "high", "foreign"])
    both = fdagui.analyse("run", data, target=["a", "b"], recipe="pls(components=1)", group="none")
    for model, limits, expected in (
        (fdagui.fit(data, "a", "pls(components=1)"), "..5", ["pass", "fail", "check"]),
        (fdagui.fit(data, "kind", "knn"), "Low", ["pass", "fail", "check"]),
        (both.model, ["a=1..", "b=..50"], ["pass", "fail", "check"]),
        (fdagui.analyse("authenticate", data, group="none").model, (), ["pass", "pass", "fail"]),
    ):
        (log := Log(model, limits)).add(new)
        assert list(outcomes(log).values()) == expected
        assert [each.distance > 1 for each in log.measurements] == [False, False, True]


def test_a_file_is_waited_for_while_it_is_written(tmp_path, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    log, watched = Log(MODEL, "1..5"), WatchedFolder(tmp_path, MODEL)

    def after(seconds):
        watched.poll()
        clock[0] += seconds
        for arrival in watched.poll():
            log.record(arrival)
        return [(each.name, each.outcome) for each in log.samples]

    (path := tmp_path / "s.csv").write_text(scan(3, 6))
    assert after(1) == after(2) == [] and watched.waiting == ("s.csv",)
    assert after(11) == [("s", "no result")]
    path.write_text(scan(3, 12))
    assert after(3) == [("s", "pass")]
    path.write_text(scan(3))
    assert after(3) == [("s", "pass")]
    # The next sample, saved under the same name.
    path.write_text(scan(70))
    assert after(3) == [("s", "pass"), ("s", "fail")]
    for name in ("log.csv", "log.xlsx"):
        log.save(tmp_path / name)
    assert len(after(3)) == len(after(11)) == 2 and not watched.waiting


def test_the_command_watches_until_ctrl_c_and_keeps_an_earlier_log(tmp_path, monkeypatch, capsys):
    (folder := tmp_path / "in").mkdir()
    MODEL.save(model := tmp_path / "level.fdamodel")
    files = [("a_1", scan(2)), ("bad", "no,curves\nhere,at all"), ("a_2", scan(3)), ("b", scan(8))]

    def sleep(_):
        if not files:
            raise KeyboardInterrupt
        name, text = files.pop(0)
        (folder / f"{name}.csv").write_text(text)

    monkeypatch.setattr(time, "sleep", sleep)
    line = ["predict", str(model), str(folder), "--watch", "--settle=0", "--limits=1..5"]
    line += ["--replicates=name", "--out", str(folder / "log.csv")]
    assert main(line) == 0 and "a (2 replicates)  PASS  level 2.5" in capsys.readouterr().out
    rows = {row["id"]: row for row in csv.DictReader((folder / "log.csv").read_text().splitlines())}
    results = {id: row["result"] for id, row in rows.items()}
    assert results == {"a_1": "pass", "a_2": "pass", "bad": "no result", "b": "fail"}
    assert rows["b"]["model"] == model.name and rows["b"]["time"].startswith(time.strftime("%Y"))

    assert main([*line, "--json"]) == 0 and len(list(folder.glob("log*.csv"))) == 2
    assert {"a", "b"} <= {each["sample"] for each in json.loads(capsys.readouterr().out)["samples"]}
