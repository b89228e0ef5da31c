"""The settings that questions share: the target, its kind and the validation."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QFormLayout

from fdagui.data.columns import is_numeric
from fdagui.gui.dialogs.validation import ask_validation, validation_name
from fdagui.gui.widgets import Choice
from fdagui.plugin import Analysis
from fdagui.predict.validation.fixed_sets import KENNARD_STONE
from fdagui.workspace.annotations import marked_test_sets
from fdagui.workspace.questions import is_shared
from fdagui.workspace.workspace import Workspace

_USUAL = ("kfold:5", 1), ("kfold:10", 1), ("kfold:5", 5), ("loo", 1)


class SharedFields:
    """`widgets` are those that the question uses. Replicates are set in the data panel."""

    def __init__(self, workspace: Workspace, question: type[Analysis]) -> None:
        self._workspace = workspace
        self._validations: list[dict[str, Any]] = []
        self.target = Choice(
            "Column",
            lambda name: workspace.set_plan(target=name, goal=None),
            "The column that the curves should predict (the target, or response).",
        )
        self.task = Choice(
            "Treat as",
            lambda task: workspace.set_plan(goal=task),
            "Amounts are predicted by regression, and classes by classification.",
        )
        self.validation = Choice(
            "Validation",
            self._choose_validation,
            "How curves are held out to test the model. Tuning never sees them.",
        )
        used = {name for name, each in question.parameters().items() if is_shared(each)}
        offered = {"target": self.target, "task": self.task, "cv": self.validation}
        self.widgets = [widget for name, widget in offered.items() if name in used]

    def refresh(self, layout: QFormLayout) -> None:
        workspace = self._workspace
        data, plan = workspace.data, workspace.plan
        columns = [(name, name) for name in data.columns]
        self.target.offer(columns or [("no labels yet", "")], plan.target)
        self.target.setEnabled(bool(columns))
        self.task.offer([("amounts", "regression"), ("classes", "classification")], workspace.goal)
        if self.task in self.widgets:
            layout.setRowVisible(self.task, bool(columns) and is_numeric(data.columns[plan.target]))
        if self.validation in self.widgets:
            self._offer_validations()

    def _offer_validations(self) -> None:
        plan = self._workspace.plan
        options = [{"cv": cv, "repeats": n, "test": None, "permutations": 0} for cv, n in _USUAL]
        tests = *marked_test_sets(self._workspace.data), KENNARD_STONE
        options += [{**options[0], "test": test} for test in tests]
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
            ask_validation(self.validation, self._workspace)
        else:
            self._workspace.set_plan(**self._validations[position])
