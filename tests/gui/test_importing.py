import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

import fdagui
from fdagui.gui.importing import Importer
from fdagui.workspace.jobs import idle


@pytest.fixture
def importer(qtbot):
    qtbot.addWidget(parent := QWidget())
    importer = Importer(parent)
    importer.heard = []
    importer.loaded.connect(importer.heard.append)
    importer.failed.connect(importer.heard.append)
    yield importer
    importer.cancel()
    qtbot.waitUntil(idle)


@pytest.fixture
def settled(qtbot, importer):
    def settled():
        """The dialog, if there is one, once all reading has ended."""
        qtbot.waitUntil(
            lambda: (
                idle() and not (importer.dialog and importer.dialog.summary.text() == "Reading…")
            ),
            timeout=20_000,
        )
        return importer.dialog

    return settled


def choose(field, value):
    field.setCurrentIndex(field.findData(value))
    field.activated.emit(field.currentIndex())


def test_a_plain_file_opens_without_a_dialog(importer, settled, files):
    importer.open([files / "tables" / "title_and_footer.csv"])
    assert settled() is None
    assert [len(data) for data in importer.heard] == [12]


def test_review_shows_the_guesses_and_takes_changes(importer, settled, files):
    importer.open([files / "tables" / "clean.csv"], review=True)
    dialog = settled()
    assert dialog.options.fields["layout"].currentText() == "Automatic: rows"
    assert dialog.cells.model().index(1, 0).data() == "007"
    dialog.options.fields["value_columns"].setText("C:F")
    assert not dialog.open_button.isEnabled()
    settled().open_button.click()
    [data] = importer.heard
    assert (len(data.x), data.source.options) == (4, {"value_columns": "C:F"})


def test_ambiguous_paste_is_asked_about(importer, settled):
    importer.paste("id\t1/2/26\t2/2/26\t3/2/26\n<b>a\t5\t6\t4\n")
    dialog = settled()
    assert "day or the month" in dialog.problem.text() and not dialog.open_button.isEnabled()
    choose(dialog.options.fields["dates"], "month-first")
    settled().open_button.click()
    [data] = importer.heard
    assert (data.ids, data.x.tolist(), data.source) == (("<b>a",), [0, 31, 59], None)


@pytest.mark.parametrize(("remedy", "columns"), [("skip_button", []), ("labels_button", ["class"])])
def test_the_user_decides_about_a_bad_file(remedy, columns, importer, settled, files):
    importer.open([files / "tables" / "folder_with_labels"])
    dialog = settled()
    assert "labels.csv" in dialog.notes.toPlainText() and not dialog.open_button.isEnabled()
    getattr(dialog, remedy).click()
    settled().open_button.click()
    assert [(len(data), list(data.columns)) for data in importer.heard] == [(12, columns)]


def test_name_parts_and_unmatched_names(importer, settled, files):
    importer.open([files / "tables" / "folder_per_class"], review=True)
    settled().options.fields["name_parts"].setText("{}-{number}")
    assert settled().notes.toPlainText().startswith("No name parts for 007")
    importer.dialog.open_button.click()
    assert importer.heard[0].columns["number"][2] == 5


def test_unmatched_labels_are_listed_before_they_are_added(importer, settled, files, tmp_path):
    (sheet := tmp_path / "labels.csv").write_text("id,fat\n007,3\nstray,4\n")
    importer.add_labels(fdagui.read(files / "tables" / "clean.csv"), sheet)
    settled()
    box = importer.parent().findChild(QMessageBox)
    assert "stray" in box.text() and "S-12" in box.text() and not importer.heard
    box.defaultButton().click()
    assert importer.heard[0].columns["fat"][0] == 3


def in_time(path, seed=0):
    """Spectra that follow each other in time, and so are smooth both ways."""
    t, nm = np.arange(8) * 5, np.arange(400, 420, 2)
    values = np.exp(-t[:, None] / 30) * np.sin(nm / 9) + seed
    rows = [["", *nm], *np.c_[t, values.round(4)].tolist()]
    path.write_text("\n".join(",".join(map(str, row)) for row in rows))
    return path


def test_one_click_on_a_picture_settles_it_for_all_files_of_that_shape(
    importer, settled, qtbot, tmp_path
):
    importer.open([in_time(tmp_path / "a.csv")])
    dialog = settled()
    assert dialog.summary.text() == "How should a.csv be read?"
    card = next(c for c in dialog.readings.cards if "10 curves × 8" in c.accessibleName())
    assert not card.grab().isNull() and not dialog.open_button.isEnabled()
    qtbot.mouseClick(card, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: bool(importer.heard))
    importer.open([in_time(tmp_path / "b.csv", 1)])
    assert settled() is None
    assert [data.values.shape for data in importer.heard] == [(10, 8)] * 2
    assert importer.heard[1].notes[-1].code == "remembered_reading"
    assert fdagui.read(tmp_path / "b.csv", **importer.heard[1].source.options).x[-1] == 35


def test_dragging_marks_x_values_and_labels(importer, settled, qtbot, tmp_path):
    def mark(role, start, stop):
        cells = settled().cells
        ends = [cells.visualRect(cells.model().index(*cell)).center() for cell in (start, stop)]
        qtbot.mousePress(cells.viewport(), Qt.MouseButton.LeftButton, pos=ends[0])
        qtbot.mouseMove(cells.viewport(), ends[1])
        qtbot.mouseRelease(cells.viewport(), Qt.MouseButton.LeftButton, pos=ends[1])
        importer.dialog.markers[role].click()

    importer.open([in_time(tmp_path / "a.csv")])
    mark("x", (0, 1), (0, 4))
    mark("values", (2, 1), (4, 6))
    mark("annotation", (2, 1), (4, 1))
    settled().open_button.click()
    [data] = importer.heard
    assert data.x.tolist() == [402, 404, 406, 408, 410] and len(data) == 3
    assert "400" in data.columns


def test_a_foreign_file_fails_with_its_cause(importer, settled, files, tmp_path):
    importer.open([shutil.copy(files / "tables" / "workbook.xlsx", tmp_path / "a.spc")])
    assert settled() is None
    assert importer.heard[0].startswith("a.spc: It is not a Galactic SPC file")


def test_cancelling_gives_nothing(importer, settled, samples, qtbot):
    importer.open([samples / "basicmotions.csv"])
    with qtbot.waitSignal(importer.finished):
        importer.cancel()
    assert settled() is None and importer.heard == []
