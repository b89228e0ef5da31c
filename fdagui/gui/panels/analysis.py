"""The analysis panel: what to ask of the curves, the few settings of that question, and Run."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QButtonGroup, QFrame, QMenu, QPushButton

from fdagui.gui.commands.actions import Actions
from fdagui.gui.panels.question_form import QuestionForm
from fdagui.gui.panels.recipe import RecipeEditor
from fdagui.gui.settings import settings
from fdagui.gui.widgets import (
    button,
    clear,
    column,
    holding,
    label,
    literal,
    row,
    say,
    scrolling,
    styled,
    tip,
)
from fdagui.plugin import Analysis
from fdagui.plugin.registry import registry
from fdagui.recipes.applying import curve_steps
from fdagui.recipes.building import obstacle, recipe_of
from fdagui.recipes.text import Recipe
from fdagui.recipes.wording import in_words
from fdagui.workspace.workspace import Workspace

_SUGGESTED = 0.5
"""The suitability from which a question is marked."""
_SHORT_TITLE = 24


class AnalysisPanel(QFrame):
    def __init__(self, workspace: Workspace, actions: Actions) -> None:
        super().__init__()
        self._workspace, self._inquiry = workspace, workspace.inquiry
        self.questions: dict[str, QPushButton] = {}
        self._listed: object = None
        self._exclusive, self._list = QButtonGroup(self), column(spacing=0)
        self.form: QuestionForm | None = None
        self._form_place = column()
        self.editor = RecipeEditor(workspace.inquiry)
        self.run = actions.button("run", "Run", "primary", "play")
        self.run.setMinimumHeight(32)
        self.hint, self.fault = label(role="muted", wrap=True), label(role="error", wrap=True)
        self._recipe = self._recipe_part(actions)
        rule = styled(QFrame(), "rule")
        self._area = area = scrolling(
            column(self._list, rule, self._form_place, self._recipe, None)
        )
        heading = label("WHAT DO YOU WANT TO KNOW?", "heading")
        layout = column(heading, area, self.hint, self.fault, self.run, margin=10)
        layout.setStretchFactor(area, 1)
        styled(self, "panel").setLayout(layout)
        for event in (
            workspace.data_changed,
            workspace.plan_changed,
            workspace.inquiry.question_changed,
            workspace.runs_changed,
        ):
            event.connect(self._refresh)
        workspace.inquiry.recipe_changed.connect(self._explain)
        workspace.inquiry.step_added.connect(self.editor.unfold)
        self.editor.unfolded.connect(
            lambda card: QTimer.singleShot(30, card, lambda: area.ensureWidgetVisible(card, 0, 0))
        )

    def _recipe_part(self, actions: Actions) -> QFrame:
        self._recipe_title = label()
        self._in_words = label(role="muted", wrap=True)
        self.add_step = actions.button("add_step", "Add step", "link")
        self.presets = QMenu(self, toolTipsVisible=True)
        self.presets.aboutToShow.connect(self._offer_presets)
        help = "Start from steps that suit your kind of curve"
        presets = button("Presets", lambda: None, help, "link")
        presets.setMenu(self.presets)
        self.as_text = button("As text", self._show_text, "Read or type the recipe's text", "link")
        self.as_text.setCheckable(True)
        self.as_text.setChecked(bool(settings().value("recipe as text", False, bool)))
        self.editor.text.setVisible(self.as_text.isChecked())
        self.clear = button("Clear", partial(self._inquiry.set_recipe, Recipe(())), role="link")
        heading = row(self._recipe_title, self._in_words, spacing=8)
        heading.setStretchFactor(self._in_words, 1)
        return holding(
            column(
                heading,
                self.editor,
                row(self.add_step, presets, self.as_text, self.clear, None, spacing=0),
                self.editor.text,
                spacing=3,
            )
        )

    def _show_text(self) -> None:
        settings().setValue("recipe as text", self.as_text.isChecked())
        text = self.editor.text
        text.setVisible(self.as_text.isChecked())
        text.setFocus()
        QTimer.singleShot(30, text, lambda: self._area.ensureWidgetVisible(text, 0, 0))

    def _refresh(self) -> None:
        question = self._inquiry.question
        if self._listed != list(self._inquiry.questions.items()):
            self._list_questions()
        if self.form and self.form.question is question:
            self.form.refresh()
        else:
            if self.form:
                self.form.stop_listening()
            clear(self._form_place)
            self.form = QuestionForm(self._workspace, question) if question else None
            if self.form:
                self._form_place.addWidget(self.form)
        if question:
            self.questions[question.id].setChecked(True)
        self._explain()

    def _list_questions(self) -> None:
        self._listed = scored = list(self._inquiry.questions.items())
        clear(self._list)
        self.questions = {}
        for position, (question, suitability) in enumerate(scored):
            suggested = suitability >= _SUGGESTED or (suitability > 0 and not position)
            made = self.questions[question.id] = self._question_button(question, suggested)
            made.setProperty("unsuited", suitability <= 0)
            self._exclusive.addButton(made)
            self._list.addWidget(made)

    def _question_button(self, question: type[Analysis], suggested: bool) -> QPushButton:
        choose = partial(self._inquiry.choose_question, question.id)
        made = button(question.name(), choose, question.summary(), "question")
        made.setCheckable(True)
        if suggested:
            mark = label("suggested" if len(question.name()) <= _SHORT_TITLE else "★", "tag")
            mark.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            made.setLayout(row(None, mark))
            made.setAccessibleDescription("Suggested for these data")
        return made

    def _explain(self) -> None:
        inquiry = self._inquiry
        question, field, steps = inquiry.question, inquiry.recipe_field, inquiry.recipe.steps
        whole = field is not None and field.role == "recipe"
        reason = inquiry.obstacle()
        # A form that is only unfinished has no fault.
        wrong = inquiry.field_fault or inquiry.recipe_fault or (steps and inquiry.recipe.goals)
        say(self.fault, reason if wrong else "")
        say(self.hint, "" if wrong else reason)
        text = "Run this recipe" if whole and steps else question.action if question else "Run"
        self.run.setText(literal(text))
        self.run.setAccessibleName(text)
        self._recipe.setVisible(field is not None)
        self.clear.setVisible(bool(inquiry.recipe_text))
        if field:
            usual = field.default if isinstance(field.default, str) else ""
            self._recipe_title.setText("Recipe" if whole else "Prepare")
            self._recipe_title.setToolTip(tip(field.help))
            unasked = in_words(usual) or ("chosen for you" if whole else "curves as they are")
            self._in_words.setText("" if steps else unasked)
            example = "snv | pls" if whole else "snv | savgol"
            self.editor.text.setPlaceholderText(f"such as  {example}")

    def _offer_presets(self) -> None:
        workspace, field = self._workspace, self._inquiry.recipe_field
        self.presets.clear()
        offered = set[str]()
        for preset in registry().presets():
            recipe, title = recipe_of(preset.recipe), preset.title
            if recipe and field and field.role == "steps":
                recipe = Recipe(curve_steps(recipe))
                title = in_words(str(recipe))
            elif recipe and obstacle(recipe, workspace.goal):
                continue
            if recipe and recipe.steps and title not in offered:
                offered.add(title)
                action = self.presets.addAction(
                    literal(title), partial(self._inquiry.set_recipe, recipe)
                )
                action.setToolTip(tip(f"{preset.title}: {preset.description}\n{recipe}"))
