import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QComboBox, QLineEdit

import fdagui
from fdagui.gui.views.plot import Legend
from fdagui.gui.views.table import TableView
from fdagui.plugin import Picture
from fdagui.plugin.registry import registry
from fdagui.storage.reading import write_clean_table


@pytest.fixture
def user(user, lines):
    user.open(lines)
    return user


def selected_everywhere(user):
    """The selected rows, having checked that the table and the plot both show them."""
    rows = user.workspace.selection.rows.tolist()
    table = user.panels.data.table
    assert sorted(table.lines.order[i.row()] for i in table.selectionModel().selectedRows()) == rows
    assert user.panels.curves.grid.views[0].canvas.emphasised == len(rows)
    return rows


def test_selecting_anywhere_shows_everywhere(user):
    user.click_cell(user.panels.data.table, 3, 1)
    assert selected_everywhere(user) == [3]
    canvas = user.panels.curves.grid.views[0].canvas
    user.click(canvas.viewport(), canvas.pixel_at(5, 7))
    assert selected_everywhere(user) == [7]
    user.drag(canvas, (4, 9.5), (5, 11), (6, 13.5))
    assert selected_everywhere(user) == [10, 11, 12, 13]

    user.run("fpca(components=1) | lda")
    [matrix] = [w for w in user.page("Summary") if isinstance(w, TableView) and w.table.shaded]
    user.click_cell(matrix.grid, 1, 2)
    assert selected_everywhere(user) == sorted(matrix.table.rows[1][2])

    user.choose(user.panels.curves.picture, "FPCA scores")
    canvas = user.panels.curves.grid.views[0].canvas
    (left, _), (bottom, top) = canvas.box.viewRange()
    user.drag(canvas, (left, bottom), (0, bottom), (0, top), (left, top))
    assert selected_everywhere(user) == list(range(12))


def test_hovering_names_the_curve_and_gives_x_and_value(user):
    canvas = user.panels.curves.grid.views[0].canvas
    QTest.mouseMove(canvas.viewport(), canvas.pixel_at(5, 7))
    user.settle()
    name, x, value = canvas.readout.text().splitlines()
    assert (name, x) == ("Curve c7", "x: 5")
    assert float(value.split()[-1]) == pytest.approx(user.workspace.data.values[7, 10], abs=1e-3)


