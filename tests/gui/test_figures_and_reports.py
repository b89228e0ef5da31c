import re

import pytest
from PySide6.QtWidgets import QApplication, QMessageBox

import fdagui


def test_a_figure_starts_from_the_view_and_keeps_its_style(user, lines, tmp_path):
    user.open(lines)
    grid = user.panels.curves.grid
    grid.views[0].canvas.box.setRange(xRange=(2, 6), yRange=(0, 10), padding=0)
    grid.save_figure()
    dialog = user.dialog
    user.wait_for(lambda: not dialog.preview.drawn.isNull())
    assert (dialog.fields["x_from"].text(), dialog.fields["x_to"].text()) == ("2", "6")

    user.choose(dialog.preset, "One column (85 mm)")
    user.type(dialog.fields["height"], "tall", enter=False)
    user.wait_for(lambda: "must be a number" in dialog.fault.text())
    user.type(dialog.fields["height"], "60", enter=False)
    user.type(dialog.fields["heading"], "Levels <1>", enter=False)
    user.click(dialog.copy)
    assert QApplication.clipboard().image().width() == pytest.approx(85 / 25.4 * 300, abs=1)
    QApplication.clipboard().clear()
    user.picks(path := tmp_path / "levels.svg")
    user.answer("Save…")
    text = path.read_text(encoding="utf-8")
    assert "Levels &lt;1&gt;</text>" in text
    size = re.search(r'width="([\d.]+)pt" height="([\d.]+)pt"', text).groups()
    assert [float(each) / 72 * 25.4 for each in size] == pytest.approx([85, 60])

    user.picks(project := tmp_path / "levels.fdaproject")
    user.command("save")
    assert fdagui.load_project(project).figure_style.width == 85


def test_a_report_holds_the_runs_in_the_users_order(user, lines, tmp_path):
    user.open(lines)
    user.run("fpca(components=2) | lda")
    user.workspace.set_plan(target="height", goal=None)
    user.run("pls(components=1)")
    user.command("compare")
    user.picks(path := tmp_path / "both.html")
    user.command("report")
    user.click(user.field("Move down"))
    user.answer("Export…")
    assert not user.window.findChildren(QMessageBox)
    text = path.read_text(encoding="utf-8")
    assert text.index("1. Predicting height") < text.index("2. Predicting class")
