"""The bare window: a menu bar, the welcome page and a status bar. It needs none of the engine."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QByteArray
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from fdagui.gui.drops import Drops
from fdagui.gui.settings import settings
from fdagui.gui.theme import ICONS, MODES, theme
from fdagui.gui.welcome import Welcome

_MENUS = {
    "file": "&File",
    "edit": "&Edit",
    "view": "&View",
    "analysis": "&Analysis",
    "help": "&Help",
}


class WindowFrame(QMainWindow):
    def __init__(
        self, on_command: Callable[[str], object], on_open: Callable[[list[Path]], object]
    ) -> None:
        super().__init__()
        mode = str(settings().value("theme"))
        theme().set_mode(mode if mode in MODES else MODES[0])
        self.setWindowTitle("fdagui")
        self.setWindowIcon(QIcon(str(ICONS / "app.svg")))
        self.menus = {key: self.menuBar().addMenu(title) for key, title in _MENUS.items()}
        self.welcome = Welcome(on_command, on_open)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.setCentralWidget(self.pages)
        self.statusBar().setSizeGripEnabled(False)
        Drops(self, on_open)
        geometry = settings().value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            room = self.screen().availableGeometry()
            self.resize(min(room.width(), 1560), min(room.height() - 36, 940))
