"""The frame that every small dialog shares."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QSpinBox, QWidget

from fdagui.data import InputError
from fdagui.data.edits import parse_number
from fdagui.gui.widgets import Part, column, label, named, say


class FormDialog(QDialog):
    """Opens at once. An InputError from `on_accept` is shown in place, and nothing is lost."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        explanation: str,
        *parts: Part,
        verb: str = "OK",
        on_accept: Callable[[], object] | None = None,
        width: int = 440,
        height: int = 0,
    ) -> None:
        super().__init__(parent.window())
        self._on_accept = on_accept
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fault = label(role="error", wrap=True)
        self.buttons = QDialogButtonBox()
        roles = QDialogButtonBox.ButtonRole
        self.ok = self.buttons.addButton(verb if on_accept else "Close", roles.AcceptRole)
        self.ok.setDefault(True)
        if on_accept:
            self.buttons.addButton("Cancel", roles.RejectRole)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        opening = [label(explanation, "muted", wrap=True)] if explanation else []
        self.setLayout(column(*opening, *parts, self.fault, self.buttons, spacing=10, margin=16))
        say(self.fault, "")
        self.setMinimumWidth(min(width, 440))
        self.resize(width, max(height, self.heightForWidth(width)))
        self.open()

    def accept(self) -> None:
        try:
            if self._on_accept:
                self._on_accept()
        except InputError as error:
            say(self.fault, str(error))
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
        else:
            super().accept()


def text_field(name: str, text: str = "", hint: str = "") -> QLineEdit:
    return named(QLineEdit(text, placeholderText=hint), name)


def count_field(name: str, value: int, low: int, high: int, help: str = "") -> QSpinBox:
    field = named(QSpinBox(minimum=low, maximum=high), name, help)
    field.setValue(value)
    return field


def number_in(text: str, name: str) -> float:
    if (number := parse_number(text)) is None:
        raise InputError(f"{name} must be a number, not '{text.strip()}'.")
    return number
