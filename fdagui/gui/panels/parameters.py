"""A form made from a method's declared parameters."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from fdagui.gui.widgets import Choice, form, named
from fdagui.plugin import Method, Value
from fdagui.plugin.parameters import Parameter
from fdagui.recipes.text import AUTO, value_text, values_text

_WORDS = {"true": "yes", "false": "no"}


class ParameterForm(QWidget):
    """Numbers are typed, since spin boxes round 1e-5 to 0 and cannot say 'auto'.

    `on_change` gets a parameter's name and its text, as a recipe spells it.
    """

    def __init__(self, method: type[Method], on_change: Callable[[str, str], object]) -> None:
        super().__init__()
        self._parameters = method.parameters()
        self.fields = {
            name: _field(p, partial(on_change, name)) for name, p in self._parameters.items()
        }
        self._form = form(*self.fields.values())
        self.setLayout(self._form)

    def stop_listening(self) -> None:
        """Before deletion, when losing the focus would otherwise commit half-typed text."""
        for field in self.fields.values():
            field.blockSignals(True)

    def show_values(self, given: Mapping[str, tuple[Value, ...]], in_use: Iterable[str]) -> None:
        visible = set(in_use)
        for name, field in self.fields.items():
            parameter, text = self._parameters[name], values_text(given.get(name, ()))
            self._form.setRowVisible(field, name in visible)
            if isinstance(field, QLineEdit):
                field.setText("" if text == AUTO else text)
                continue
            usual = AUTO if parameter.candidates else value_text(parameter.default)
            text = usual if text == AUTO else text
            texts = dict.fromkeys(
                (usual, *map(value_text, parameter.choices or (True, False)), text)
            )
            field.offer([(_WORDS.get(t, t), AUTO if t == usual else t) for t in texts], text)


def _field(parameter: Parameter, on_change: Callable[[str], object]) -> QLineEdit | Choice:
    name = parameter.caption
    if parameter.type in ("choice", "bool"):
        return Choice(name, on_change, parameter.help)
    tuned = "Left empty, it is chosen by cross-validation. " * bool(parameter.candidates)
    advice = f"{tuned}Give one value, or several to choose from, such as 2, 4, 8 or 1..10."
    field = named(QLineEdit(), name, f"{parameter.help}\n{advice}")
    fixed = not parameter.candidates and parameter.default is not None
    field.setPlaceholderText(f"{AUTO} ({value_text(parameter.default)})" if fixed else AUTO)

    def commit() -> None:
        if field.isModified():
            field.setModified(False)
            on_change(as_recipe_text(field.text().strip(), parameter))

    field.editingFinished.connect(commit)
    return field


def as_recipe_text(typed: str, parameter: Parameter) -> str:
    if parameter.type == "float" and re.fullmatch(r"-?\d+,\d+(e-?\d+)?", typed, re.IGNORECASE):
        return typed.replace(",", ".")
    listed = parameter.type != "text" and "," in typed and not typed.startswith("[")
    return f"[{typed}]" if listed else typed or AUTO
