"""Every command once, as an action that menus, shortcuts and buttons share."""

from collections.abc import Callable

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QMenu, QPushButton, QToolButton, QWidget

from fdagui.data import InputError
from fdagui.gui.dialogs.messages import tell
from fdagui.gui.widgets import button, tool

Shortcut = str | QKeySequence.StandardKey


class Actions(dict[str, QAction]):
    def __init__(self, window: QWidget) -> None:
        super().__init__()
        self._window = window
        self._updates: list[Callable[[], object]] = []

    def define(
        self,
        key: str,
        text: str,
        command: Callable[[], object],
        shortcut: Shortcut = "",
        when: Callable[[], object] = lambda: True,
        checked: Callable[[], object] | None = None,
        help: str = "",
    ) -> QAction:
        """`when` and `checked` are asked again at each `refresh`."""
        self[key] = action = QAction(text, self._window, statusTip=help, checkable=bool(checked))
        action.setShortcuts(
            [QKeySequence(shortcut)]
            if isinstance(shortcut, str)
            else QKeySequence.keyBindings(shortcut)
        )
        action.triggered.connect(lambda: self._run(command))
        self._updates.append(lambda: action.setEnabled(bool(when())))
        if checked:
            self._updates.append(lambda: action.setChecked(bool(checked())))
        return action

    def refresh(self) -> None:
        for update in self._updates:
            update()

    def fill(self, menu: QMenu, *keys: str | None) -> QMenu:
        """None is a separator."""
        for key in keys:
            if key:
                menu.addAction(self[key])
            else:
                menu.addSeparator()
        return menu

    def menu(self, parent: QWidget, *keys: str | None) -> QMenu:
        return self.fill(QMenu(parent), *keys)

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
