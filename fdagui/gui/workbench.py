"""Puts the workspace, the commands and the panels together, once the engine has loaded."""

from pathlib import Path

from fdagui.gui.commands.actions import Actions
from fdagui.gui.commands.groups import CommandGroups
from fdagui.gui.drops import Drops
from fdagui.gui.frame import WindowFrame
from fdagui.gui.macos import place_beside_menus
from fdagui.gui.menus import Menus
from fdagui.gui.panels.layout import Panels
from fdagui.gui.widgets import holding, row
from fdagui.storage.model_file import MODEL_SUFFIX
from fdagui.storage.project import PROJECT_SUFFIX
from fdagui.storage.samples import SAMPLES
from fdagui.workspace import jobs

_PATIENCE_SECONDS = 2.0


class Workbench(CommandGroups):
    def __init__(self, window: WindowFrame) -> None:
        super().__init__(window)
        self.window, workspace = window, self.workspace
        self.actions = actions = Actions(window)
        Menus(window, actions, self, lambda: self.panels)
        self.panels: Panels = Panels(workspace, actions, self)
        self.open = actions.button("open", "Open…", symbol="folder-open-outline")
        self.predict = actions.button("predict", "Predict…", symbol="target")
        self.export = actions.button("report", "Export report…", symbol="file-document-outline")
        self._buttons = holding(row(self.open, self.predict, self.export))
        self._buttons.setContentsMargins(0, 5, 8, 5)
        place_beside_menus(window, self._buttons)
        window.statusBar().addPermanentWidget(self.activity, 1)
        window.pages.addWidget(self.panels)
        window.welcome.offer_samples(
            SAMPLES, self.documents.open_sample, actions["simulate"].trigger
        )
        Drops(self.panels.runs, self._drop_on_model)
        workspace.opened.connect(lambda: window.pages.setCurrentWidget(self.panels))
        workspace.changed.connect(self._refresh)
        self._refresh()
        self.running.mention_failed_plugins()
        window.setProperty("workspace", self.workspace)  # For dialogs that any plot can open.

    def shut_down(self) -> bool:
        """Stop all work, and say whether it has ended."""
        self.documents.autosave.stop()
        ended = jobs.stop_all(_PATIENCE_SECONDS)
        self.documents.autosave.copy.delete()
        return ended

    def _drop_on_model(self, paths: list[Path]) -> None:
        ours = any(path.suffix.lower() in (MODEL_SUFFIX, PROJECT_SUFFIX) for path in paths)
        if self.outputs.has_model() and not ours:
            self.outputs.predict(paths)
        else:
            self.documents.open(paths)

    def _refresh(self) -> None:
        workspace = self.workspace
        self.actions.refresh()
        for key, steps in (("undo", workspace.history.done), ("redo", workspace.history.undone)):
            self.actions[key].setText(
                f"&{key.capitalize()} {steps[-1].name if steps else ''}".strip()
            )
        if workspace.has_data:
            self.window.setWindowTitle(
                f"{workspace.path.name if workspace.path else workspace.data.name}[*] – fdagui"
            )
            self.window.setWindowModified(workspace.unsaved)
