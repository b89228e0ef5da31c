"""Puts the session, the commands and the panels together, once the engine has loaded."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from fdagui.gui import worker
from fdagui.gui.activity import ActivityBar
from fdagui.gui.commands.actions import Actions
from fdagui.gui.commands.documents import Documents
from fdagui.gui.commands.editing import Editing
from fdagui.gui.commands.outputs import Outputs
from fdagui.gui.dialogs.methods import MethodList
from fdagui.gui.drops import Drops
from fdagui.gui.menus import Menus
from fdagui.gui.panels.layout import Panels
from fdagui.gui.runner import Runner
from fdagui.gui.session import Session
from fdagui.gui.widgets import holding, row
from fdagui.plugin import Step
from fdagui.plugin.registry import registry
from fdagui.recipes.building import recipe_of, with_step
from fdagui.recipes.text import Recipe
from fdagui.storage.model_file import MODEL_SUFFIX
from fdagui.storage.project import PROJECT_SUFFIX
from fdagui.storage.samples import SAMPLES

if TYPE_CHECKING:
    from fdagui.gui.window import MainWindow

_PATIENCE_SECONDS = 2.0


class Workbench:
    def __init__(self, window: "MainWindow") -> None:
        self.window = window
        self.session = session = Session()
        self.activity = ActivityBar()
        self.runner = Runner(session, self.activity)
        self.documents = Documents(window, session, self.activity)
        self.editing = Editing(window, session, self.activity)
        self.outputs = Outputs(window, session, self.activity, self.documents)
        self.actions = actions = Actions(window)
        self._menus = Menus(self)
        self.panels = Panels(session, actions, self.editing)
        self.open = actions.button("open", "Open…", symbol="folder-open-outline")
        self.predict = actions.button("predict", "Predict…", symbol="target")
        self.export = actions.button("report", "Export report…", symbol="file-document-outline")
        self._buttons = holding(row(self.open, self.predict, self.export))
        self._buttons.setContentsMargins(0, 5, 8, 5)
        window.menuBar().setCornerWidget(self._buttons, Qt.Corner.TopRightCorner)
        window.menuBar().setNativeMenuBar(False)
        self._buttons.show()
        window.statusBar().addPermanentWidget(self.activity, 1)
        window.pages.addWidget(self.panels)
        window.welcome.offer_samples(
            SAMPLES, self.documents.open_sample, actions["simulate"].trigger
        )
        Drops(self.panels.runs, self._drop_on_model)
        session.opened.connect(lambda: window.pages.setCurrentWidget(self.panels))
        session.changed.connect(self._refresh)
        self._refresh()
        self._mention_failed_plugins()

    def add_step(self) -> None:
        session = self.session

        def add(method: type[Step]) -> None:
            if placed := with_step(session.recipe, method, session.goal):
                session.set_recipe(placed[0])
                session.step_added.emit(placed[1])

        fitting = [
            m
            for m in registry().of_kind(Step).values()
            if with_step(session.recipe, m, session.goal)
        ]
        MethodList(
            self.window,
            "Add a step",
            "Only steps that fit this recipe and this target are listed.",
            fitting,
            add,
        )

    def run_recipe(self) -> None:
        if typing := QApplication.focusWidget():
            typing.clearFocus()  # Commits a value that is still being typed.
            typing.setFocus()
        self.runner.run_recipe()

    def use_plugins(self) -> None:
        """After some were turned on or off."""
        text = str(self.session.recipe) or self.session.unreadable_recipe
        if self.session.has_data:
            recipe = recipe_of(text)
            self.session.unreadable_recipe = "" if recipe else text
            self.session.set_recipe(recipe or Recipe(()))
        self._mention_failed_plugins()

    def shut_down(self) -> bool:
        """Stop all work, and say whether it has ended."""
        self.documents.autosave.stop()
        ended = worker.stop_all(_PATIENCE_SECONDS)
        self.documents.autosave.copy.delete()
        return ended

    def _drop_on_model(self, paths: list[Path]) -> None:
        ours = any(path.suffix.lower() in (MODEL_SUFFIX, PROJECT_SUFFIX) for path in paths)
        if self.outputs.has_model() and not ours:
            self.outputs.predict(paths)
        else:
            self.documents.open(paths)

    def _mention_failed_plugins(self) -> None:
        if failed := registry().failed:
            self.activity.announce(
                f"The plugin {failed[0].name} failed to load. See Help ▸ Plugins."
            )

    def _refresh(self) -> None:
        session = self.session
        self.actions.refresh()
        for key, steps in (("undo", session.undo_steps), ("redo", session.redo_steps)):
            self.actions[key].setText(
                f"&{key.capitalize()} {steps[-1][0] if steps else ''}".strip()
            )
        if session.has_data:
            self.window.setWindowTitle(
                f"{session.path.name if session.path else session.data.name}[*] – fdagui"
            )
            self.window.setWindowModified(session.unsaved)
