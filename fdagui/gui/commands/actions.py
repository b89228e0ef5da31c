"""Every command once, as an action that menus, shortcuts and buttons share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QMenu, QPushButton, QToolButton, QWidget

from fdagui.data import InputError
from fdagui.gui.dialogs.messages import tell
from fdagui.gui.macos import menu_role, native_help, native_shortcut
from fdagui.gui.widgets import button, tool


@dataclass(frozen=True)
class Command:
    key: str
    text: str
    run: Callable[[], object]
    when: Callable[[], object] | None = None
    """Whether it can be used. Like `checked`, it is asked again at each refresh."""
    shortcut: str | QKeySequence.StandardKey = ""
    checked: Callable[[], bool] | None = None


class Actions(dict[str, QAction]):
    def __init__(self, window: QWidget) -> None:
        super().__init__()
        self._window = window
        self._updates: list[Callable[[], object]] = []

    def define(self, command: Command, help: str = "") -> QAction:
        keys, when, checked = command.shortcut, command.when, command.checked
        action = QAction(command.text, self._window, checkable=bool(checked))
        action.setStatusTip(native_help(help))
        action.setMenuRole(menu_role(command.key))
        if isinstance(keys, str):
            action.setShortcut(QKeySequence(native_shortcut(keys)))
        else:
            action.setShortcuts(keys)
        action.triggered.connect(lambda: self._run(command.run))
        if when:
            self._updates.append(lambda: action.setEnabled(bool(when())))
        if checked:
            self._updates.append(lambda: action.setChecked(checked()))
        self[command.key] = action
        return action

    def refresh(self) -> None:
        for update in self._updates:
            update()

    def menu(self, parent: QWidget, *groups: Iterable[str]) -> QMenu:
        menu = QMenu(parent)
        for keys in groups:
            menu.addSeparator()
            menu.addActions([self[key] for key in keys])
        return menu

    def button(self, key: str, text: str, role: str = "", symbol: str = "") -> QPushButton:
        made = button(text, self[key].trigger, self._help(key), role, symbol)
        self._follow(made, key)
        return made

    def tool(self, key: str, symbol: str) -> QToolButton:
        made = tool(symbol, self[key].iconText(), self[key].trigger, self._help(key))
        self._follow(made, key)
        return made

    def _help(self, key: str) -> str:
        action = self[key]
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        return (action.statusTip() or action.iconText()) + f"  ({keys})" * bool(keys)

    def _follow(self, widget: QAbstractButton, key: str) -> None:
        self[key].enabledChanged.connect(widget.setEnabled)
        widget.setEnabled(self[key].isEnabled())

    def _run(self, command: Callable[[], object]) -> None:
        try:
            command()
        except InputError as error:
            tell(self._window, str(error))
        self.refresh()
