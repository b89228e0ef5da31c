import threading

import pytest
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QColorDialog

from fdagui.data import Note
from fdagui.gui.views.plot import PlotView
from fdagui.plugin import IMPORTANCE, Picture, Plot


@pytest.fixture
def user(user, lines):
    user.open(lines)
    return user


def main_plot(user):
    return user.panels.curves.grid.views[0].canvas


def importance_plot(user):
    [section] = [s for s in user.workspace.shown.result.sections if s.key == IMPORTANCE]
    return next(each for each in user.page(section.title) if isinstance(each, PlotView)).canvas


def report_of(user, tmp_path):
    user.picks(tmp_path / "report.html")
    user.click(user.bench.export)
    return (tmp_path / "report.html").read_text(encoding="utf-8")


def test_naming_the_axes_reaches_an_earlier_run_and_its_report(user, tmp_path):
    user.run("fpca | lda")
    user.command("axes")
    user.type(user.field("x is"), "wavenumber", enter=False)
    user.type(user.field("Unit of x"), "cm-1")
    for canvas in (main_plot(user), importance_plot(user)):
        assert canvas.plot.x_label == "wavenumber (cm⁻¹)"
        assert canvas.box.xInverted() and canvas.strip.xInverted()
    assert not user.panels.results.warning.isVisible()
    report = report_of(user, tmp_path)
    assert "wavenumber (cm⁻¹)" in report and "0 to 10 cm⁻¹" in report

    user.command("reverse_x")
    assert not (main_plot(user).box.xInverted() or importance_plot(user).box.xInverted())
    user.command("undo")
    user.command("undo")
    assert importance_plot(user).plot.x_label == "x"


def test_a_class_keeps_its_chosen_colour_in_pictures_runs_reports_and_projects(user, tmp_path):
    user.run("fpca | lda")
    user.command("colours")
    user.answer("R&&D")
    picker = user.window.findChild(QColorDialog)
    picker.setCurrentColor(QColor("#123456"))
    picker.accept()
    user.settle()
    user.answer("OK")
    assert main_plot(user).selectable[0].groups[0][1].name() == "#123456"
    assert importance_plot(user).selectable[0].groups[0][1].name() == "#123456"
    user.choose(user.panels.curves.picture, "Class means")
    assert main_plot(user).plot.colours[0] == "#123456"
    assert "#123456" in report_of(user, tmp_path)
    user.picks(tmp_path / "work.fdaproject")
    user.command("save")
    user.open(tmp_path / "work.fdaproject")
    assert user.workspace.data.colours == {"class": {"R&D": "#123456"}}


def test_importance_has_a_strip_of_its_own_that_follows_the_zoom(user):
    canvas = main_plot(user)
    heights = canvas.box.viewRange()[1]
    user.run("rkvs(points=1) | lda")
    assert canvas.plot.strip and canvas.strip.isVisible()
    assert canvas.box.viewRange()[1] == pytest.approx(heights, abs=1)
    canvas.box.setXRange(2, 4, padding=0)
    assert canvas.strip.viewRange()[0] == [2, 4]
    assert canvas.strip.geometry().left() == canvas.box.geometry().left()
    QTest.mouseMove(
        canvas.viewport(), canvas.mapFromScene(canvas.strip.sceneBoundingRect().center())
    )
    user.settle()
    place, value = canvas.readout.text().splitlines()
    assert float(place.split()[-1]) == pytest.approx(3, abs=0.02) and value.startswith("importance")
    user.command("importance")
    assert not canvas.strip.isVisible()


def test_hovering_names_a_line_too(user):
    user.choose(user.panels.curves.picture, "Class means")
    canvas = main_plot(user)
    QTest.mouseMove(canvas.viewport(), canvas.pixel_at(5, 5.5))
    user.settle()
    name, x, value = canvas.readout.text().splitlines()
    assert (name, x) == ("R&D (n = 12)", "x: 5")
    assert float(value.split()[-1]) == pytest.approx(
        user.workspace.data.values[:12, 10].mean(), 1e-3
    )


def test_plots_stay_readable_on_a_small_screen_and_enlarge_with_one_click(user):
    user.window.resize(1366, 730)
    user.workspace.set_plan(target="height")
    user.run("savgol | pls")
    [view] = [each for each in user.page("Summary") if isinstance(each, PlotView)]
    for canvas in (main_plot(user), view.canvas):
        assert canvas.box.height() >= 125 and canvas.box.width() >= 250
    assert view.visibleRegion().boundingRect() == view.rect()
    user.click(view.enlarge_button)
    large = user.dialog.findChild(PlotView).canvas
    assert large.plot is view.canvas.plot and large.box.height() > 450
    points = large.selectable[0].layer
    user.click(large.viewport(), large.pixel_at(points.x[3], points.y[3]))
    assert user.workspace.selection.rows.tolist() == [points.rows[3]]


def test_an_old_picture_does_not_stay_under_a_new_name(install, new_user, lines):
    class Slow(Picture):
        """Draws once it is allowed to."""

        id = "slow"

        def draw(self, scene):
            allowed.wait(30)
            return [Plot("Slow", "", "", ())]

    allowed = threading.Event()
    install(Slow)
    user = new_user()
    user.open(lines)
    curves = user.panels.curves
    user.workspace.set_display(picture="slow")
    user.wait_for(lambda: curves.drawing.isVisible() and not curves.grid.isVisible(), seconds=10)
    allowed.set()
    user.settle()
    assert curves.grid.isVisible() and main_plot(user).plot.title == "Slow"


def test_a_loss_of_data_is_a_warning_but_a_credit_is_not(user, tmp_path):
    data = user.workspace.data
    user.workspace.open(data.noting(Note("credit", "Data: a lab.")))
    user.settle()
    assert "a lab" not in user.panels.data.note.text()
    user.workspace.open(data.noting(Note("credit", "Data: a lab."), "3 curves were left out."))
    user.settle()
    assert user.panels.data.note.text().startswith("3 curves were left out.")
