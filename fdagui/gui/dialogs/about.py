"""The version, and the licence notices of all that comes with the program."""

from collections.abc import Callable

from PySide6.QtWidgets import QListWidget, QPlainTextEdit, QWidget

import fdagui
from fdagui.gui.dialogs.form import FormDialog
from fdagui.gui.dialogs.messages import log_file
from fdagui.gui.widgets import label, named, row
from fdagui.gui.worker import Job, Latest
from fdagui.installation.notices import notices


def show_about(parent: QWidget) -> None:
    about = (
        f"fdagui {fdagui.__version__}\n"
        "Validated models and reports from spectra and signals, with no code.\n"
        f"Log: {log_file()}"
    )
    parts = named(QListWidget(), "Software that comes with fdagui")
    parts.setFixedWidth(230)
    text = named(QPlainTextEdit(readOnly=True), "Licence notices")
    reading = Latest(text)

    def list_parts(readers: dict[str, Callable[[], str]]) -> None:
        parts.addItems(list(readers))
        parts.currentTextChanged.connect(
            lambda name: reading.start(lambda _: readers[name](), text.setPlainText)
        )
        parts.setCurrentRow(0)

    heading = label("It comes with this software, each part under its own licence:", "muted")
    content = label(about, wrap=True), heading, row(parts, text)
    FormDialog(parent, "About fdagui", "", *content, width=860, height=560)
    Job(parts, lambda _: notices(), list_parts)
