import json
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QTableView

import fdagui
from fdagui.cli import main
from fdagui.gui import exports
from fdagui.gui.predict import PredictWindow
from fdagui.plugin import Answers, Card, Caution, Model
from fdagui.storage.reading import write_clean_table


class Tallest(Model):
    """A third party's model, with no target and no recipe."""

    limit: float

    @property
    def description(self):
        return f"above {self.limit:g}"

    def assess(self, new, /):
        peaks = new.values.max(axis=1)
        close = Caution(code="close", text="Close to the limit")
        cautions = tuple((close,) if abs(peak - self.limit) < 0.7 else () for peak in peaks)
        columns = {"tall": np.where(peaks > self.limit, "yes", "no"), "peak": peaks}
        return Answers(new, columns, cautions=cautions)


def predict_window(user, *paths):
    user.drop(user.window, *paths)
    return user.window.findChildren(PredictWindow)[-1]


def test_any_model_predicts_in_the_window_and_on_the_command_line(user, lines, tmp_path, capsys):
    card = Card("height", "No clear evidence.", "unclear")
    Tallest(12.0, card=card).save(path := tmp_path / "tall.fdamodel")
    window = predict_window(user, path, lines)
    assert window.doubts.isVisible() and "No clear evidence" in window.doubts.text()
    assert window.cautions.isVisible() and "(c12): Close to the limit" in window.cautions.text()
    cells = window.tabs.findChild(QTableView).model()
    coloured = [cells.index(row, 0).data(Qt.ItemDataRole.BackgroundRole) for row in range(24)]
    assert [row for row, colour in enumerate(coloured) if colour is not None] == [12]

    assert main(["predict", str(path), str(lines), "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert [each["prediction"] for each in answer["predictions"]] == ["no"] * 12 + ["yes"] * 12
    assert answer["predictions"][12]["cautions"] == ["close"]
    assert answer["cautions"][0]["code"] == "evidence_unclear" and answer["model"]["date"]


def test_export_does_not_replace_what_was_predicted(user, lines, tmp_path):
    Tallest(12.0).save(tmp_path / "tall.fdamodel")
    window, before = predict_window(user, tmp_path / "tall.fdamodel", lines), lines.read_bytes()
    user.picks(lines)
    user.click(window.export)
    assert "one of the inputs" in user.dialog.text() and lines.read_bytes() == before


@pytest.fixture
def trials(tmp_path):
    """A model of trials that were saved as a file each, with a column for each channel."""
    rng, x = np.random.default_rng(0), np.linspace(0, 1, 30)
    (tmp_path / "trials").mkdir()
    for k in range(13):
        shape = np.sin(np.outer(x, [3, 5, 7]) + rng.normal(0, 0.1, 3)) * (1 + k / 10)
        path = tmp_path / ("trials" if k < 12 else "") / f"t{k}.csv"
        rows = np.column_stack([x, shape])
        np.savetxt(path, rows, "%.5f", ",", header="time,ax,ay,az", comments="")
    data = fdagui.read(tmp_path / "trials")
    data = replace(data, columns={"load": np.arange(12) + 0.5})
    fdagui.fit(data, "load", "pls(components=2)").save(tmp_path / "m.fdamodel")
    return tmp_path


def test_one_new_trial_is_read_as_the_training_files_were(user, trials, capsys):
    window = predict_window(user, trials / "m.fdamodel", trials / "t12.csv")
    assert window.prediction.values == pytest.approx([12.5], abs=1.5)
    assert main(["predict", str(trials / "m.fdamodel"), str(trials / "t12.csv"), "--json"]) == 0
    [only] = json.loads(capsys.readouterr().out)["predictions"]
    assert only["prediction"] == pytest.approx(window.prediction.values[0])


def test_channels_of_other_names_are_asked_about(user, trials, capsys):
    data = fdagui.read(trials / "trials")
    axes = replace(data.curves.axes, channels=("ch_4", "ch_5", "ch_6"))
    write_clean_table(replace(data, curves=replace(data.curves, axes=axes)), trials / "new.csv")
    expected = fdagui.load_model(trials / "m.fdamodel").predict(data)
    window = predict_window(user, trials / "m.fdamodel", trials / "new.csv")
    assert window.prediction is None and user.field("ay").currentText() == "ch_5"
    user.answer("Predict")
    assert window.prediction.values == pytest.approx(expected)

    line = ["predict", str(trials / "m.fdamodel"), str(trials / "new.csv")]
    assert main(line) == 2 and "--channel ax=ch_4" in capsys.readouterr().err
    assert main([*line, *(f"--channel=a{a}=ch_{k}" for k, a in enumerate("xyz", 4))]) == 0


def test_patients_with_one_visit_are_read_as_the_training_file_was(tmp_path, capsys):
    rng, rows = np.random.default_rng(0), ["patient,dose,time,level"]
    for k in range(40):
        dose, times = rng.uniform(1, 9), np.sort(rng.uniform(0, 100, 1 + k % 7))
        rows += [f"p{k},{dose:.2f},{t:.1f},{dose + t / 50 + rng.normal(0, 0.1):.2f}" for t in times]
    (tmp_path / "old.csv").write_text("\n".join(rows))
    (tmp_path / "new.csv").write_text("patient,time,level\nq1,40,3.8\nq2,55,8.1\n")
    model = fdagui.fit(fdagui.read(tmp_path / "old.csv"), "dose", "fpca(components=1) | pls")
    model.save(tmp_path / "m.fdamodel")
    assert main(["predict", str(tmp_path / "m.fdamodel"), str(tmp_path / "new.csv"), "--json"]) == 0
    said = json.loads(capsys.readouterr().out)["predictions"]
    assert [each["prediction"] for each in said] == pytest.approx([3, 7], abs=0.6)


def test_copied_text_is_never_a_formula(qapp):
    exports.copy_cells([["=2+2", "+3+4", "-3+4", "s1", -3]])
    assert QApplication.clipboard().text() == "'=2+2\t'+3+4\t'-3+4\ts1\t-3\n"


def test_a_watched_folder_fills_a_list_that_is_not_lost_unasked(user, trials, monkeypatch):
    monkeypatch.setattr("fdagui.running.routine.watching.SETTLE_SECONDS", 0)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(trials / "in"))
    (trials / "in").mkdir()
    window = predict_window(user, trials / "m.fdamodel", trials / "trials" / "t3.csv")
    user.click(window.limits)
    user.type(user.field("Highest load"), "5,5", enter=False)
    user.answer("OK")
    user.click(window.watch_button)
    (trials / "trials" / "t9.csv").rename(trials / "in" / "t9.csv")
    user.wait_for(lambda: len(window.list.table.cells) == 2)
    assert [cells[1:3] for cells in window.list.table.cells] == [("t9", "fail"), ("t3", "pass")]
    assert window.chart.isVisible()

    user.window.close()
    user.answer("Cancel")
    assert user.window.isVisible() and window.watched
    user.click(window.watch_button)
    window.close()
    user.picks(trials / "log.csv")
    user.answer("Export…")
    assert user.dialog is None and (trials / "log.csv").read_text().count("m.fdamodel") == 2
    assert "at most 5.5" in predict_window(user, trials / "m.fdamodel").specification.text()
