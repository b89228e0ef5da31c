"""The results pane: the answer with its cautions, then a tab for each section of the result."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QApplication, QFrame

from fdagui.data import Dataset, counted
from fdagui.gui.commands.actions import Actions
from fdagui.gui.dialogs.messages import explained
from fdagui.gui.panels.design import QuestionBar
from fdagui.gui.views.sections import SectionTabs
from fdagui.gui.widgets import (
    button,
    column,
    label,
    literal,
    placeholder,
    row,
    say,
    styled,
    tip,
)
from fdagui.gui.worker import Latest
from fdagui.plugin import Result, Text
from fdagui.plugin.views import Section
from fdagui.predict.design.wording import asking
from fdagui.predict.ranking import compared
from fdagui.workspace.runs import RunEntry, RunState
from fdagui.workspace.selection import CurveSelection
from fdagui.workspace.workspace import Workspace

_STALE = "Made from earlier data. Run it again to use the curves and labels as they are now."
_ONE_OF_MANY = "One of many that were tried, so its score may be lucky: report the run's own."
_SO_FAR = "Still working. Cancel stops, and keeps what is done."


class _Contents(NamedTuple):
    headline: str = ""
    verdict: str = ""
    sections: Sequence[Section] = ()
    selection: CurveSelection | None = None
    data: Dataset | None = None
    message: str = ""
    details: str = ""
    """Of an unexpected error, to copy."""


class ResultsPanel(QFrame):
    def __init__(self, workspace: Workspace, actions: Actions) -> None:
        super().__init__()
        self._workspace = workspace
        self._jobs = Latest(self)
        self._showing: object = None
        self._details = ""
        self.headline, self.verdict = label(role="headline", wrap=True), label(wrap=True)
        self.warning = label(role="warning", wrap=True)
        self.question = QuestionBar(workspace)
        self.message = placeholder()
        self._copy_details = button(
            "Copy details", lambda: QApplication.clipboard().setText(self._details)
        )
        self.add_columns = actions.button("add_results", "Add to the data", "link", "table-plus")
        self.tabs = SectionTabs()
        self._save = actions.tool("save_model", "content-save-outline")
        self.enlarge = actions.tool("enlarge", "arrow-expand-vertical")
        tools = row(self.add_columns, self._copy_details, self._save, self.enlarge, spacing=2)
        self._title = label("RESULTS", "heading")
        heading = row(self._title, self.headline, tools, spacing=8)
        for stretching in (self._title, self.headline):
            heading.setStretchFactor(stretching, 1)
        layout = column(
            heading,
            self.verdict,
            self.warning,
            self.question,
            self.message,
            self.tabs,
            spacing=2,
        )
        layout.setContentsMargins(10, 4, 10, 4)
        for part in (self.message, self.tabs):
            layout.setStretchFactor(part, 1)
        styled(self, "panel").setLayout(layout)
        for event in (
            workspace.shown_changed,
            workspace.data_changed,
            workspace.inquiry.question_changed,
        ):
            event.connect(self._refresh)

    def height_above_tabs(self) -> int:
        parts = self.headline, self.verdict, self.warning, self.question
        heights = (
            max(p.heightForWidth(self.width() - 22), 0) + 4 for p in parts if not p.isHidden()
        )
        return sum(heights) + 10

    def _refresh(self) -> None:
        workspace, shown = self._workspace, self._workspace.shown
        entry, result = shown.entry, shown.result
        self.headline.setToolTip(tip(shown.name))
        warnings = [_STALE] * any(map(workspace.is_stale, shown.entries))
        warnings += [_ONE_OF_MANY] * shown.is_one_of_many_tried
        current = entry and entry.state is RunState.DONE and not workspace.is_stale(entry)
        self.question.ask(result if current else None)
        asked = asking(result.question) if current and result and result.question else ""
        cautions = result.cautions if result else ()
        warnings += [caution["text"] for caution in cautions if caution["text"] != asked]
        say(self.warning, "\n".join(f"⚠ {text}" for text in warnings))
        new = [f"“{name}”" for name in workspace.new_columns]
        which = new[0] if len(new) == 1 and len(new[0]) <= 20 else counted(len(new), "column")
        self.add_columns.setVisible(bool(new))
        self.add_columns.setText(literal(f"Add {which} to the data"))
        self._save.setVisible(bool(result and result.models))
        linked = bool(result and result.data.ids == workspace.data.ids)
        showing = [(e.result, e.state, e.comment, workspace.is_stale(e)) for e in shown.compared]
        showing += [(result or entry.result, entry.state, entry.comment, linked)] if entry else []
        if showing and showing == self._showing:
            return
        self._showing = showing
        self._jobs.drop()
        if result and entry:
            self._show_result(result, entry.comment, linked)
        elif shown.compared:
            self._compare(shown.compared)
        elif entry:
            self._show(_unfinished(entry))
        else:
            question = workspace.inquiry.question
            self._show(_Contents(message=question.summary() if question else ""))

    def _show(self, contents: _Contents) -> None:
        say(self.headline, contents.headline)
        self._title.setVisible(not contents.headline)
        say(self.verdict, contents.verdict)
        say(self.message, contents.message)
        self._details = contents.details
        self._copy_details.setVisible(bool(contents.details))
        self.tabs.show_sections(
            contents.sections, contents.selection or CurveSelection(), contents.data
        )
        self.tabs.setVisible(bool(contents.sections))

    def _show_result(self, result: Result, comment: str, linked: bool) -> None:
        answer = _Contents(result.headline, result.verdict)

        def show(_: object = None) -> None:
            selection = self._workspace.selection if linked else CurveSelection(result.data.ids)
            sections = [each for each in (*result.sections, _notes(result, comment)) if each.views]
            self._show(answer._replace(sections=sections, selection=selection, data=result.data))
            self._workspace.views_ready.emit()

        def fail(error: Exception) -> None:
            message, details = explained(error)
            self._show(answer._replace(message=message, details=details))

        if result.is_complete:
            show()
        else:
            self._show(answer._replace(message="Drawing the figures…"))
            self._jobs.start(result.complete, show, fail)

    def _compare(self, entries: Sequence[RunEntry]) -> None:
        done = [entry for entry in entries if entry.state is RunState.DONE]
        results = [entry.result for entry in done if entry.result]
        names = [e.name + " (earlier data)" * self._workspace.is_stale(e) for e in done]
        self._show(_Contents(message="Comparing…" if done else "None of these runs has finished."))
        if done:
            self._jobs.start(
                lambda _: [Section("Comparison", tuple(compared(results, names)), "comparison")],
                lambda sections: self._show(_Contents("Runs compared", sections=sections)),
            )


def _unfinished(entry: RunEntry) -> _Contents:
    if entry.error:
        message, details = explained(entry.error)
        message += "\n\nNothing was lost."
        return _Contents("This run could not be done", message=message, details=details)
    if entry.result:
        return _Contents(f"So far: {entry.result.headline}", _SO_FAR, entry.result.sections)
    waiting = entry.state is RunState.QUEUED
    return _Contents(message="Waiting for the run before it." if waiting else "Working…")


def _notes(result: Result, comment: str) -> Section:
    texts = [Text("Your comment", comment)] if comment else []
    if result.notes:
        texts.append(Text("On the data and the analysis", "\n\n".join(result.notes)))
    return Section(f"Notes ({len(result.notes) + bool(comment)})", tuple(texts), "notes")
