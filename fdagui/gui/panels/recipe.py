"""The recipe as a card for each step, and as text."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from fdagui.data import InputError
from fdagui.gui.dialogs.reading import show_method
from fdagui.gui.panels.parameters import ParameterForm
from fdagui.gui.theme import icon
from fdagui.gui.widgets import (
    clear,
    column,
    holding,
    label,
    named,
    row,
    say,
    styled,
    tip,
    tool,
)
from fdagui.recipes.building import in_use, with_values
from fdagui.recipes.text import Recipe, RecipeStep, is_auto, parse_values
from fdagui.recipes.wording import settings_in_words
from fdagui.workspace.inquiry import Inquiry


class StepCard(QFrame):
    """Its form is made when it is first unfolded."""

    def __init__(self, editor: "RecipeEditor", position: int, step: RecipeStep) -> None:
        super().__init__()
        self._editor, self._position, self.step = editor, position, step
        self.form: ParameterForm | None = None
        self._body: QWidget | None = None
        name = step.method.name()
        self.fold = tool(
            "chevron-right", f"Settings of {name}", partial(editor.unfold, position, True)
        )
        title = label(name)
        title.setWordWrap(True)
        title.setToolTip(tip(f"{name}\n{step.method.summary()}"))
        self._given = label(role="muted")
        self._given.setWordWrap(True)
        self._given.setIndent(26)
        self.remove = tool("close", f"Remove {name}", partial(editor.remove, position))
        heading = row(self.fold, title, self.remove, spacing=2)
        heading.setStretchFactor(title, 1)
        self._layout = column(heading, self._given, spacing=0, margin=3)
        styled(self, "card").setLayout(self._layout)

    def mousePressEvent(self, event: object) -> None:
        self._editor.unfold(self._position, True)

    def show_step(self, step: RecipeStep, unfolded: bool, keep_typing: bool) -> None:
        self.step = step
        self.fold.setIcon(icon("chevron-down" if unfolded else "chevron-right"))
        say(self._given, "" if unfolded else settings_in_words(step))
        if unfolded and not self._body:
            self._layout.addWidget(self._make_body())
        if self._body and self.form:
            self._body.setVisible(unfolded)
            if not keep_typing:
                self.form.show_values(step.given, in_use(step))

    def _make_body(self) -> QWidget:
        editor, position, method = self._editor, self._position, self.step.method
        self.form = ParameterForm(method, partial(editor.set_parameter, position))
        self.earlier = tool("arrow-up", "Move earlier", partial(editor.reorder, position, -1))
        self.later = tool("arrow-down", "Move later", partial(editor.reorder, position, 1))
        self.earlier.setEnabled(position > 0)
        self.later.setEnabled(position < len(editor.cards) - 1)
        about = tool(
            "help-circle-outline", f"About {method.name()}", lambda: show_method(editor, method)
        )
        buttons = row(None, self.earlier, self.later, about, spacing=0)
        summary = [] if method.parameters() else [label(method.summary(), "muted", wrap=True)]
        self._body = holding(column(*summary, self.form, buttons, spacing=2))
        self._body.setContentsMargins(5, 0, 3, 0)
        return self._body


class RecipeEditor(QWidget):
    unfolded = Signal(QWidget)

    def __init__(self, inquiry: Inquiry) -> None:
        super().__init__()
        self._inquiry = inquiry
        self._unfolded: int | None = None
        self.cards: list[StepCard] = []
        self._list = column(spacing=4)
        self.setLayout(self._list)
        self.text = named(
            QLineEdit(),
            "Recipe as text",
            "The same text works on the command line and in Python.",
        )
        self.text.editingFinished.connect(self._read_text)
        inquiry.recipe_changed.connect(self._refresh)

    def unfold(self, position: int, toggle: bool = False) -> None:
        self._unfolded = None if toggle and position == self._unfolded else position
        self._refresh()
        self.unfolded.emit(self.cards[position])

    def remove(self, position: int) -> None:
        self._unfolded = None
        self._change(lambda steps: steps.pop(position))

    def reorder(self, position: int, by: int) -> None:
        self._unfolded = position + by
        self._change(lambda steps: steps.insert(position + by, steps.pop(position)))
        moved = self.cards[position + by]
        (moved.later if by > 0 else moved.earlier).setFocus()

    def set_parameter(self, position: int, name: str, text: str) -> None:
        def change(steps: list[RecipeStep]) -> None:
            step = steps[position]
            steps[position] = with_values(step, {name: parse_values(step.method, name, text)})

        self._change(change)

    def _change(self, change: Callable[[list[RecipeStep]], object]) -> None:
        steps = list(self._inquiry.recipe.steps)
        try:
            change(steps)
        except InputError as error:
            self._inquiry.set_recipe(self._inquiry.recipe, str(error))
        else:
            self._inquiry.set_recipe(Recipe(tuple(steps)))

    def _read_text(self) -> None:
        if not self.text.isModified():
            return
        self.text.setModified(False)
        text = self.text.text().strip()
        try:
            self._inquiry.set_recipe(
                Recipe.parse(text) if text and not is_auto(text) else Recipe(())
            )
        except InputError as error:
            self._inquiry.set_recipe(self._inquiry.recipe, str(error))

    def _refresh(self) -> None:
        steps, faulty = self._inquiry.recipe.steps, bool(self._inquiry.recipe_fault)
        if [card.step.method for card in self.cards] != [step.method for step in steps]:
            for card in self.cards:
                if card.form:
                    card.form.stop_listening()
            clear(self._list)
            self.cards = [StepCard(self, position, step) for position, step in enumerate(steps)]
            for card in self.cards:
                self._list.addWidget(card)
        for position, (card, step) in enumerate(zip(self.cards, steps, strict=True)):
            card.show_step(step, position == self._unfolded, faulty and bool(card.form))
        self.setVisible(bool(steps))
        if not faulty:
            self.text.setText(str(self._inquiry.recipe))
            self.text.setCursorPosition(0)
