"""The results pane: one plain sentence, then a tab for each section of the result."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import QApplication, QFrame

from fdagui.gui.commands.actions import Actions
from fdagui.gui.dialogs.messages import explained
from fdagui.gui.views.sections import SectionTabs
from fdagui.gui.widgets import Elided, button, column, label, placeholder, row, say, styled
from fdagui.gui.worker import Latest
from fdagui.plugin import Text, View
from fdagui.plugin.views import Section
from fdagui.predict.ranking import ranking
from fdagui.predict.validated import Result
from fdagui.report.reproduce import AnyResult
from fdagui.workspace.runs import RunEntry, RunState, ShownRuns, has_views
from fdagui.workspace.selection import CurveSelection
from fdagui.workspace.workspace import Workspace

_STALE = "Made from earlier data. Run it again to use the curves and labels as they are now."
_CANDIDATE = "One of many that were tried, so its score may be lucky: report the search's own."
_INVITATION = (
    "Press Find best model to learn whether these curves predict “{}”,\n"
    "how well, and from which part of the curve."
)
_NO_LABELS = (
    "These curves have no labels yet, so there is nothing to predict.\n"
    "Add labels from a file, or add a column under Edit."
)


class ResultsPanel(QFrame):
    def __init__(self, workspace: Workspace, actions: Actions) -> None:
        super().__init__()
        self._workspace = workspace
        self._jobs = Latest(self)
        self._showing: object = None
        self._details = ""
        self.headline, self._name = Elided(role="headline"), Elided(role="muted")
        self.verdict = label(wrap=True)
        self.warning = label(role="warning", wrap=True)
        self.message = placeholder()
        self._copy_details = button(
            "Copy details", lambda: QApplication.clipboard().setText(self._details)
        )
        self.tabs = SectionTabs()
        self._save = actions.tool("save_model", "content-save-outline")
        enlarge = actions.tool("enlarge", "arrow-expand-vertical")
        heading = row(
            label("RESULTS", "heading"),
            self._name,
            None,
            self._copy_details,
            self._save,
            enlarge,
            spacing=8,
        )
        layout = column(
            heading,
            self.headline,
            self.verdict,
            self.warning,
            self.message,
            self.tabs,
            spacing=3,
            margin=10,
        )
        layout.setContentsMargins(10, 6, 10, 6)
        for stretching in (self.message, self.tabs):
            layout.setStretchFactor(stretching, 1)
        styled(self, "panel").setLayout(layout)
        for signal in (workspace.shown_changed, workspace.data_changed, workspace.plan_changed):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        workspace, shown = self._workspace, self._workspace.shown
        entry, result = shown.entry, shown.result
        self._name.setText(
            shown.candidate.recipe if shown.candidate else entry.name if entry else ""
        )
        stale = any(map(workspace.is_stale, shown.entries))
        say(self.warning, _STALE if stale else _CANDIDATE if shown.candidate else "")
        linked = bool(entry and entry.data.ids == workspace.data.ids)
        showing = (result, linked, entry.comment) if result and entry else None
        if showing and showing == self._showing:
            return
        self._showing = showing
        self._jobs.drop()
        if result and entry:
            self._show_result(entry, result, linked)
        elif shown.compared:
            self._compare(shown)
        elif entry:
            self._show_unfinished(entry)
        else:
            self._show(
                message=_INVITATION.format(workspace.plan.target)
                if workspace.target
                else _NO_LABELS
            )

    def _show(
        self,
        headline: str = "",
        verdict: str = "",
        sections: Sequence[Section] = (),
        selection: CurveSelection | None = None,
        message: str = "",
        details: str = "",
    ) -> None:
        say(self.headline, headline)
        say(self.verdict, verdict)
        say(self.message, message)
        self._details = details
        self._copy_details.setVisible(bool(details))
        self.tabs.show_sections(sections, selection or CurveSelection())
        self.tabs.setVisible(bool(sections))

    def _show_result(self, entry: RunEntry, result: AnyResult, linked: bool) -> None:
        def show(sections: Sequence[Section]) -> None:
            selection = self._workspace.selection if linked else CurveSelection(result.data.ids)
            self._show(
                result.headline, result.verdict, (*sections, *_notes(entry, result)), selection
            )
            self._workspace.views_ready.emit()

        def fail(error: Exception) -> None:
            message, details = explained(error)
            self._show(result.headline, result.verdict, message=message, details=details)

        if has_views(result):
            show(result.sections)
        else:
            self._show(result.headline, result.verdict, message="Drawing the figures…")
            self._jobs.start(lambda _: result.sections, show, fail)

    def _show_unfinished(self, entry: RunEntry) -> None:
        if entry.error:
            message, details = explained(entry.error)
            self._show(
                "This run could not be done",
                message=f"{message}\n\nNothing was lost.",
                details=details,
            )
        elif entry.result and entry.ranking:
            advice = "Still searching. Cancel stops the search and keeps what is done."
            so_far = Section(
                "Recipes tried so far", (replace(entry.ranking, title="Ranking", caption=""),)
            )
            self._show(f"So far: {entry.result.headline}", advice, [so_far])
        else:
            waiting = entry.state is RunState.QUEUED
            self._show(
                message="Waiting for the run before it." if waiting else "Fitting and validating…"
            )

    def _compare(self, shown: ShownRuns) -> None:
        rivals: dict[tuple[str, str], list[tuple[Result, str]]] = {}
        for entry in shown.compared:
            if entry.state is RunState.DONE and isinstance(entry.result, Result):
                name = entry.name + " (earlier data)" * self._workspace.is_stale(entry)
                rivals.setdefault((entry.target, entry.result.task), []).append(
                    (entry.result, name)
                )

        def work(_: object) -> list[View]:
            return [
                replace(ranking(*zip(*named, strict=True)), title=f"Predicting {target}")
                for (target, _), named in rivals.items()
            ]

        if not rivals:
            self._show(message="None of these runs has a score to compare yet.")
            return
        self._show(message="Comparing…")
        self._jobs.start(
            work,
            lambda tables: self._show(
                "Runs compared", sections=[Section("Comparison", tuple(tables))]
            ),
        )


def _notes(entry: RunEntry, result: AnyResult) -> list[Section]:
    texts = [Text("Your comment", entry.comment)] if entry.comment else []
    if result.notes:
        texts.append(Text("On the data and the validation", "\n\n".join(result.notes)))
    count = len(result.notes) + bool(entry.comment)
    return [Section(f"Notes ({count})", tuple(texts))] if texts else []
