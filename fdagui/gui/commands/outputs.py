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
from fdagui.gui.dialogs.messages import ask
from fdagui.gui.predict import PredictWindow
from fdagui.gui.session import Session, Shown, State
from fdagui.gui.widgets import Choice, form, named
from fdagui.predict.early.decision import EarlyResult
from fdagui.predict.model.recipe_model import Model
from fdagui.report.reproduce import AnyResult
from fdagui.storage.model_file import MODEL_SUFFIX, save_model


class Outputs:
    def __init__(
        self, window: QWidget, session: Session, activity: ActivityBar, documents: Documents
    ) -> None:
        self._window, self._session, self._activity, self._documents = (
            window,
            session,
            activity,
            documents,
        )

    def reported(self) -> list[tuple[AnyResult, str, str]]:
        """The results on show, each with its name and comment."""
        shown = self._session.shown
        if shown.candidate:
            return [(shown.candidate, shown.candidate.recipe, "")]
        return [
            (e.result, e.name, e.comment)
            for e in shown.entries
            if e.state is State.DONE and e.result
        ]

    def has_model(self) -> bool:
        result = self._session.shown.result
        return result is not None and (not isinstance(result, EarlyResult) or bool(result.model))

    def export_report(self) -> None:
        session = self._session
        results, names, comments = zip(*self.reported(), strict=True)
        stem = f"{Path(session.data.name).stem} report"
        if not (
            path := ask_destination(self._window, "Export the report", stem, report.REPORT_FORMATS)
        ):
            return
        check_output(
            path, report.REPORT_FORMATS, session.data.source.paths if session.data.source else ()
        )
        write = partial(
            report.write_report,
            results,
            path,
            names=names,
            comments=comments,
            notes=session.notes,
            project=session.path,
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
        def save(model: Model) -> None:
            stem = f"{model.target.name} model"
            if path := ask_destination(
                self._window, "Save the model", stem, {MODEL_SUFFIX: "Model"}
            ):
                self._activity.start(
                    "Saving the model",
                    partial(save_model, model, path),
                    lambda _: self._activity.announce(f"Saved {path}"),
                )

        def choose(models: dict[str, Model]) -> None:
            if len(models) == 1:
                save(*models.values())
                return
            choice = Choice("Model", lambda _: None)
            choice.offer((name, name) for name in models)
            explanation = "One decides at a fixed time; the other as soon as each curve is clear."
            FormDialog(
                self._window,
                "Save the model",
                explanation,
                form(choice),
                verb="Save…",
                on_accept=lambda: save(models[choice.currentData()]),
            )

        self._with_models(choose)

    def copy(self, spell: Callable[[AnyResult, Path | None], str]) -> None:
        """Copy the shown result as `report.as_python` or `report.as_command` spells it."""
        session, result = self._session, self._session.shown.result
        assert result

        def put(text: str) -> None:
            QApplication.clipboard().setText(text)
            self._activity.announce("Copied. Run it to repeat this analysis.")

        def start() -> None:
            path = session.path
            self._activity.start("Copying", lambda _: spell(result, path), put)

        if result.data.source or (session.path and not session.unsaved):
            start()
        else:
            question = "No file holds these data, so the copy reads the project. Save it now?"
            ask(
                self._window,
                question,
                {"Save": partial(self._documents.save, start), "Cancel": lambda: None},
            )

    def rename(self) -> None:
        session, entry = self._session, self._session.shown.entry
        assert entry
        name = text_field("Name", entry.name)
        comment = named(QPlainTextEdit(entry.comment, tabChangesFocus=True), "Comment")
        name.selectAll()

        def apply() -> None:
            if not name.text().strip():
                raise InputError("Give the run a name.")
            session.update(entry, name=name.text().strip(), comment=comment.toPlainText().strip())

        FormDialog(
            self._window,
            "Rename and comment",
            "Both appear in reports.",
            form(name, comment),
            on_accept=apply,
            width=500,
        )

    def remove(self) -> None:
        entries = self._session.shown.entries

        def apply() -> None:
            for entry in entries:
                if entry in self._session.entries:
                    self._session.remove(entry)

        if any(entry.state is State.DONE for entry in entries):
            what = f"“{entries[0].name}”" if len(entries) == 1 else f"these {len(entries)} runs"
            ask(
                self._window,
                f"Remove {what}? This cannot be undone.",
                {"Remove": apply, "Keep": lambda: None},
            )
        else:
            apply()

    def compare(self) -> None:
        self._session.show(Shown(compared=tuple(self._session.finished)))

    def _with_models(self, then: Callable[[dict[str, Model]], object]) -> None:
        result, name, _ = self.reported()[0]

        def work(_: object) -> dict[str, Model]:
            assert result.model
            models = {name: result.model}
            if isinstance(result, EarlyResult) and result.stopping_model:
                models = {
                    result.headline: result.model,
                    "Stop for each curve": result.stopping_model,
                }
            _ = [model.description for model in models.values()]  # Refuses if a plugin is missing.
            return models

        self._activity.start("Preparing the model", work, then)
