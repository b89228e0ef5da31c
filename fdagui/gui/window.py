"""The main window. It appears at once, and gains its workbench when the engine has loaded."""

import threading
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QStatusTipEvent

from fdagui.gui.frame import WindowFrame
from fdagui.gui.settings import settings

if TYPE_CHECKING:
    from fdagui.gui.workbench import Workbench

_ENGINE = (
    "fdagui.workspace.run_queue",
    "fdagui.workspace.projects",
    "fdagui.running.pictures",
    "fdagui.storage.samples",
    "fdagui.report",
)


def _load_engine() -> None:
    for module in _ENGINE:
        import_module(module)
    for method in import_module("fdagui.plugin.registry").registry().methods.values():
        method.model_rebuild(raise_errors=False)  # Or the list of steps would wait for this.


class MainWindow(WindowFrame):
    closed = Signal()
    _engine_loaded = Signal()

    def __init__(self) -> None:
        super().__init__(
            lambda key: self.when_ready(lambda bench: bench.actions[key].trigger()), self.open
        )
        self.bench: Workbench | None = None
        self.stopped_cleanly = True
        self._waiting: list[Callable[[Workbench], object]] = []
        self._may_close = False
        self._loader = threading.Thread(target=self._load, name="fdagui engine")
        self._engine_loaded.connect(self._attach, Qt.ConnectionType.QueuedConnection)
        QTimer.singleShot(0, self, self._loader.start)

    def open(self, paths: Sequence[Path]) -> None:
        self.when_ready(lambda bench: bench.documents.open(paths))

    def when_ready(self, call: Callable[["Workbench"], object]) -> None:
        if self.bench:
            call(self.bench)
        else:
            self._waiting.append(call)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QStatusTipEvent) and self.bench:
            self.bench.activity.announce(event.tip())
            return True
        return super().event(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.bench and not self._may_close and self.bench.documents.must_ask:
            event.ignore()
            self.bench.documents.before_closing(self._close_now)
            return
        self._may_close = True
        settings().setValue("geometry", self.saveGeometry())
        self.hide()
        if self._loader.is_alive():
            self._loader.join()
        if self.bench:
            self.stopped_cleanly = self.bench.shut_down()
        self.closed.emit()

    def _close_now(self) -> None:
        self._may_close = True
        self.close()

    def _load(self) -> None:
        try:
            _load_engine()
        finally:
            self._engine_loaded.emit()

    def _attach(self) -> None:
        from fdagui.gui.workbench import Workbench

        self._loader.join()
        if self._may_close:
            return
        self.bench = Workbench(self)
        self.bench.documents.offer_recovery()
        while self._waiting:
            self._waiting.pop(0)(self.bench)
