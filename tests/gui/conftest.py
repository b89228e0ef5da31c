import gc
import threading
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QEventLoop, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QWidget

import fdagui
from fdagui.gui.window import MainWindow
from fdagui.plugin.task import work_is_left
from fdagui.storage.reading import write_clean_table
from fdagui.workspace import jobs

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture(autouse=True)
def no_leaked_threads(qapp):
    """As in the real window, cycles are collected on this thread alone. No job outlives a test."""
    gc.disable()
    yield
    leaked = [thread.name for thread in threading.enumerate() if thread.name.startswith("fdagui")]
    jobs.stop_all(30)
    qapp.processEvents()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.enable()
    assert not leaked


class User:
    """Works the window as a person does, and counts the clicks."""

    def __init__(self, monkeypatch):
        self.window = MainWindow()
        self.window.resize(1366, 768)
        self.window.show()
        self.wait_for(lambda: self.window.bench)
        self.bench = self.window.bench
        self.workspace, self.panels = self.bench.workspace, self.bench.panels
        self.clicks = 0
        self._monkeypatch = monkeypatch

    def wait_for(self, condition, seconds=120):
        # Unlike QTest.qWait, an event loop lets worker threads run.
        for _ in range(seconds * 200):
            loop = QEventLoop()
            QTimer.singleShot(5, loop.quit)
            loop.exec()
            if condition():
                return
        pytest.fail("The window did not get there in time.")

    def settle(self):
        quiet = []
        self.wait_for(lambda: quiet.append(jobs.idle()) or quiet[-6:] == [True] * 6)

    def picks(self, *paths):
        """What the next file dialogs answer."""
        names = [str(path) for path in paths]
        self._monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (names, ""))
        self._monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (names[0], ""))

    def click(self, widget, at=None, settle=True):
        assert widget.isVisible() and widget.isEnabled()
        self.clicks += 1
        QTest.mouseClick(widget, LEFT, pos=at or widget.rect().center())
        if settle:
            self.settle()

    def click_cell(self, view, row, column, left_edge=False):
        box = view.visualRect(view.model().index(row, column))
        self.click(
            view.viewport(),
            QPoint(box.left() + 12, box.center().y()) if left_edge else box.center(),
        )

    def choose(self, combo, text):
        position = combo.findText(text)
        assert position >= 0
        self.click(combo)
        view = combo.view()
        self.wait_for(lambda: view.isVisible())
        view.setCurrentIndex(view.model().index(position, 0))
        QTest.keyClick(view, Qt.Key.Key_Return)
        self.clicks += 1
        self.settle()

    def type(self, field, text, enter=True):
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Backspace)
        QTest.keyClicks(field, text)
        if enter:
            QTest.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def drag(self, canvas, *places):
        area, pixels = canvas.viewport(), [canvas.pixel_at(*place) for place in places]
        QTest.mousePress(area, LEFT, pos=pixels[0])
        for pixel in pixels[1:]:
            QTest.mouseMove(area, pixel)
        QTest.mouseRelease(area, LEFT, pos=pixels[-1])
        self.settle()

    def drop(self, widget, *paths):
        content = QMimeData()
        content.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        rest = Qt.DropAction.CopyAction, content, LEFT, Qt.KeyboardModifier.NoModifier
        QApplication.sendEvent(widget, QDragEnterEvent(QPointF(5, 5), *rest))
        QApplication.sendEvent(widget, QDropEvent(QPointF(5, 5), *rest))
        self.settle()

    def command(self, key):
        assert self.bench.actions[key].isEnabled()
        self.bench.actions[key].trigger()
        self.settle()

    @property
    def dialog(self):
        shown = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        return shown[-1] if shown else None

    def field(self, name):
        [found] = [w for w in self.dialog.findChildren(QWidget) if w.accessibleName() == name]
        return found

    def answer(self, text):
        [button] = [b for b in self.dialog.findChildren(QAbstractButton) if b.text() == text]
        self.click(button)

    def open(self, *paths):
        self.picks(*paths)
        self.click(self.bench.open)

    def type_recipe(self, text):
        analysis = self.panels.analysis
        if not analysis.as_text.isChecked():
            self.click(analysis.as_text)
        self.type(analysis.editor.text, text)

    def ask(self, question):
        """Turn to a question, and give its form."""
        analysis = self.panels.analysis
        if not analysis.questions[question].isChecked():
            self.click(analysis.questions[question])
        return analysis.form

    def run(self, recipe, settle=True):
        analysis = self.panels.analysis
        if analysis.editor.text.text() != recipe:
            self.type_recipe(recipe)
        self.click(analysis.run, settle=settle)
        return self.workspace.shown.result

    def page(self, title, tabs=None):
        """The widgets under one tab."""
        tabs = tabs or self.panels.results.tabs
        [position] = [k for k in range(tabs.count()) if tabs.tabText(k).startswith(title)]
        self.click(tabs.tabBar(), tabs.tabBar().tabRect(position).center())
        self.wait_for(lambda: tabs.currentWidget().complete)
        return tabs.currentWidget().widgets

    def leave(self):
        if self.window.isVisible():
            self.bench.shut_down()
            # Cancelled work may still be compiling.
            self.wait_for(lambda: jobs.idle() and not work_is_left())
        self.window.hide()
        self.window.deleteLater()


@pytest.fixture
def new_user(no_leaked_threads, monkeypatch, qtbot):
    users = []
    yield lambda: users.append(User(monkeypatch)) or users[-1]
    for user in users:
        user.leave()


@pytest.fixture
def user(new_user):
    return new_user()


@pytest.fixture
def lines(tmp_path) -> Path:
    """24 nearly level curves: curve k lies at height k, and the upper half is the class 'a<b'."""
    heights, x = np.arange(24), np.linspace(0, 10, 21)
    values = heights[:, None] + np.random.default_rng(0).normal(scale=0.05, size=(24, 21))
    columns = {
        "class": np.where(heights < 12, "R&D", "a<b"),
        "height": heights + 0.5,
        "pair": heights // 2,
    }
    path = tmp_path / "lines.csv"
    write_clean_table(
        fdagui.Dataset.from_arrays(values, x, columns, [f"c{k}" for k in heights]), path
    )
    return path
