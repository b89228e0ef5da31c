"""Opening and saving: data, samples, projects and models. Nothing unsaved is replaced unasked."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget

from fdagui.data import Dataset
from fdagui.files import Stamp
from fdagui.gui.activity import ActivityBar
from fdagui.gui.autosave import SAVED_AS, STAMPS, Autosave, Copy, orphans
from fdagui.gui.commands.reading import Reading, data_filter
from fdagui.gui.dialogs.files import ask_destination, ask_files, ask_folder, local_paths
from fdagui.gui.dialogs.messages import Answers, ask, show_error, tell
from fdagui.gui.dialogs.plugins import ask_simulation
from fdagui.gui.predict import PredictWindow
from fdagui.gui.settings import remember_file
from fdagui.plugin import Model
from fdagui.predict.validation.settings import Plan
from fdagui.storage.model_file import MODEL_SUFFIX, load_model
from fdagui.storage.project import (
    PROJECT_SUFFIX,
    ChangedOnDisk,
    Project,
    load_project,
    save_project,
)
from fdagui.storage.reading.adding import add_curves, reading_options
from fdagui.storage.samples import Sample
from fdagui.workspace.projects import as_project, restore
from fdagui.workspace.runs import RunState
from fdagui.workspace.workspace import Workspace


class Documents:
    def __init__(self, window: QWidget, workspace: Workspace, activity: ActivityBar) -> None:
        self._window, self._workspace, self._activity = window, workspace, activity
        self._reading = Reading(window, activity)
        self._stamps: dict[str, Stamp | None] = {}
        self.autosave = Autosave(window, workspace, self._stamps)
        self.saving = False

    def choose_files(self, review: bool = False) -> None:
        kinds = data_filter() if review else data_filter(PROJECT_SUFFIX, MODEL_SUFFIX)
        self.open(ask_files(self._window, "Open", kinds), review)

    def choose_folder(self) -> None:
        self.open(ask_folder(self._window, "Open a folder of curves"))

    def choose_model(self) -> None:
        self.open(ask_files(self._window, "Open a model", f"Models (*{MODEL_SUFFIX})"))

    def open(self, paths: Sequence[Path], review: bool = False) -> None:
        """Data that come with a model are predicted by it."""
        models, projects = (
            [p for p in paths if p.suffix.lower() == s] for s in (MODEL_SUFFIX, PROJECT_SUFFIX)
        )
        if projects and len(paths) > 1:
            tell(self._window, "Open a project on its own, without other files.")
        elif projects:
            self._activity.start(
                f"Opening {paths[0].name}",
                partial(load_project, paths[0]),
                partial(self._offer_project, paths[0]),
            )
        elif models:
            for path in models:
                self._open_model(path, [p for p in paths if p not in models])
        elif paths:
            self._reading.files(paths, partial(self._offer_data, paths=paths), review)

    def paste(self) -> None:
        content = QApplication.clipboard().mimeData()
        if paths := local_paths(content):
            self.open(paths)
        else:
            self._reading.pasted(QApplication.clipboard().text(), self._offer_data)

    def open_sample(self, sample: Sample) -> None:
        self._activity.start(
            f"Reading {sample.title}", sample.load, partial(self._offer_data, target=sample.target)
        )

    def simulate(self) -> None:
        ask_simulation(
            self._window,
            lambda simulator, seed: self._activity.start(
                "Simulating", lambda _: simulator.simulate(seed), self._offer_data
            ),
        )

    def add_files(self) -> None:
        self._add(ask_files(self._window, "Add curves from more files", data_filter()))

    def add_folder(self) -> None:
        self._add(ask_folder(self._window, "Add a folder of curves"))

    def _add(self, paths: Sequence[Path]) -> None:
        def join(more: Dataset) -> None:
            before = self._workspace.data
            work = partial(add_curves, before, more)
            self._activity.start(f"Adding {more.name}", lambda _: work(), partial(apply, before))

        def apply(before: Dataset, data: Dataset) -> None:
            if self._workspace.data is not before:
                tell(self._window, "The data changed meanwhile. Please add the files again.")
                return
            self._workspace.edit("add curves", data)
            self._activity.announce(data.notes[len(before.notes)])

        if paths:
            self._reading.files(paths, join, **reading_options(self._workspace.data))

    def add_labels(self) -> None:
        before = self._workspace.data

        def apply(data: Dataset) -> None:
            if self._workspace.data is before:
                self._workspace.edit("add labels", data)
            else:
                tell(self._window, "The data changed meanwhile. Please add the labels again.")

        for path in ask_files(
            self._window,
            "Add labels from a table",
            "Tables (*.csv *.tsv *.txt *.xlsx *.xls *.ods);;All files (*)",
        )[:1]:
            self._reading.labels(before, path, apply)

    def save(self, then: Callable[[], object] | None = None, ask_name: bool = False) -> None:
        workspace, path = self._workspace, self._workspace.path
        if self.saving:
            tell(self._window, "The project is being saved. Try again when that is done.")
            return
        if ask_name or path is None:
            stem = (path or Path(workspace.data.name)).stem
            path = ask_destination(
                self._window, "Save the project", stem, {PROJECT_SUFFIX: "Project"}
            )
        if path is not None:
            self._write(path, then)

    def _write(
        self, path: Path, then: Callable[[], object] | None, overwrite: bool = False
    ) -> None:
        workspace = self._workspace
        project, revision, opening = (
            replace(as_project(workspace), stamps=self._stamps),
            workspace.revision,
            workspace.opened_revision,
        )

        def saved(_: None) -> None:
            self.saving = False
            remember_file(path)
            self._activity.announce(f"Saved {path}")
            if workspace.opened_revision == opening:
                workspace.mark_saved(path, revision)
                if then:
                    self._before_losing_unsaved(then)

        def fail(error: Exception) -> None:
            if not isinstance(error, ChangedOnDisk):
                show_error(self._window, error)
                return
            question = (
                f"The file {path.name} has changed since you opened it, perhaps in another window."
                "\n\nIf you replace it, those changes are lost."
            )
            answers: Answers = {
                "Save as another file…": partial(self.save, then, ask_name=True),
                "Replace it": partial(self._write, path, then, overwrite=True),
                "Cancel": lambda: None,
            }
            ask(self._window, question, answers)

        self.saving = True
        self._activity.start(
            f"Saving {path.name}",
            partial(save_project, project, path, overwrite=overwrite),
            saved,
            fail,
            on_end=lambda: setattr(self, "saving", False),
        )

    @property
    def must_ask(self) -> bool:
        """Whether closing now could lose something."""
        busy = self.saving or self._activity.under_way or self._open_lists
        return self._workspace.unsaved or bool(busy)

    @property
    def _open_lists(self) -> list[PredictWindow]:
        return [each for each in self._window.findChildren(PredictWindow) if each.must_ask]

    def before_losing_work(self, then: Callable[[], object]) -> None:
        """Before other work replaces this. Exports go on regardless, but runs do not."""
        over = (RunState.DONE, RunState.FAILED)
        running = [entry.name for entry in self._workspace.entries if entry.state not in over]
        self._before_stopping(running, then)

    def _before_stopping(self, running: list[str], then: Callable[[], object]) -> None:
        go_on = partial(self._before_losing_unsaved, then)
        if running:
            question = f"“{running[0]}” is still under way. Stop it?\n\nIt will not be kept."
            ask(self._window, question, {"Stop it": go_on, "Cancel": lambda: None})
        else:
            go_on()

    def _before_losing_unsaved(self, then: Callable[[], object]) -> None:
        if not self._workspace.unsaved:
            then()
            return
        name = self._workspace.path.name if self._workspace.path else self._workspace.data.name
        answers: Answers = {
            "Save": partial(self.save, then),
            "Don't save": then,
            "Cancel": lambda: None,
        }
        ask(
            self._window,
            f"Save your work on {name} first?\n\nOtherwise its results and edits are lost.",
            answers,
        )

    def before_closing(self, then: Callable[[], object]) -> None:
        """A save that is under way finishes first."""
        if self.saving:
            QTimer.singleShot(50, self._window, partial(self.before_closing, then))
        elif lists := self._open_lists:
            lists[0].before_closing(partial(self.before_closing, then))
        else:
            self._before_stopping(self._activity.under_way, then)

    def offer_recovery(self) -> None:
        self._offer_copies(orphans())

    def _offer_copies(self, copies: Iterator[Copy], room: bool = True) -> None:
        """Each in turn. The window has room for one, so the others can be saved as projects."""
        if not (copy := next(copies, None)):
            return

        def and_the_rest(action: Callable[[], object]) -> None:
            action()
            self._offer_copies(copies, room)

        when = time.strftime("%d %B at %H:%M", time.localtime(copy.path.stat().st_mtime))
        question = f"fdagui {'closed' if room else 'also closed'} with unsaved work on {when}."
        answers: Answers = (
            {"Recover": partial(self._recover, copy, copies)}
            if room
            else {"Save as a project…": partial(and_the_rest, partial(self._keep, copy))}
        )
        others = {"Discard": copy.delete, "Not now": copy.release}
        answers = {**answers, **{text: partial(and_the_rest, do) for text, do in others.items()}}
        ask(self._window, f"{question} Do you want it back?", answers)

    def _keep(self, copy: Copy) -> None:
        path = ask_destination(
            self._window, "Save the project", "recovered", {PROJECT_SUFFIX: "Project"}
        )
        if path is None:
            copy.release()
            return
        self._activity.start(
            f"Saving {path.name}",
            lambda monitor: save_project(load_project(copy.path, monitor), path, monitor),
            lambda _: copy.delete(),
            on_end=copy.release,
        )

    def _recover(self, copy: Copy, others: Iterator[Copy]) -> None:
        def take(project: Project) -> None:
            saved_as = project.state.get(SAVED_AS)
            self._restore(project, Path(saved_as) if saved_as else None)
            self._stamps.update(project.state.get(STAMPS, {}))
            self._workspace.mark_unsaved()
            self.autosave.adopt(copy)
            self._offer_copies(others, room=False)

        def fail(error: Exception) -> None:
            copy.release()
            show_error(self._window, error)
            self._offer_copies(others)

        self._activity.start(
            "Recovering",
            partial(load_project, copy.path),
            lambda project: self.before_losing_work(partial(take, project)),
            fail,
        )

    def _offer_data(self, data: Dataset, target: str = "", paths: Sequence[Path] = ()) -> None:
        if len(paths) == 1:
            remember_file(paths[0])
        self.before_losing_work(lambda: self._workspace.open(data, plan=Plan(target)))

    def _offer_project(self, path: Path, project: Project) -> None:
        remember_file(path)
        if (
            self._workspace.unsaved
            and self._workspace.path
            and self._workspace.path.resolve() == path.resolve()
        ):
            question = (
                f"Go back to {path.name} as it was last saved?\n\nWhat you did since is lost, "
                "as is any run under way."
            )
            ask(
                self._window,
                question,
                {"Go back": partial(self._restore, project, path), "Cancel": lambda: None},
            )
        else:
            self.before_losing_work(partial(self._restore, project, path))

    def _restore(self, project: Project, path: Path | None) -> None:
        restore(self._workspace, project, path)
        self._stamps.update(project.stamps)
        if project.warnings:
            tell(self._window, "\n\n".join(project.warnings))

    def _open_model(self, path: Path, data: Sequence[Path]) -> None:
        def show(model: Model) -> None:
            remember_file(path)
            PredictWindow(self._window, {path.name: model}).predict(data)

        self._activity.start(f"Opening {path.name}", partial(load_model, path), show)
