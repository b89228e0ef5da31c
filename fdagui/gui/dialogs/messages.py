"""Questions, and errors as people should read them."""

import logging
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from fdagui.data import InputError
from fdagui.gui.settings import state_folder

Answers = Mapping[str, Callable[[], object]]

log = logging.getLogger("fdagui")


def log_file() -> Path:
    return state_folder() / "fdagui.log"


def explained(error: BaseException) -> tuple[str, str]:
    """A message, and for an error that the user did not cause, details. Those are logged."""
    if isinstance(error, InputError):
        return str(error), ""
    if isinstance(error, OSError):
        where = f": {error.filename}" if error.filename else ""
        return f"{error.strerror or error}{where}.", ""
    if isinstance(error, MemoryError):
        return "There is not enough free memory. Use fewer curves or fewer points.", ""
    log.error("Unexpected error", exc_info=error)
    summary = f"Something unexpected went wrong ({type(error).__name__}: {error})"[:400]
    return summary, "".join(traceback.format_exception(error))


def show_error(parent: QWidget | None, error: BaseException) -> None:
    message, details = explained(error)
    if not details:
        tell(parent, message)
        return
    box = _box(parent, f"{message}\n\nYour work is still here. This was logged in {log_file()}.")
    box.setIcon(QMessageBox.Icon.Critical)
    box.setDetailedText(details)
    copy = box.addButton("Copy details", QMessageBox.ButtonRole.ActionRole)
    copy.clicked.connect(lambda: QApplication.clipboard().setText(details))
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Close))
    box.open()


def tell(parent: QWidget | None, message: str) -> None:
    box = _box(parent, message)
    box.setIcon(QMessageBox.Icon.Warning)
    box.open()


def ask(parent: QWidget, question: str, answers: Answers) -> None:
    """The first answer is the default. The last is the safe one, which Escape gives."""
    box = _box(parent, question)
    roles = QMessageBox.ButtonRole
    middle = [roles.DestructiveRole] * (len(answers) - 2)
    buttons = list(map(box.addButton, answers, [roles.AcceptRole, *middle, roles.RejectRole]))
    box.setDefaultButton(buttons[0])
    box.setEscapeButton(buttons[-1])
    actions: dict[object, Callable[[], object]] = dict(zip(buttons, answers.values(), strict=True))
    box.finished.connect(lambda: actions.get(box.clickedButton(), actions[buttons[-1]])())
    box.open()


def _box(parent: QWidget | None, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle("fdagui")
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setText(text)
    return box
