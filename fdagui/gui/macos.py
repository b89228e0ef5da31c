"""Where the conventions of macOS differ. Elsewhere these functions change nothing."""

import sys

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QToolBar, QWidget

ON_MAC = sys.platform == "darwin"

# Qt reads Ctrl as ⌘. There ⌘M minimises, F11 shows the desktop, and few keyboards have Del.
_SHORTCUTS = {
    "Ctrl+M": "Ctrl+Shift+M",
    "F11": "Ctrl+Shift+E",
    "Del": "Ctrl+Backspace",
    "Shift+Del": "Ctrl+Shift+Backspace",
}
_ROLES = {"about": QAction.MenuRole.AboutRole, "quit": QAction.MenuRole.QuitRole}


def native_shortcut(keys: str) -> str:
    return _SHORTCUTS.get(keys, keys) if ON_MAC else keys


def native_help(text: str) -> str:
    return text.replace("Ctrl", "⌘") if ON_MAC else text


def menu_role(command: str) -> QAction.MenuRole:
    """Which commands go in the application's own menu. Qt would guess from their words."""
    return _ROLES.get(command, QAction.MenuRole.NoRole)


def place_beside_menus(window: QMainWindow, buttons: QWidget) -> None:
    """On macOS the menus are at the top of the screen, so the buttons get a bar of their own."""
    if ON_MAC:
        bar = QToolBar("Main buttons", movable=False)
        bar.addWidget(buttons)
        bar.toggleViewAction().setVisible(False)
        window.addToolBar(bar)
    else:
        window.menuBar().setCornerWidget(buttons, Qt.Corner.TopRightCorner)
        window.menuBar().setNativeMenuBar(False)
    buttons.show()
