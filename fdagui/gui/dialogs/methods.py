"""A searchable list of methods, each with its description."""

from collections.abc import Callable, Iterable
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from fdagui.data import InputError
from fdagui.gui.dialogs.form import FormDialog
from fdagui.gui.dialogs.reading import browser, method_help
from fdagui.gui.widgets import column, named, row, tip
from fdagui.plugin import Method

_HEADINGS = {
    "analysis": "Questions",
    "preprocessor": "Clean the curves",
    "representation": "Smooth or summarise them",
    "selector": "Pick a few points",
    "classifier": "Predict",
    "regressor": "Predict",
    "reader": "Read files",
    "picture": "Draw the curves",
    "writer": "Write files",
    "simulator": "Simulate",
}


class MethodList(FormDialog):
    """With no `on_choose`, it is only for reading."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        explanation: str,
        methods: Iterable[type[Method]],
        on_choose: Callable[..., object] | None = None,
    ) -> None:
        self._methods = sorted(methods, key=lambda m: (_place(m), _heading(m), m.name().casefold()))
        self._listed: list[type[Method] | None] = []
        self.search = named(
            QLineEdit(placeholderText="Search", clearButtonEnabled=True), "Search the methods"
        )
        self.list = named(QListWidget(), "Methods")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._help = browser("Description")
        body = row(column(self.search, self.list), self._help, spacing=10)
        body.setStretch(0, 2)
        body.setStretch(1, 3)
        accept = (lambda: on_choose(self._chosen())) if on_choose else None
        super().__init__(
            parent, title, explanation, body, verb="Add", on_accept=accept, width=820, height=540
        )
        self.search.textChanged.connect(self._fill)
        self.list.currentRowChanged.connect(self._describe)
        if on_choose:
            self.list.itemDoubleClicked.connect(self.accept)
        self._fill("")
        self.search.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.search.hasFocus():
            self.list.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _chosen(self) -> type[Method]:
        position = self.list.currentRow()
        if position < 0 or not (method := self._listed[position]):
            raise InputError("Choose a method from the list.")
        return method

    def _fill(self, query: str) -> None:
        self.list.clear()
        words = query.casefold().split()
        found = [
            m
            for m in self._methods
            if all(w in f"{m.id} {m.name()} {m.help()}".casefold() for w in words)
        ]
        self._listed, heading = [], ""
        for method in found:
            if heading != _heading(method):
                heading = _heading(method)
                item = QListWidgetItem(heading.upper(), self.list)
                item.setFlags(Qt.ItemFlag.NoItemFlags)
                item.setFont(QFont(self.font().family(), -1, QFont.Weight.DemiBold))
                self._listed.append(None)
            QListWidgetItem(f"  {method.name()}", self.list).setToolTip(tip(method.summary()))
            self._listed.append(method)
        if found:
            text = " ".join(words)
            best = min(found, key=lambda m: (m.id != text, text not in m.name().casefold()))
            self.list.setCurrentRow(self._listed.index(best))
        else:
            self._help.setHtml(f"<p>No method that fits here matches “{escape(query)}”.</p>")

    def _describe(self, position: int) -> None:
        if position >= 0 and (method := self._listed[position]):
            self._help.setHtml(method_help(method))


def _heading(method: type[Method]) -> str:
    return _HEADINGS.get(method.kind, method.kind)


def _place(method: type[Method]) -> int:
    """A kind that a plugin brings comes last."""
    return [*_HEADINGS.values(), _heading(method)].index(_heading(method))
