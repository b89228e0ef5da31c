"""Follows the tutorial in the real window, and saves its pictures in docs/images.

xvfb-run -a -s "-screen 0 1920x1080x24" python docs/screenshots.py
"""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from fdagui.gui.app import share_with_workers
from fdagui.gui.predict import PredictWindow
from fdagui.gui.window import MainWindow
from fdagui.plugin import IMPORTANCE
from fdagui.recipes.text import Recipe
from fdagui.running.routine.specification import Specification
from fdagui.storage.reading import write_clean_table
from fdagui.storage.samples import SAMPLES
from fdagui.workspace import jobs
from fdagui.workspace.runs import ShownRuns

IMAGES = Path(__file__).parent / "images"


def settle(window):
    quiet = 0
    while quiet < 10:
        loop = QEventLoop()
        QTimer.singleShot(50, loop.quit)
        loop.exec()
        quiet = quiet + 1 if window.bench and jobs.idle() else 0


def follow_tutorial(window, scratch):
    def shoot(name, widget=window):
        settle(window)
        widget.grab().save(str(IMAGES / f"{name}.png"))

    def turn_to(key):
        settle(window)
        tabs = bench.panels.results.tabs
        tabs.setCurrentIndex(tabs.keys.index(key))

    settle(window)
    bench, workspace = window.bench, window.bench.workspace
    bench.documents.open_sample(SAMPLES[0])
    shoot("opened")
    workspace.set_plan(test="split=test")
    bench.actions["run"].trigger()
    settle(window)
    bench.panels.runs.tree.expandAll()
    shoot("window")
    workspace.inquiry.set_recipe(Recipe.parse("snv | savgol(derivative=1) | pls"))
    bench.actions["run"].trigger()
    turn_to(IMPORTANCE)
    shoot("recipe")
    workspace.show(ShownRuns(workspace.entries[0]))
    new = scratch / "new.csv"
    write_clean_table(workspace.data.where("split=test"), new)
    bench.outputs.predict()
    settle(window)
    predicting = window.findChild(PredictWindow)
    predicting.log.specification = Specification.parse(predicting.model, "5..30")
    predicting.predict([new])
    shoot("predict", predicting)
    predicting.done(0)
    workspace.open(SAMPLES[2].load())
    workspace.inquiry.choose_question("differ")
    bench.actions["run"].trigger()
    shoot("differ")


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        # The pictures show the defaults, whatever this user's own settings are.
        os.environ |= {f"XDG_{name}_HOME": folder for name in ("CONFIG", "STATE")}
        application, collector = QApplication([]), share_with_workers()
        main = MainWindow()
        main.resize(1440, 860)
        main.show()
        follow_tutorial(main, Path(folder))
        main.bench.shut_down()
