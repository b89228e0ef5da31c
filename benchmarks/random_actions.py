"""A seeded run of random user actions in the window, with fits running and being cancelled.

    xvfb-run -a python benchmarks/random_actions.py [ACTIONS] [SEED]

It fails on a crash, a hang, an unexpected error, or a result that is shown for other data than it
was made from without saying so. The seed fixes the choices; what is running when may still vary.
"""

import faulthandler
import logging
import os
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QTabWidget,
)
from shiboken6 import isValid

import fdagui
from fdagui.gui.app import share_with_workers
from fdagui.gui.views.canvas import Canvas
from fdagui.gui.window import MainWindow
from fdagui.storage.reading import write_clean_table
from fdagui.workspace import jobs
from fdagui.workspace.runs import RunState

HANG_SECONDS = 120
RECIPES = (
    "fpca | lda", "snv | plsda", "pls", "savgol(derivative=1) | rkvs(points=[1..3]) | ridge",
    "bspline | fpca(components=3) | knn", "crop(start=900) | ridge", "lda | snv", "fpca(", "",
)  # fmt: skip
STEPS = "", "", "snv", "savgol(derivative=1)", "crop(start=900)", "fpca", "lda"
TEXTS = (
    "",
    "3",
    "0,5",
    "1..4",
    "auto",
    "-1",
    "1e-5",
    "a<b",
    "=1+1",
    "amount > 0",
    "split=test",
    "20",
)
AVOIDED = {"quit", "plugins", "System", "Light", "Dark"}
"""These end the run, turn methods off, or restyle everything."""
BUTTONS = Qt.MouseButton


def write_files(folder: Path) -> list[Path]:
    """Small data of each shape, and a file that cannot be read."""
    rng, count = np.random.default_rng(0), 36
    classes = np.arange(count) % 3
    columns = {
        "class": np.array(["a<b", "R&D", "=1+1"])[classes],
        "amount": classes + rng.normal(size=count),
        "sample": [f"s{k % 18}" for k in range(count)],
        "split": ["train"] * 27 + ["test"] * 9,
    }
    plain = rng.normal(size=(count, 30)).cumsum(axis=1) + np.outer(classes, np.linspace(0, 9, 30))
    shapes = {
        "plain": plain,
        "channels": np.stack([plain, rng.normal(size=plain.shape)], axis=-1),
        "gaps": np.where(rng.random(plain.shape) < 0.5, np.nan, plain),
    }
    for name, values in shapes.items():
        write_clean_table(
            fdagui.Dataset.from_arrays(values, columns=columns), folder / f"{name}.csv"
        )
    many = fdagui.Dataset.from_arrays(
        rng.normal(size=(450, 12)), columns={"class": np.arange(450) % 2}
    )
    write_clean_table(many, folder / "many.csv")
    fdagui.evaluate(fdagui.read(folder / "plain.csv"), "amount", "pls").model.save(
        folder / "plain.fdamodel"
    )
    (folder / "broken.csv").write_text("no, curves\nhere\n")
    return sorted(folder.glob("*.csv"))


