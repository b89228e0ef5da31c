"""The form of a question, made from its fields."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from fdagui.data import InputError, listing
from fdagui.gui.commands.reading import data_filter
from fdagui.gui.dialogs.files import ask_files
from fdagui.gui.dialogs.form import FormDialog, text_field
from fdagui.gui.panels.parameters import as_recipe_text
from fdagui.gui.panels.shared_fields import SharedFields
from fdagui.gui.widgets import Choice, button, column, form, literal, named, row
from fdagui.plugin import Analysis, Later
from fdagui.plugin.parameters import Parameter
from fdagui.recipes.text import parse_values, value_text
from fdagui.storage.model_file import MODEL_SUFFIX
from fdagui.workspace import questions
from fdagui.workspace.workspace import Workspace


class _Option(NamedTuple):
    text: str
    value: Any = None
    ask: Callable[[], object] | None = None
    """Opens a dialog for the value."""


class _SourceChoice(Choice):
    """With nothing to offer but a file, one click opens the file dialog."""

    def showPopup(self) -> None:
        if self.count() > 2:
            super().showPopup()
        else:
            self.activated.emit(1)


class QuestionForm(QWidget):
    def __init__(self, workspace: Workspace, question: type[Analysis]) -> None:
        super().__init__()
        self._workspace, self.question = workspace, question
        self._parameters = {each.name: each for each in questions.own_fields(question)}
        self._options: dict[str, list[_Option]] = {}
        self.shared = SharedFields(workspace, question)
        self.fields = {name: self._widget(each) for name, each in self._parameters.items()}
        self.more = button("More settings", self.refresh, role="link")
        self.more.setCheckable(True)
        first, folded = (
            [
                self.fields[name]
                for name, each in self._parameters.items()
                if _is_folded(each) == flag
            ]
            for flag in (False, True)
        )
        self._form = form(*self.shared.widgets, *first, *folded)
        self.setLayout(column(self._form, row(None, self.more), spacing=0))
        self.more.setVisible(bool(folded))
        self.refresh()

    def stop_listening(self) -> None:
        """Before deletion, when losing the focus would otherwise commit half-typed text."""
        for field in self.fields.values():
            field.blockSignals(True)

    def refresh(self) -> None:
        given = self._workspace.inquiry.settings()
        in_use = self._workspace.inquiry.fields_in_use
        self.shared.refresh(self._form)
        self.more.setText("Fewer settings" if self.more.isChecked() else "More settings")
        for name, parameter in self._parameters.items():
            field, value = self.fields[name], given.get(name)
            # A setting that the user has changed is never out of sight.
            open = self.more.isChecked() or not _is_folded(parameter) or value is not None
            self._form.setRowVisible(field, open and name in in_use)
            if isinstance(field, Choice):
                options = self._options[name] = self._choices(parameter, value)
                chosen = (
                    k for k, each in enumerate(options) if each.value == value and not each.ask
                )
                field.offer(((each.text, k) for k, each in enumerate(options)), next(chosen, 0))
            elif not isinstance(field, QLineEdit):
                # Qt gives no padding to a button that has a menu.
                field.setText(
                    "  " + (literal(listing(value, 1 + (len(value) == 2))) if value else "none")
                )
            elif not self._workspace.inquiry.field_fault and not field.isModified():
                field.setText("" if value is None else _as_text(value))

    def _widget(self, parameter: Parameter) -> Any:
        caption, help = parameter.caption, parameter.help
        if parameter.role == "column" and parameter.repeated:
            menu = QMenu(self)
            menu.aboutToShow.connect(partial(self._offer_columns, menu, parameter))
            several = named(button("", lambda: None, role="field"), caption, help)
            several.setMenu(menu)
            return several
        typed = parameter.role in ("value", "recipe", "steps")
        if not typed or parameter.type in ("choice", "bool"):
            kind = _SourceChoice if parameter.role in ("data", "model") else Choice
            return kind(caption, partial(self._choose, parameter.name), help)
        field = named(QLineEdit(), caption, help)
        default = parameter.default
        field.setPlaceholderText(("" if default is None else _as_text(default)) or "automatic")
        field.editingFinished.connect(partial(self._read, parameter, field))
        return field

    def _choices(self, parameter: Parameter, value: Any) -> list[_Option]:
        workspace = self._workspace
        data, empty = workspace.data, [_Option("choose…" if parameter.required else "none")]
        if parameter.role == "column":
            names = [_Option(name, name) for name in questions.suitable_columns(parameter, data)]
            return names if parameter.required and names else empty + names
        if parameter.role == "class":
            classes = workspace.target.classes if workspace.target else ()
            return empty + [_Option(name, name) for name in classes]
        if parameter.role == "condition":
            texts = [
                *questions.usual_conditions(data, workspace.plan.target),
                *filter(None, [value]),
            ]
            listed = [_Option(text.replace("=", " = ", 1), text) for text in dict.fromkeys(texts)]
            other = _Option("Other…", ask=partial(self._ask_condition, parameter, value))
            return [_Option("choose…" if parameter.required else "all curves"), *listed, other]
        if parameter.role in ("data", "model"):
            ask = _Option("From a file…", ask=partial(self._ask_files, parameter))
            return [*empty, *self._sources(parameter, value), ask]
        words: dict[object, str] = {True: "yes", False: "no"} if parameter.type == "bool" else {}
        words = {None: "automatic", **words}
        values = dict.fromkeys((parameter.default, *(parameter.choices or (True, False))))
        return [
            _Option(words.get(each, value_text(each)), None if each == parameter.default else each)
            for each in values
        ]

    def _sources(self, parameter: Parameter, value: Any) -> list[_Option]:
        """The files or the model that were chosen, and the models of this window's runs."""
        if isinstance(value, tuple):
            present = [_Option(listing([Path(path).name for path in value], 2), value)]
        else:
            present = [_Option(value.name, value)] if isinstance(value, _RunModel) else []
        entries = self._workspace.finished if parameter.role == "model" else []
        return present + [
            _Option(entry.name, _RunModel(entry.name, entry.result))
            for entry in entries
            if entry.result and entry.result.models and entry.name != getattr(value, "name", None)
        ]

    def _choose(self, name: str, position: int) -> None:
        option = self._options[name][position]
        if option.ask:
            self.refresh()
            option.ask()
        else:
            self._workspace.inquiry.set_field(name, option.value)

    def _read(self, parameter: Parameter, field: QLineEdit) -> None:
        if not field.isModified():
            return
        field.setModified(False)
        try:
            self._workspace.inquiry.set_field(
                parameter.name, self._parsed(parameter, field.text().strip())
            )
        except InputError as error:
            self._workspace.inquiry.set_field(parameter.name, None, str(error))

    def _parsed(self, parameter: Parameter, text: str) -> Any:
        if parameter.type == "text":
            return text or None
        values = parse_values(self.question, parameter.name, as_recipe_text(text, parameter))
        for value in values:
            questions.check_limits(parameter, value)
        if len(values) > 1 and not parameter.repeated:
            raise InputError(f"Give one value for “{parameter.caption}”.")
        return values if parameter.repeated else next(iter(values), None)

    def _offer_columns(self, menu: QMenu, parameter: Parameter) -> None:
        workspace = self._workspace
        chosen = workspace.inquiry.settings().get(parameter.name, ())
        menu.clear()
        for name in questions.suitable_columns(parameter, workspace.data):
            after = tuple(each for each in chosen if each != name) + (name,) * (name not in chosen)
            action = menu.addAction(
                literal(name), partial(workspace.inquiry.set_field, parameter.name, after)
            )
            action.setCheckable(True)
            action.setChecked(name in chosen)

    def _ask_condition(self, parameter: Parameter, present: str | None) -> None:
        workspace = self._workspace
        field = text_field(parameter.caption, present or "", "column=value, or column=one,another")

        def apply() -> None:
            text = field.text().strip()
            workspace.data.matching(text)
            name, _, wanted = text.partition("=")
            workspace.inquiry.set_field(
                parameter.name, f"{workspace.data.column_name(name.strip())}={wanted}"
            )

        FormDialog(self, parameter.caption, parameter.help, form(field), on_accept=apply)

    def _ask_files(self, parameter: Parameter) -> None:
        kinds = f"Models (*{MODEL_SUFFIX})" if parameter.role == "model" else data_filter()
        if paths := ask_files(self, parameter.help, kinds):
            self._workspace.inquiry.set_field(parameter.name, tuple(map(str, paths)))


class _RunModel(Later[Any]):
    """A run's model, which is fitted only once it is needed."""

    def __init__(self, name: str, result: Any) -> None:
        super().__init__(lambda _: result.model)
        self.name = name


def _is_folded(parameter: Parameter) -> bool:
    return parameter.place != "form" and not parameter.required


def _as_text(value: Any) -> str:
    values = value if isinstance(value, tuple) else (value,)
    return ", ".join(each if isinstance(each, str) else value_text(each) for each in values)
