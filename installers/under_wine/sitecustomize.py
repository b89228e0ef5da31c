"""check.py puts this in the installed Python. It is no part of the product."""

import os
import sys
from importlib.abc import MetaPathFinder


class BeforeQt(MetaPathFinder):
    """Acts when the widgets are first imported, so that commands still run without Qt."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "PySide6.QtWidgets":
            from PySide6.QtGui import QGuiApplication

            # Asking Wine for the desktop's colours crashes Qt.
            QGuiApplication.setDesktopSettingsAware(False)


def picture_and_close(path: str) -> None:
    """Once the window shows the project, and has nothing left to compute."""
    from PySide6.QtCore import QTimer

    from fdagui.gui.window import MainWindow
    from fdagui.workspace.jobs import idle

    show = MainWindow.show

    def watch(window: MainWindow) -> None:
        ready: list[bool] = []

        def look() -> None:
            ready.append(".fdaproject" in window.windowTitle() and idle())
            if ready[-4:] == [True] * 4:
                timer.stop()
                window.grab().save(path)
                window.close()

        timer = QTimer(window)
        timer.timeout.connect(look)
        timer.start(500)
        show(window)

    MainWindow.show = watch  # type: ignore[method-assign,assignment]


sys.meta_path.insert(0, BeforeQt())
if picture := os.environ.get("WINDOW_PICTURE"):
    picture_and_close(picture)