def wait(milliseconds: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


class Faults(logging.Handler):
    """Collects the unexpected errors that the window would show as messages."""

    def __init__(self) -> None:
        super().__init__()
        self.found: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.found.append(self.format(record))


class RandomUser:
    def __init__(self, window: MainWindow, folder: Path, seed: int) -> None:
        self.window, self.bench, self.folder = window, window.bench, folder
        self.workspace, self.random = window.bench.workspace, random.Random(seed)
        self.files = write_files(folder)
        self.done: Counter[str] = Counter()
        self.results: dict[object, str] = {}
        """The question of each run that has finished."""

    def act(self, count: int, tour_every: int = 0) -> list[str]:
        """Returns the faults that it met. Now and then it can ask every question in turn."""
        faults, log = Faults(), logging.getLogger("fdagui")
        with ExitStack() as stack:
            for name, answer in (
                ("getOpenFileNames", self._some_file),
                ("getSaveFileName", self._destination),
                ("getExistingDirectory", lambda *_: ""),
            ):
                stack.enter_context(patch.object(QFileDialog, name, answer))
            stack.enter_context(patch("sys.excepthook", lambda *e: log.error("", exc_info=e)))
            log.addHandler(faults)
            stack.callback(log.removeHandler, faults)
            self.window.open(self.files[-1:])
            self._settle()
            for done in range(count):
                if tour_every and not done % tour_every:
                    self._ask_everything()
                self._one_action()
                wait(self.random.choice((0, 0, 5, 30)))
                self._check()
            for entry in self.workspace.entries[:]:
                if entry.state is not RunState.DONE:
                    self.workspace.remove(entry)
            self._settle()
            self._check_drawn()
        return faults.found

    def _ask_everything(self) -> None:
        """By chance alone, a question that needs much would seldom get to a result."""
        for dialog in self.window.findChildren(QDialog):
            dialog.close()
        plain, workspace = self.folder / "plain.csv", self.workspace
        workspace.open(fdagui.read(plain))
        files = {"data": (str(plain),), "model": (str(plain.with_suffix(".fdamodel")),)}
        for question in workspace.inquiry.questions:
            self.bench.panels.analysis.questions[question.id].click()
            for name, field in question.parameters().items():
                if field.role in files:
                    workspace.inquiry.set_field(name, files[field.role])
            self.bench.actions["run"].trigger()
        self._settle()
        self._check()
        assert len(workspace.finished) == len(workspace.inquiry.questions), (
            "A question was not answered."
        )

    def _some_file(
        self, _parent: object, _title: str, _start: str, kinds: str
    ) -> tuple[list[str], str]:
        """Mostly one that the dialog would list."""
        every = [*self.files, *sorted(self.folder.glob("*.fda*"))]
        listed = [path for path in every if f"*{path.suffix}" in kinds]
        return [
            str(self.random.choice(listed if listed and self.random.random() < 0.8 else every))
        ], ""

    def _destination(
        self, _parent: object, _title: str, start: str, _kinds: str
    ) -> tuple[str, str]:
        suffix = Path(start).suffix.replace(".pdf", ".xlsx")
        return str(self.folder / f"saved{self.random.randrange(2)}{suffix}"), ""

    def _settle(self) -> None:
        quiet = 0
        while quiet < 5:
            wait(10)
            quiet = quiet + 1 if jobs.idle() else 0

    def _one_action(self) -> None:
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True, file=sys.__stderr__)
        while popup := QApplication.activePopupWidget():
            popup.close()
        dialogs = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        self.scope = QApplication.activeModalWidget() or (dialogs[-1] if dialogs else self.window)
        weights = {
            self.press: 4,
            self.choose: 3,
            self.type: 2,
            self.click_cell: 3,
            self.drag: 3,
            self.switch_tab: 1,
        }
        if self.scope is self.window:
            weights |= {self.command: 5, self.run: 3, self.key: 2, self.cancel: 1, self.pause: 1}
        else:
            weights |= {self.answer: 16}
        [action] = self.random.choices(list(weights), list(weights.values()))
        self.done[action.__name__] += 1
        action()
        faulthandler.cancel_dump_traceback_later()

    def _any(self, kind: type, wanted=lambda _: True) -> list:
        """One visible widget of this kind, or none."""
        usable = [
            w
            for w in self.scope.findChildren(kind)
            if w.isVisible() and w.isEnabled() and wanted(w)
        ]
        return self.random.sample(usable, min(len(usable), 1))

    def _spot(self, widget) -> QPoint:
        return QPoint(
            self.random.randrange(max(widget.width(), 1)),
            self.random.randrange(max(widget.height(), 1)),
        )

    def command(self) -> None:
        actions = self.bench.actions
        actions[
            self.random.choice([k for k in actions if actions[k].isEnabled() and k not in AVOIDED])
        ].trigger()

    def run(self) -> None:
        analysis = self.bench.panels.analysis
        if self.random.random() < 0.5:
            self.random.choice(list(analysis.questions.values())).click()
        if field := self.workspace.inquiry.recipe_field:
            texts = RECIPES if field.role == "recipe" else STEPS
            self._enter(analysis.editor.text, self.random.choice(texts))
        if self.workspace.inquiry.obstacle(with_recipe=False):
            # Such as a model and other curves, which it asks for as files.
            for field in analysis.form.fields.values():
                if isinstance(field, QComboBox):
                    field.activated.emit(field.count() - 1)
        self.bench.actions["run"].trigger()

    def key(self) -> None:
        """A shortcut, pressed wherever the focus is."""
        actions = self.bench.actions
        bound = [actions[k].shortcut() for k in actions if k not in AVOIDED]
        keys = self.random.choice([each for each in bound if not each.isEmpty()])
        QTest.keySequence(QApplication.focusWidget() or self.window, keys)

    def cancel(self) -> None:
        self.bench.activity.cancel_button.click()

    def pause(self) -> None:
        wait(200)

    def press(self) -> None:
        for button in self._any(
            QAbstractButton, lambda b: not b.menu() if hasattr(b, "menu") else True
        ):
            if button.text() != "Open it":
                button.click()

    def answer(self) -> None:
        for box in self._any(QDialogButtonBox) or [None]:
            self.random.choice(box.buttons()).click() if box else self.scope.close()

    def choose(self) -> None:
        for box in self._any(QComboBox, QComboBox.count):
            box.setCurrentIndex(self.random.randrange(box.count()))
            box.activated.emit(box.currentIndex())

    def type(self) -> None:
        # A number in a spin box could ask for hours of work.
        for field in self._any(QLineEdit, lambda f: f.objectName() != "qt_spinbox_lineedit"):
            self._enter(field, self.random.choice(TEXTS))

    def _enter(self, field: QLineEdit, text: str) -> None:
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Backspace)
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)

    def click_cell(self) -> None:
        for view in self._any(QAbstractItemView):
            keys = self.random.choice(
                (Qt.NoModifier, Qt.NoModifier, Qt.ControlModifier, Qt.ShiftModifier)
            )
            spot = self._spot(view.viewport())
            QTest.mouseClick(view.viewport(), BUTTONS.LeftButton, keys, spot)
            if self.random.random() < 0.15:
                QTest.mouseDClick(view.viewport(), BUTTONS.LeftButton, pos=spot)

    def drag(self) -> None:
        for area in (canvas.viewport() for canvas in self._any(Canvas)):
            spots = [self._spot(area) for _ in range(self.random.choice((1, 2, 4)))]
            QTest.mouseMove(area, spots[0])
            # Hovering lets events run, and a new result may then replace the plot.
            if not isValid(area):
                return
            QTest.mousePress(area, BUTTONS.LeftButton, pos=spots[0])
            for spot in spots[1:]:
                QTest.mouseMove(area, spot)
            QTest.mouseRelease(area, BUTTONS.LeftButton, pos=spots[-1])

    def switch_tab(self) -> None:
        for tabs in self._any(QTabWidget, QTabWidget.count):
            tabs.setCurrentIndex(self.random.randrange(tabs.count()))

    def _check(self) -> None:
        workspace, panel = self.workspace, self.bench.panels.results
        for entry in workspace.finished:
            assert entry.result.data is entry.data, "A run holds the result of other data."
            self.results[entry] = entry.result.request.analysis
        if result := workspace.shown.result:
            assert workspace.shown.entry in workspace.entries, "A run that is gone is still shown."
            assert panel.headline.text() == result.headline, "Another run's result is shown."
            then, now = result.data, workspace.data
            shared = {name: now.columns[name] for name in then.columns if name in now.columns}
            now = replace(now, columns=shared)
            if (then.checksum, then.excluded) != (now.checksum, now.excluded):
                assert "earlier data" in panel.warning.text(), "A stale result is not marked."
        assert workspace.selection.ids == workspace.data.ids

    def _check_drawn(self) -> None:
        assert not self.bench.activity.busy, "The status bar still shows work."
        assert self.bench.panels.data.table.lines.names == ["id", *self.workspace.data.columns]


def main(count: int = 2_000, seed: int = 0) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("CONFIG", "DATA", "STATE"):
            os.environ[f"XDG_{name}_HOME"] = str(Path(scratch) / name)
        faulthandler.enable()
        _application, _collector = QApplication([]), share_with_workers()
        window, start = MainWindow(), time.perf_counter()
        window.show()
        while not window.bench:
            wait(20)
        user = RandomUser(window, Path(scratch), seed)
        faults = user.act(count, tour_every=500)
        window.bench.shut_down()
    print(*dict.fromkeys(faults), sep="\n\n")
    kinds = ", ".join(f"{number} {name}" for name, number in user.done.most_common())
    print(f"{count:,} actions with seed {seed} in {time.perf_counter() - start:.0f} s ({kinds}).")
    asked = ", ".join(f"{n} {id}" for id, n in Counter(user.results.values()).most_common())
    print(f"{len(user.results)} runs finished ({asked}). Faults: {len(faults)}.")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
