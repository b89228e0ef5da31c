"""The commands of one window, in their groups, for menus and panels to call."""

from PySide6.QtWidgets import QWidget

from fdagui.gui.activity import ActivityBar
from fdagui.gui.commands.deriving import Deriving
from fdagui.gui.commands.documents import Documents
from fdagui.gui.commands.editing import Editing
from fdagui.gui.commands.outputs import Outputs
from fdagui.gui.commands.running import Running
from fdagui.workspace.workspace import Workspace


class CommandGroups:
    def __init__(self, window: QWidget) -> None:
        self.workspace = workspace = Workspace()
        self.activity = activity = ActivityBar()
        self.running = Running(window, workspace, activity)
        self.documents = Documents(window, workspace, activity)
        self.editing = Editing(window, workspace, activity)
        self.deriving = Deriving(window, workspace, activity)
        self.outputs = Outputs(window, workspace, activity, self.documents)
