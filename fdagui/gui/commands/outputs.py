"""What can be done with a result: report it, keep its model, predict with it, reproduce it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from fdagui import report
from fdagui.data import InputError
from fdagui.files import check_output
from fdagui.gui.activity import ActivityBar
from fdagui.gui.commands.documents import Documents
from fdagui.gui.dialogs.files import ask_destination
from fdagui.gui.dialogs.form import FormDialog, text_field
from fdagui.gui.dialogs.messages import ask, tell
from fdagui.gui.dialogs.report_order import ask_order
from fdagui.gui.predict import PredictWindow
from fdagui.gui.widgets import Choice, form, named
from fdagui.plugin import Model, Result
from fdagui.plugin.later import now
from fdagui.storage.model_file import MODEL_SUFFIX, save_model, saving_notes
from fdagui.workspace.runs import RunState, ShownRuns
from fdagui.workspace.workspace import Workspace


class Outputs:
    def __init__(
        self, window: QWidget, workspace: Workspace, activity: ActivityBar, documents: Documents
    ) -> None:
        self._window, self._workspace, self._activity, self._documents = (
            window,
            workspace,
            activity,
            documents,
        )

    def reported(self) -> list[tuple[Result, str, str]]:
        """The results on show, each with its name and comment."""
        shown = self._workspace.shown
        if shown.path and shown.result:
            return [(shown.result, shown.name, "")]
        return [
            (e.result, e.name, e.comment)
            for e in shown.entries
            if e.state is RunState.DONE and e.result
        ]

    def has_model(self) -> bool:
        result = self._workspace.shown.result
        return result is not None and bool(result.models)

    def export_report(self) -> None:
        if len(runs := self.reported()) == 1:
            self._export(runs)
        else:
            names = [f"{name}: {result.brief or result.headline}" for result, name, _ in runs]
            ask_order(self._window, names, lambda order: self._export([runs[k] for k in order]))

    def _export(self, runs: Sequence[tuple[Result, str, str]]) -> None:
        workspace = self._workspace
        results, names, comments = zip(*runs, strict=True)
        stem, formats = f"{Path(workspace.data.name).stem} report", report.report_formats()
        if not (path := ask_destination(self._window, "Export the report", stem, formats)):
            return
        check_output(path, formats)
        write = partial(
            report.write_report,
            results,
            path,
            names=names,
            comments=comments,
            notes=workspace.notes,
            project=workspace.path,
            style=workspace.figure_style,
        )
        self._activity.start(
            "Writing the report",
            lambda monitor: write(monitor=monitor),
            lambda _: self._activity.announce(f"Saved {path}", path),
        )

    def predict(self, paths: Sequence[Path] = ()) -> None:
        """With the result on show, or else with a model from a file."""
        if self.has_model():
            self._with_models(lambda models: PredictWindow(self._window, models).predict(paths))
        else:
            self._documents.choose_model()

    def save_model(self) -> None:
        data_name = self._workspace.data.name

        def saved(model: Model, path: Path) -> None:
            self._activity.announce(f"Saved {path}")
            if notes := saving_notes(model):
                tell(self._window, "\n\n".join(notes))

        def save(model: Model) -> None:
            stem = f"{model.card.predicts if model.card else Path(data_name).stem} model"
            if path := ask_destination(
                self._window, "Save the model", stem, {MODEL_SUFFIX: "Model"}
            ):
                self._activity.start(
                    "Saving the model",
                    partial(save_model, model, path),
                    lambda _: saved(model, path),
                )

        def choose(models: dict[str, Model]) -> None:
            if len(models) == 1:
                save(*models.values())
                return
            choice = Choice("Model", lambda _: None)
            choice.offer((name, name) for name in models)
            explanation = "This run has several models. A file holds one."
            FormDialog(
                self._window,
                "Save the model",
                explanation,
                form(choice),
                verb="Save…",
                on_accept=lambda: save(models[choice.currentData()]),
            )

        self._with_models(choose)

    def copy(self, spell: Callable[[Result, Path | None], str]) -> None:
        """Copy the shown result as `report.as_python` or `report.as_command` spells it."""
        workspace, result = self._workspace, self._workspace.shown.result
        assert result

        def put(text: str) -> None:
            QApplication.clipboard().setText(text)
            self._activity.announce("Copied. Run it to repeat this analysis.")

        def start() -> None:
            path = workspace.path
            self._activity.start("Copying", lambda _: spell(result, path), put)

        if result.data.source or (workspace.path and not workspace.unsaved):
            start()
        else:
            question = "No file holds these data, so the copy reads the project. Save it now?"
            ask(
                self._window,
                question,
                {"Save": partial(self._documents.save, start), "Cancel": lambda: None},
            )

    def rename(self) -> None:
        workspace, entry = self._workspace, self._workspace.shown.entry
        assert entry
        name = text_field("Name", entry.name)
        comment = named(QPlainTextEdit(entry.comment, tabChangesFocus=True), "Comment")
        name.selectAll()

        def apply() -> None:
            if not name.text().strip():
                raise InputError("Give the run a name.")
            workspace.rename(entry, name.text().strip(), comment.toPlainText().strip())

        FormDialog(
            self._window,
            "Rename and comment",
            "Both appear in reports.",
            form(name, comment),
            on_accept=apply,
            width=500,
        )

    def remove(self) -> None:
        entries = self._workspace.shown.entries

        def apply() -> None:
            for entry in entries:
                if entry in self._workspace.entries:
                    self._workspace.remove(entry)

        if any(entry.state is RunState.DONE for entry in entries):
            what = f"“{entries[0].name}”" if len(entries) == 1 else f"these {len(entries)} runs"
            ask(
                self._window,
                f"Remove {what}? This cannot be undone.",
                {"Remove": apply, "Keep": lambda: None},
            )
        else:
            apply()

    def compare(self) -> None:
        self._workspace.show(ShownRuns(compared=tuple(self._workspace.finished)))

    def _with_models(self, then: Callable[[dict[str, Model]], object]) -> None:
        result, name, _ = self.reported()[0]

        def work(_: object) -> dict[str, Model]:
            models = {key[:1].upper() + key[1:]: now(each) for key, each in result.models.items()}
            models = {name: result.model} if len(models) == 1 else models
            _ = [model.description for model in models.values()]  # Refuses if a plugin is missing.
            return models

        self._activity.start("Preparing the model", work, then)
