"""Building a recipe and starting runs, whose progress shows in the status bar."""

from PySide6.QtWidgets import QApplication, QWidget

from fdagui.gui.activity import Activity, ActivityBar
from fdagui.gui.dialogs.methods import MethodList
from fdagui.gui.worker import window_thread
from fdagui.plugin import Predictor, Step
from fdagui.plugin.registry import registry
from fdagui.plugin.task import Progress
from fdagui.recipes.building import with_step
from fdagui.workspace.run_queue import RunQueue
from fdagui.workspace.runs import RunEntry, RunState
from fdagui.workspace.workspace import Workspace


class Running:
    def __init__(self, window: QWidget, workspace: Workspace, bar: ActivityBar) -> None:
        self._window, self._workspace, self._bar = window, workspace, bar
        self._activity: Activity | None = None
        self.queue = RunQueue(workspace, window_thread())
        self.queue.started.connect(self._begin)
        self.queue.progressed.connect(self._advance)
        self.queue.ended.connect(self._end)

    def add_step(self) -> None:
        workspace = self._workspace

        def add(method: type[Step]) -> None:
            if placed := with_step(workspace.inquiry.recipe, method, workspace.goal):
                workspace.inquiry.set_recipe(placed[0])
                workspace.inquiry.step_added.emit(placed[1])

        field = workspace.inquiry.recipe_field
        whole = field is not None and field.role == "recipe"
        fitting = [
            method
            for method in registry().of_kind(Step).values()
            if with_step(workspace.inquiry.recipe, method, workspace.goal)
            and (whole or not issubclass(method, Predictor))
        ]
        explanation = "Only steps that fit this recipe and this question are listed."
        MethodList(self._window, "Add a step", explanation, fitting, add)

    def run(self, with_recipe: bool = True) -> None:
        if typing := QApplication.focusWidget():
            typing.clearFocus()  # Commits a value that is still being typed.
            typing.setFocus()
        self.queue.ask(with_recipe)

    def use_plugins(self) -> None:
        """After some were turned on or off."""
        if self._workspace.has_data:
            self._workspace.inquiry.use_plugins()
        self.mention_failed_plugins()

    def mention_failed_plugins(self) -> None:
        if failed := registry().failed:
            self._bar.announce(f"The plugin {failed[0].name} failed to load. See Help ▸ Plugins.")

    def _begin(self, entry: RunEntry) -> None:
        self._activity = self._bar.begin(entry.name, self.queue.cancel)

    def _advance(self, progress: Progress) -> None:
        if self._activity:
            self._bar.advance(self._activity, progress)

    def _end(self, entry: RunEntry) -> None:
        if self._activity:
            self._bar.end(self._activity)
        self._activity = None
        if entry.state is RunState.RUNNING:
            self._bar.announce("The run was cancelled.")
