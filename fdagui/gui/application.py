"""Qt's application object, and the true cause when it cannot be made."""

import ctypes
import os
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, QLibraryInfo, QtMsgType, Signal, qInstallMessageHandler
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from fdagui.installation.alerts import alert
from fdagui.installation.qt_libraries import advice_on_libraries

_CANNOT_START = 2


class Application(QApplication):
    file_opened = Signal(Path)
    """macOS passes a double-clicked file in this way, not as an argument."""

    def __init__(self) -> None:
        said: list[str] = []

        def listen(kind: QtMsgType, _context: object, message: str) -> None:
            said.append(message)
            if kind == QtMsgType.QtFatalMsg:
                alert(f"The window cannot start. {_cause(said)}")
                os._exit(_CANNOT_START)  # Qt would abort as soon as this returns.

        qInstallMessageHandler(listen)
        super().__init__(["fdagui"])
        qInstallMessageHandler(None)
        for message in said:
            print(message, file=sys.stderr)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)


def _cause(said: list[str]) -> str:
    """On X11 Qt blames libxcb-cursor for any failure. The system's loader names the real lack."""
    if sys.platform == "linux" and os.environ.get("QT_QPA_PLATFORM", "xcb") == "xcb":
        plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
        try:
            ctypes.CDLL(str(plugins / "platforms" / "libqxcb.so"))
        except OSError as error:
            return f"{error}. {advice_on_libraries()}"
        return f"The display '{os.environ.get('DISPLAY', '')}' does not answer."
    return "\n".join(said)
