"""Things to read: notes, and help on the window and on each method."""

import re
from collections.abc import Iterable
from html import escape

from PySide6.QtWidgets import QTextBrowser, QWidget

from fdagui.gui.dialogs.form import FormDialog
from fdagui.gui.macos import native_help
from fdagui.gui.widgets import named
from fdagui.plugin import Method, Step
from fdagui.plugin.parameters import Parameter
from fdagui.recipes.text import value_text

_GUIDE = (
    "1. Open files, or drop them on the window.",
    "2. Choose what you want to know, on the right, and press the blue button. The settings that "
    "are filled in suit most data.",
    "3. Read the sentence and the tabs beneath it. Export report writes them up for a paper.",
    "4. Predict… applies the model to new files. File ▸ Save model keeps it for another day.",
    "To select curves, click one or drag a line across several, drag around points, or click a "
    "row or a cell of any table. They stand out everywhere. Ctrl adds more; Escape clears.",
    "The wheel zooms (with Ctrl among the results), the middle button pans, and a double-click "
    "shows all. Right-click a plot to enlarge or save it.",
    "To leave a curve out, untick it. To change a label, double-click it. Undo covers every edit.",
)


def browser(name: str) -> QTextBrowser:
    text = named(QTextBrowser(openLinks=False), name)
    text.document().setDocumentMargin(12)
    return text


def show_text(parent: QWidget, title: str, paragraphs: Iterable[str]) -> None:
    _show(parent, title, _paragraphs(paragraphs))


def show_method(parent: QWidget, method: type[Method]) -> None:
    _show(parent, method.name(), method_help(method))


def show_guide(parent: QWidget) -> None:
    show_text(parent, "Quick guide", map(native_help, _GUIDE))


def method_help(method: type[Method]) -> str:
    parameters = "".join(
        f"<p><b>{escape(name)}</b>: {escape(each.help.rstrip('.'))}. "
        f"{escape(_default(each, method))}</p>"
        for name, each in method.parameters().items()
        if each.place != "command"
    )
    source = _paragraphs([f"Source: {method.citation}"] if method.citation else [])
    heading = f"<h3>{escape(method.name())}</h3><p>{_where(method)}: <code>{method.id}</code></p>"
    text = _paragraphs(method.help().split("\n\n")) + parameters
    return heading + re.sub(r"`([^`<]+)`", r"<code>\1</code>", text) + source


def _where(method: type[Method]) -> str:
    return "In a recipe" if issubclass(method, Step) else "In commands and Python"


def _default(parameter: Parameter, method: type[Method]) -> str:
    if parameter.candidates:
        return "Chosen by cross-validation unless you give it."
    if not issubclass(method, Step) and (parameter.repeated or not parameter.default):
        return ""
    if parameter.default is None:
        return "Taken from the data unless you give it."
    return f"Default: {value_text(parameter.default)}."


def _paragraphs(texts: Iterable[str]) -> str:
    return "".join(f"<p>{escape(text)}</p>" for text in texts)


def _show(parent: QWidget, title: str, html: str) -> None:
    text = browser(title)
    text.setHtml(html)
    measured = text.document().clone(text)
    measured.setTextWidth(520)
    FormDialog(
        parent, title, "", text, width=580, height=min(int(measured.size().height()) + 75, 580)
    )
