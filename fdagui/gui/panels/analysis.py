"""The analysis panel: one click to the best model, or a recipe of one's own."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QMenu

from fdagui.gui.commands.actions import Actions
from fdagui.gui.dialogs.validation import ask_validation, validation_name
from fdagui.gui.panels.recipe import RecipeEditor
from fdagui.gui.widgets import (
    Choice,
    button,
    column,
    form,
    label,
    literal,
    row,
    say,
    scrolling,
    styled,
    tip,
)
from fdagui.plugin.registry import registry
from fdagui.recipes.building import obstacle, recipe_of
from fdagui.workspace.annotations import marked_test_sets
from fdagui.workspace.workspace import Workspace

_USUAL = ("kfold:5", 1), ("kfold:10", 1), ("kfold:5", 5), ("loo", 1)


class AnalysisPanel(QFrame):
    def __init__(self, workspace: Workspace, actions: Actions) -> None:
        super().__init__()
        self._workspace = workspace
        self.find_best = actions.button("find_best", "Find best model", "primary", "auto-fix")
        self.find_best.setMinimumHeight(36)
        self.early = actions.button("early", "Decide early…", "link", "timer-outline")
        self.presets = QMenu(self, toolTipsVisible=True)
        self.presets.aboutToShow.connect(self._offer_presets)
        presets = button(
            "Presets",
            lambda: None,
            "Start from a recipe that suits your kind of curve",
            "link",
            "book-open-outline",
        )
        presets.setMenu(self.presets)
        self.editor = RecipeEditor(workspace)
        self.add_step = actions.button("add_step", "Add step", symbol="plus")
        self.run = actions.button("run", "Run", symbol="play")
        self.hint = label(role="muted", wrap=True)
        self.fault = label(role="error", wrap=True)
        self.validation = Choice(
            "Validation",
            self._choose_validation,
            "How curves are held out to test the model. Tuning never sees them.",
        )
        self._validations: list[dict[str, Any]] = []
        steps = column(self.editor, self.editor.text, self.hint, None)
        layout = column(
            row(label("ANALYSIS", "heading"), None, self.early),
            self.find_best,
            row(label("or build a recipe", "muted"), None, presets),
            area := scrolling(steps),
            self.fault,
            row(self.add_step, self.run),
            form(self.validation),
            margin=10,
        )
        layout.setStretchFactor(area, 1)
        styled(self, "panel").setLayout(layout)
        for signal in (workspace.data_changed, workspace.plan_changed):
            signal.connect(self._offer_validations)
            signal.connect(self._explain)
        workspace.recipe_changed.connect(self._explain)
        workspace.step_added.connect(self.editor.unfold)
        self.editor.unfolded.connect(
            lambda card: QTimer.singleShot(30, card, lambda: area.ensureWidgetVisible(card, 0, 0))
        )

    def _explain(self) -> None:
        workspace = self._workspace
        steps, whole = workspace.recipe.steps, workspace.recipe.steps and workspace.recipe.goals
        wrong = workspace.recipe_fault or (workspace.recipe_obstacle if whole else "")
        say(self.fault, wrong)
        self.early.setVisible(workspace.goal == "classification")
        start = (
            "A recipe is a few steps that end in a predictor. Add steps, or start from a preset."
        )
        say(self.hint, "" if wrong else workspace.recipe_obstacle if steps else start)

    def _offer_presets(self) -> None:
        self.presets.clear()
        for preset in registry().presets():
            recipe = recipe_of(preset.recipe)
            if recipe and not obstacle(recipe, self._workspace.goal):
                action = self.presets.addAction(
                    literal(preset.title), partial(self._workspace.set_recipe, recipe)
                )
                action.setToolTip(tip(f"{preset.description}\n{preset.recipe}"))

    def _offer_validations(self) -> None:
        plan = self._workspace.plan
        options = [{"cv": cv, "repeats": n, "test": None, "permutations": 0} for cv, n in _USUAL]
        options += [{**options[0], "test": test} for test in marked_test_sets(self._workspace.data)]
        current = {name: getattr(plan, name) for name in options[0]}
        self._validations = options + [current] * (current not in options)
        names = [validation_name(replace(plan, **option)) for option in self._validations]
        self.validation.offer(
            [*((name, k) for k, name in enumerate(names)), ("Other…", -1)],
            self._validations.index(current),
        )

    def _choose_validation(self, position: int) -> None:
        if position < 0:
            self._offer_validations()
            ask_validation(self, self._workspace)
        else:
            self._workspace.set_plan(**self._validations[position])
