"""Starting the window, and what guards it while it runs."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtWidgets import QApplication, QMessageBox

from fdagui.gui.application import Application
from fdagui.gui.dialogs.messages import explained, log, log_file, show_error
from fdagui.gui.window import MainWindow

_SWITCH_SECONDS = 0.0003
"""Each call from Qt into Python waits this long for a busy worker, and a repaint makes hundreds."""


def main(paths: Sequence[str | Path] = ()) -> int:
    """Open the window on these files, and return the exit status when it closes."""
    application = QApplication.instance() or Application()
    application.setApplicationName("fdagui")
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _start_log()
    _collector = share_with_workers()
    window = MainWindow()
    sys.excepthook = lambda _kind, error, _trace: report_unexpected(window, error)
    threading.excepthook = lambda fault: log.error("In a thread", exc_info=fault.exc_value)
    window.closed.connect(lambda: application.exit(0))
    if isinstance(application, Application):
        application.file_opened.connect(lambda path: window.open([path]))
        application.setWindowIcon(window.windowIcon())
    window.show()
    window.open([Path(path) for path in paths])
    status = QApplication.exec()
    if not window.stopped_cleanly:
        # Compiled code cannot be interrupted, and must not outlive the interpreter's teardown.
        os._exit(status)
    return status


def share_with_workers() -> GarbageCollector:
    """Make Python safe and fair for a window with worker threads. Keep what it returns."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    # Run from a worker, the cycle collector would destroy widgets there, and crash.
    return GarbageCollector()


def report_unexpected(window: MainWindow, error: BaseException) -> None:
    """One message at a time, so that a fault which recurs cannot bury the window."""
    if any(box.isVisible() for box in window.findChildren(QMessageBox)):
        explained(error)
    else:
        show_error(window, error)


def _start_log() -> None:
    with suppress(OSError):
        log_file().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(
            log_file(), maxBytes=1_000_000, backupCount=1, encoding="utf-8"
        )
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        log.addHandler(handler)
