"""The fields in which every guess can be changed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from fdagui.gui.dialogs.files import ask_files
from fdagui.gui.importing.attempt import Attempt, Attempted, field_name
from fdagui.gui.widgets import (
    Choice,
    button,
    clear,
    column,
    form,
    holding,
    label,
    literal,
    named,
    row,
    say,
    tool,
)
from fdagui.plugin import Ambiguous, Reader, Value
from fdagui.plugin.parameters import Parameter
from fdagui.storage.reading.labels import file_stems, pattern_for

_SWITCHES = {
    "keep_grids": ("Keep different grids", "Do not resample curves that are on different grids"),
    "keep_spellings": ("Keep label spellings", "Do not merge labels that differ only in case"),
}


class OptionsPanel(QWidget):
    """`on_change` hears the name of an option and its value, which is None for automatic."""

    def __init__(self, options: dict[str, Any], on_change: Callable[[str, Value], object]) -> None:
        super().__init__()
        self.fields: dict[str, QWidget] = {}
        self._on_change = on_change
        self._reader: type[Reader] | None = None
        self._listed: set[str] = set()
        self._heading, self._guesses = label(role="heading"), column()
        self._labels = button("", self._choose_labels, "Join a table of labels on id or file name")
        self._unlabel = tool("close", "Remove the labels", partial(on_change, "labels", None))
        where = self._line("where", options.get("where"), "Keep only these curves")
        where.setPlaceholderText("such as class=A,B")
        self._example = label(role="muted", wrap=True)
        self._parts = self._line(
            "name_parts",
            options.get("name_parts"),
            "Columns from parts of the names. {class} makes a column; {} skips a part.",
        )
        self._parts.setPlaceholderText("such as {class}_{}")
        self._example.hide()
        self._suggest = tool("auto-fix", "Split the names", self._split_names)
        self._pattern = ""
        extras = form(
            named(holding(row(self._labels, self._unlabel, spacing=2)), "Labels"),
            where,
            named(holding(row(self._parts, self._suggest, spacing=2)), "Name parts"),
        )
        switches = [
            self._switch(name, *texts, options.get(name)) for name, texts in _SWITCHES.items()
        ]
        heading = label("Annotations", "heading")
        self.setLayout(
            column(
                self._heading,
                self._guesses,
                heading,
                extras,
                self._example,
                *switches,
                None,
                spacing=8,
            )
        )

    def display(self, outcome: Attempt, shown: Attempted) -> None:
        options = outcome.request.options
        listed = {name for name, choices in shown.preview.choices.items() if choices}
        if shown.reader is not self._reader or listed - self._listed:
            self._listed = listed
            self._build(shown, options)
        in_doubt = outcome.error.parameter if isinstance(outcome.error, Ambiguous) else ""
        for name, parameter in self._parameters().items():
            self._refresh(self.fields[name], parameter, shown, options.get(name), name == in_doubt)
        labels = options.get("labels")
        name = self.fontMetrics().elidedText(
            Path(labels or "").name, Qt.TextElideMode.ElideMiddle, 120
        )
        self._labels.setText(literal(name) or "Choose a table…")
        self._unlabel.setVisible(bool(labels))
        if outcome.data is not None:
            example = file_stems(outcome.data)[0]
            self._pattern = pattern_for(example)
            say(self._example, f"A name to split: {example[:80]}" if self._pattern else "")
        self._suggest.setEnabled(bool(self._pattern))

    def _parameters(self) -> dict[str, Parameter]:
        parameters = self._reader.parameters() if self._reader else {}
        return {name: own for name, own in parameters.items() if name not in _SWITCHES}

    def _build(self, shown: Attempted, options: dict[str, Any]) -> None:
        self._reader = shown.reader
        clear(self._guesses)
        fields: list[QWidget] = []
        for name, parameter in self._parameters().items():
            if parameter.choices or parameter.type == "bool" or shown.preview.choices.get(name):
                self.fields[name] = Choice(
                    field_name(name), partial(self._on_change, name), parameter.help
                )
            else:
                self._line(name, options.get(name), parameter.help)
            fields.append(self.fields[name])
        say(self._heading, self._reader.name() if self._reader and fields else "")
        self._form = form(*fields)
        self._guesses.addWidget(holding(self._form))

    def _refresh(
        self, field: QWidget, parameter: Parameter, shown: Attempted, value: Value, in_doubt: bool
    ) -> None:
        guess = shown.preview.guesses.get(parameter.name, parameter.default)
        automatic = "Automatic" if guess is None or value is not None else f"Automatic: {guess}"
        offered = shown.preview.choices.get(parameter.name)
        if isinstance(field, Choice):
            values = offered or parameter.choices or (True, False)
            words = [(str(own), own) for own in values if any(map(str.isalnum, str(own)))]
            field.offer([("Choose…" if in_doubt else automatic, None), *words], value)
        elif isinstance(field, QLineEdit):
            field.setPlaceholderText(automatic)
            if field.text().strip() != (text := "" if value is None else str(value)):
                with QSignalBlocker(field):
                    field.setText(text)
        # An empty list of choices means that the parameter has no bearing on this file.
        self._form.setRowVisible(field, offered != [] or value is not None)
        field.setProperty("invalid", in_doubt)
        field.style().polish(field)
        if in_doubt:
            field.setFocus()

    def _line(self, name: str, value: object, help: str) -> QLineEdit:
        line = named(QLineEdit("" if value is None else str(value)), field_name(name), help)
        line.textChanged.connect(lambda text: self._on_change(name, text.strip() or None))
        self.fields[name] = line
        return line

    def _switch(self, name: str, text: str, help: str, on: object) -> QCheckBox:
        box = named(QCheckBox(text), text, help)
        box.setChecked(bool(on))
        box.toggled.connect(partial(self._on_change, name))
        self.fields[name] = box
        return box

    def _split_names(self) -> None:
        self._parts.setText(self._pattern)
        self._parts.setFocus()

    def _choose_labels(self) -> None:
        for path in ask_files(self, "Choose a table of labels", "All files (*)")[:1]:
            self._on_change("labels", str(path))