def test_a_filtered_and_sorted_table_selects_the_right_curves(user):
    table = user.panels.data.table
    user.type(user.panels.data.search, "height > 20")
    table.horizontalHeader().setSortIndicator(2, Qt.SortOrder.DescendingOrder)
    user.settle()
    assert table.lines.order.tolist() == [23, 22, 21, 20]
    user.click_cell(table, 1, 1)
    assert selected_everywhere(user) == [22]
    QTest.keyClick(table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text() == "id\tclass\theight\tpair\nc22\ta<b\t22.5\t11\n"
    user.command("select_all")
    assert selected_everywhere(user) == [20, 21, 22, 23]


def test_every_edit_can_be_undone_and_redone(user):
    workspace, states = user.workspace, [user.workspace.data]

    def edited():
        assert workspace.data is not states[-1]
        states.append(workspace.data)
        return workspace.data

    user.click_cell(user.panels.data.table, 2, 0, left_edge=True)
    assert edited().excluded == (2,)
    workspace.selection.choose([0, 1])
    user.command("relabel")
    user.type(user.field("New value"), "=1+1", enter=False)
    user.answer("OK")
    assert edited().columns["class"][:3].tolist() == ["=1+1", "=1+1", "R&D"]
    user.command("add_column")
    user.type(user.field("Name"), "CLASS")
    assert "already" in user.dialog.fault.text()
    user.type(user.field("Name"), "batch")
    assert "batch" in edited().columns
    user.command("cut")
    user.type(user.field("Cut at"), "7,5")
    assert edited().target(workspace.plan.target).classes == ("7.5 or more", "under 7.5")
    user.click(user.panels.curves.tools["Crop"])
    user.drag(user.panels.curves.grid.views[0].canvas, (1.8, 10), (4, 10), (6.2, 10))
    assert edited().curves.span == (2, 6)
    user.command("average")
    user.choose(user.field("Same sample"), "pair")
    user.answer("Average")
    assert len(edited()) == user.panels.data.table.model().rowCount() == 12

    for before in states[-2::-1]:
        user.command("undo")
        assert workspace.data is before
    assert workspace.plan.target == "class" and not user.bench.actions["undo"].isEnabled()
    for after in states[1:]:
        user.command("redo")
        assert workspace.data is after


def test_a_result_from_earlier_data_is_marked_until_the_edit_is_undone(user, tmp_path):
    user.run("fpca | lda")
    warning = user.panels.results.warning
    assert not warning.isVisible()
    user.workspace.selection.choose([5])
    user.command("exclude")
    assert warning.isVisible() and "earlier data" in warning.text()
    user.command("undo")
    assert not warning.isVisible()
    user.command("redo")
    user.run("fpca | lda")
    user.picks(tmp_path / "report.xlsx")
    user.click(user.bench.export)
    sheets = openpyxl.load_workbook(tmp_path / "report.xlsx")
    assert any("1 curve (c5)" in str(row) for sheet in sheets for row in sheet.values)


def test_every_picture_is_drawn_before_and_after_a_step_and_can_be_saved(user, tmp_path):
    curves = user.panels.curves
    user.type_recipe("savgol(derivative=1)")
    user.command("reverse_x")
    assert all(view.canvas.box.xInverted() for view in curves.grid.views)
    for picture in registry().of_kind(Picture).values():
        user.choose(curves.picture, picture.name())
        titles = [view.canvas.plot.title for view in curves.grid.views]
        assert not curves.message.isVisible()
        assert 2 * sum("processed" in title for title in titles) == len(titles) > 0
    user.picks(tmp_path / "figure.svg")
    curves.grid.save_figure()
    user.answer("Save…")
    assert titles[0] in (tmp_path / "figure.svg").read_text(encoding="utf-8")


def test_many_curves_are_all_drawn_as_a_density_for_each_channel(user, tmp_path):
    values = np.random.default_rng(0).normal(size=(600, 8, 2))
    values[17] = 40
    write_clean_table(fdagui.Dataset.from_arrays(values), tmp_path / "many.csv")
    user.drop(user.window, tmp_path / "many.csv")
    assert len(user.panels.curves.grid.views) == 2
    canvas = user.panels.curves.grid.views[0].canvas
    assert not canvas.selectable[0].as_lines
    picture = canvas.viewport().grab().toImage()

    def inked(y):
        at = canvas.pixel_at(4.5, y)
        return len({picture.pixel(at.x(), at.y() + step) for step in range(-4, 5)}) > 1

    assert inked(40) and not inked(20)
    user.click(canvas.viewport(), canvas.pixel_at(4.5, 40))
    assert selected_everywhere(user) == [17]


def test_every_control_has_a_name_for_screen_readers(user):
    user.run("snv | fpca | svm")
    user.click(user.panels.analysis.editor.cards[2].fold)
    kinds = QAbstractButton, QComboBox, QLineEdit, QAbstractItemView
    controls = [w for kind in kinds for w in user.panels.findChildren(kind) if w.isVisible()]
    reachable = [w for w in controls if w.focusPolicy() & Qt.FocusPolicy.TabFocus]
    assert len(reachable) > 25
    assert [w for w in reachable if not w.accessibleName()] == []


def test_the_window_fits_a_small_screen(user):
    user.run("snv | fpca | svm")
    smallest = user.window.minimumSizeHint()
    assert smallest.width() <= 1280 and smallest.height() <= 640


def test_a_legend_tells_long_names_apart(user):
    names = [f"Candida strain {k} from the ward" for k in range(12)]
    user.workspace.open(fdagui.Dataset.from_arrays(np.eye(12), columns={"class": names}))
    user.settle()
    [legend] = [each for each in user.panels.curves.findChildren(Legend) if each.isVisible()]
    text = QTextDocumentFragment.fromHtml(legend.text()).toPlainText().replace("\u2060", "")
    assert all(f"…{k}…" in text for k in range(12))
