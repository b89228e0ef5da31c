"""The experiment's design: a line that says it, a dialog that shows why, and the one question."""

from PySide6.QtWidgets import QFrame, QWidget

from fdagui.data import Dataset, InputError, Question, Target
from fdagui.gui.dialogs.form import FormDialog
from fdagui.gui.views.sections import view_widget
from fdagui.gui.widgets import Choice, button, clear, column, form, label, row, say, tip
from fdagui.gui.worker import Latest
from fdagui.plugin import Plot, Result
from fdagui.predict.design import wording
from fdagui.predict.design.measure import NO_GROUPS, design_of
from fdagui.predict.design.structure import Design
from fdagui.predict.design.views import likeness_plot
from fdagui.workspace.workspace import Workspace

_WHY = (
    "Replicates of one sample, or curves of one batch, resemble each other. They are never split "
    "between learning and testing (grouped cross-validation), which would flatter the score."
)
_OTHER_ANSWERS = {
    "runs": "Adjacent rows",
    "clusters": "Tight clusters",
    "drift": "Measured in this order",
    "length": "Length is an accident",
    "excluded": "Exclusions had a reason",
    "limit": "Below the limit counts as 0",
}


class DesignRow(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._jobs = Latest(self)
        self._measured: object = None
        self._found: tuple[Design, Plot] | None = None
        self.text = label(wrap=True)
        self.text.setToolTip(tip(_WHY))
        self.change = button("Why, or change…", self._open, "See why, and correct it", "link")
        self.setLayout(column(self.text, row(self.change, None), spacing=0))
        workspace.data_changed.connect(self._refresh)
        workspace.plan_changed.connect(self._refresh)

    def _refresh(self) -> None:
        workspace = self._workspace
        data, target, group = workspace.data, workspace.target, workspace.plan.group
        if (data, target, group) == self._measured:
            return
        self._measured, self._found = (data, target, group), None
        self.text.setText("Design: measuring…")
        self.change.setEnabled(False)
        self._jobs.start(lambda _: _measure(data, target, group), self._show)

    def _show(self, found: tuple[Design, Plot] | None) -> None:
        self._found = found
        self.text.setText(f"Design: {wording.description(found[0]) if found else 'not known'}")
        self.change.setEnabled(bool(found))

    def _open(self) -> None:
        if self._found:
            DesignDialog(self, self._workspace, *self._found)


def _measure(data: Dataset, target: Target | None, group: str | None) -> tuple[Design, Plot] | None:
    target = target if target and target.known.any() else None
    try:
        design = design_of(data, target, group)
        return (design, likeness_plot(data, target, design)) if len(design.rows) > 1 else None
    except InputError:
        return None  # Such as for blank curves, which a run will name.


class DesignDialog(FormDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, design: Design, plot: Plot) -> None:
        self._workspace = workspace
        data, plan = workspace.data, workspace.plan
        columns = [name for name in dict.fromkeys(("id", *data.columns)) if name != plan.target]
        said = next((name for name in columns if data.answers.get(name)), None)
        self._sample_before = plan.group or said
        self.sample = Choice("Same sample", lambda _: None, _WHY)
        self.sample.offer(
            [("automatic", None), ("none", NO_GROUPS), *((name, name) for name in columns)],
            self._sample_before,
        )
        captions = {key: _OTHER_ANSWERS.get(key, key) for key in data.answers}
        for each in design.structures:
            name = _OTHER_ANSWERS.get(each.key) or wording.source(each)
            captions[each.key] = name
        captions.pop(self._sample_before or "", None)
        treatments = {each.key: wording.TREATMENTS[each.role] for each in design.structures}
        self.answers = {key: Choice(caption, lambda _: None) for key, caption in captions.items()}
        for key, choice in self.answers.items():
            found = "" if key in data.answers else f": {treatments[key]}"
            grouping = key not in ("drift", "length", "excluded", "limit")
            options = [
                (f"as measured{found}", None),
                ("yes: samples or batches" if grouping else "yes", True),
                ("no: it means nothing" if grouping else "no", False),
            ]
            choice.offer(options, data.answers.get(key))
        picture = view_widget(plot)
        picture.setMinimumHeight(330)
        super().__init__(
            parent,
            "Design of the experiment",
            f"Understood as {wording.description(design)}. {_WHY}",
            picture,
            form(self.sample, *self.answers.values()),
            on_accept=self._apply,
            width=620,
        )

    def _apply(self) -> None:
        workspace, sample = self._workspace, self.sample.currentData()
        answers = {key: choice.currentData() for key, choice in self.answers.items()}
        if sample != self._sample_before:
            if self._sample_before in workspace.data.answers:
                answers[self._sample_before] = None
            # Kept with the data, a column reaches every question.
            if sample not in (None, NO_GROUPS):
                answers[sample] = True
            workspace.set_plan(group=NO_GROUPS if sample == NO_GROUPS else None)
        changed = workspace.data.answering(answers)
        if changed.answers != workspace.data.answers:
            workspace.edit("change the design", changed)


class QuestionBar(QFrame):
    """What only the user knows about a result. An answer is remembered, and runs it again."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._asked: Result | None = None
        self.text = label(role="title", wrap=True)
        self._buttons = row()
        layout = row(self.text, self._buttons)
        layout.setStretchFactor(self.text, 1)
        self.setLayout(layout)
        self.hide()

    def ask(self, result: Result | None) -> None:
        question = result.question if result else None
        self.setVisible(bool(question))
        if not result or not question or result is self._asked:
            return
        self._asked = result
        say(self.text, question.text)
        clear(self._buttons)
        self.yes, self.no = (self._button(result, question, answer) for answer in (True, False))

    def _button(self, result: Result, question: Question, answer: bool) -> QWidget:
        made = button(
            question.yes if answer else question.no,
            lambda: self._workspace.answer(result, answer),
            "Remember this answer, and run again",
        )
        self._buttons.addWidget(made)
        return made
