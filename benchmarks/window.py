"""How quickly the window starts, draws and answers, and how much memory large data take.

    xvfb-run -a python benchmarks/window.py

Each measure runs in a process of its own, with settings in a scratch folder.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BARE = """
import pyqtgraph as pg
application = pg.mkQApp()
window = pg.plot([1, 2, 3])
application.exec()
"""
OURS = "from fdagui.gui.app import main; main([])"
UNTIL_PAINTED = """
import os, sys
from PySide6 import QtCore, QtWidgets

class Painted(QtCore.QObject):
    def eventFilter(self, watched, event):
        if event.type() == QtCore.QEvent.Type.Paint:
            QtCore.QTimer.singleShot(0, lambda: os._exit(0))
        return False

def run(*_):
    painted = Painted()
    QtWidgets.QApplication.instance().installEventFilter(painted)
    QtCore.QEventLoop().exec()

QtWidgets.QApplication.exec = run
"""


def make_data(path: Path, curves: int, points: int) -> None:
    """Two classes of smooth curves with noise."""
    import numpy as np

    import fdagui
    from fdagui.storage.reading import write_clean_table

    rng, x = np.random.default_rng(0), np.linspace(0, 1, points)
    classes = np.arange(curves) % 2
    waves = np.sin(np.pi * np.outer(np.arange(1, 7), x))
    values = (rng.normal(size=(curves, 6)) + np.outer(classes, [0, 2, 0, 1, 0, 0])) @ waves
    values += rng.normal(scale=0.02, size=values.shape)
    columns = {"class": np.array(["A", "B"])[classes]}
    write_clean_table(fdagui.Dataset.from_arrays(values.round(3), x, columns), path)


class Driver:
    """The real window, with a timer that notices whenever the event loop is held."""

    def __init__(self) -> None:
        from PySide6.QtCore import Qt, QTimer
        from PySide6.QtWidgets import QApplication

        from fdagui.gui.app import share_with_workers
        from fdagui.gui.window import MainWindow

        self._keep = QApplication([]), share_with_workers()
        self.window = MainWindow()
        self.window.resize(1366, 768)
        self.window.show()
        while not self.window.bench:
            self.wait()
        self.bench, self._ticks = self.window.bench, [time.perf_counter()]
        self._pulse = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._pulse.timeout.connect(lambda: self._ticks.append(time.perf_counter()))
        self._pulse.start()

    def wait(self) -> None:
        from PySide6.QtCore import QEventLoop, QTimer

        loop = QEventLoop()
        QTimer.singleShot(50, loop.quit)
        loop.exec()

    def longest_hold(self, action) -> float:
        """Seconds, from the action until all the work that it started is done."""
        from fdagui.workspace import jobs

        self._ticks[:], quiet = [time.perf_counter()], 0
        action()
        while quiet < 6:
            self.wait()
            quiet = quiet + 1 if jobs.idle() else 0
        return max(
            after - before for before, after in zip(self._ticks, self._ticks[1:], strict=False)
        )

    def set_recipe(self, text: str) -> None:
        from fdagui.recipes.text import Recipe

        self.bench.workspace.inquiry.set_recipe(Recipe.parse(text))

    def run(self, text: str) -> None:
        self.set_recipe(text)
        self.bench.actions["run"].trigger()


def frame_time(view, box) -> float:
    """The median time to pan or zoom a little, and repaint."""
    times = []
    for step in range(11):
        start = time.perf_counter()
        if step % 2:
            box.translateBy(x=0.002)
        else:
            box.scaleBy((0.99, 0.99))
        view.viewport().repaint()
        times.append(time.perf_counter() - start)
    return sorted(times)[5]


def measure_use(file: Path) -> dict[str, float]:
    import numpy as np
    import pyqtgraph as pg
    from PySide6.QtWidgets import QFileDialog

    driver = Driver()
    bench, workspace = driver.bench, driver.bench.workspace
    QFileDialog.getSaveFileName = lambda _p, _t, start, _f: (
        str(file.with_name(Path(start).name)),
        "",
    )
    found = {"loading": driver.longest_hold(lambda: driver.window.open([file]))}
    canvas = bench.panels.curves.grid.views[0].canvas
    frames = {"frame": frame_time(canvas, canvas.box)}
    size = canvas.size()
    driver.longest_hold(canvas.fit)
    for name, action in {
        "previewing": lambda: driver.set_recipe("savgol(derivative=1) | snv"),
        "fitting": lambda: driver.run("fpca | lda"),
        "selecting half of the curves": lambda: workspace.selection.choose(
            np.arange(0, len(workspace.data), 2)
        ),
        "exporting a PDF": bench.actions["report"].trigger,
        "saving the project": bench.actions["save"].trigger,
    }.items():
        found[name] = driver.longest_hold(action)
    assert workspace.shown.result and file.with_name(f"{file.stem} report.pdf").is_file()
    values, x = workspace.data.values, workspace.data.x
    plot = pg.PlotWidget()
    joined = np.tile(np.arange(len(x)) < len(x) - 1, len(values))
    plot.addItem(pg.PlotCurveItem(np.tile(x, len(values)), values.ravel(), connect=joined))
    plot.resize(size)
    plot.show()
    driver.wait()
    return found | frames | {"path": frame_time(plot, plot.getViewBox())}


def measure_memory(file: Path) -> dict[str, float]:
    import resource

    driver = Driver()
    driver.longest_hold(lambda: driver.window.open([file]))
    driver.longest_hold(lambda: driver.run("fpca | lda"))
    workspace = driver.bench.workspace
    assert workspace.shown.result, workspace.shown.entry.error
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    return {"peak": peak, "array": workspace.data.values.nbytes}


def in_new_process(*arguments: object) -> dict[str, float]:
    command = [sys.executable, __file__, *map(str, arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def rows(folder: Path):
    from harness import best_time

    def start(program: str) -> float:
        command = [sys.executable, "-c", UNTIL_PAINTED + program]
        return best_time(lambda: subprocess.run(command, check=True, timeout=60), runs=5)[0]

    ours, bare = start(OURS), start(BARE)
    yield "First window", f"{ours:.2f} s", f"bare pyqtgraph: {bare:.2f} s", ours / bare, "at most 2"
    file = folder / "curves.csv"
    in_new_process("make", file, 10_000, 1_000)
    found = in_new_process("use", file)
    frame, path = found.pop("frame"), found.pop("path")
    yield (
        "Pan or zoom frame, 10,000 × 1,000",
        f"{frame * 1e3:.1f} ms",
        f"one path: {path * 1e3:.0f} ms",
        frame / path,
        "under 0.2",
    )
    for name, seconds in found.items():
        yield (
            f"Longest hold while {name}",
            f"{seconds * 1e3:.0f} ms",
            "100 ms",
            seconds / 0.1,
            "at most 1",
        )
    in_new_process("make", file, 50_000, 2_000)
    found = in_new_process("memory", file)
    peak, array = found["peak"], found["array"]
    yield (
        "Peak memory, 50,000 × 2,000, fpca | lda",
        f"{peak / 1e9:.2f} GB",
        f"the array: {array / 1e9:.2f} GB",
        peak / array,
        "under 4",
    )


def main(arguments: list[str]) -> None:
    if arguments:
        jobs = {"make": make_data, "use": measure_use, "memory": measure_memory}
        print(
            json.dumps(jobs[arguments[0]](Path(arguments[1]), *map(int, arguments[2:]))), flush=True
        )
        os._exit(0)
    from harness import print_table

    with tempfile.TemporaryDirectory() as scratch:
        for name in ("CONFIG", "DATA", "STATE"):
            os.environ[f"XDG_{name}_HOME"] = str(Path(scratch) / name)
        print_table(("Measure", "fdagui", "Against", "Ratio", "Target"), rows(Path(scratch)))


if __name__ == "__main__":
    main(sys.argv[1:])
