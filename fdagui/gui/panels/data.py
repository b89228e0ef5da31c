"""The data panel: what was read, and the table of curves."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QLineEdit

from fdagui.data import counted
from fdagui.gui.commands.actions import Actions
from fdagui.gui.dialogs.reading import show_text
from fdagui.gui.panels.curve_table import CurveTable
from fdagui.gui.panels.design import DesignRow
from fdagui.gui.widgets import Elided, button, column, label, named, row, say, styled
from fdagui.gui.worker import Latest
from fdagui.workspace.annotations import remarks
from fdagui.workspace.workspace import Workspace

_EDITS = (
    ("exclude", "include", "relabel"),
    ("add_column", "add_labels", "cut"),
    ("average", "crop"),
    ("axes", "colours"),
)
_NOTE_LETTERS, _MOST_WARNINGS = 130, 2
_ROUTINE = ("credit", "edit")


class DataPanel(QFrame):
    def __init__(self, workspace: Workspace, actions: Actions) -> None:
        super().__init__()
        self._workspace = workspace
        self._jobs = Latest(self)
        self._remarks: tuple[str, ...] = ()
        self._name, self._summary = Elided(role="title"), label(role="muted", wrap=True)
        self.design = DesignRow(workspace)
        self._no_columns = actions.button("add_labels", "Add labels from a file…")
        self.search = named(
            QLineEdit(placeholderText="Filter", clearButtonEnabled=True),
            "Filter the table",
            "Any text, or a condition such as  fat > 20  or  class = large",
        )
        self.table = CurveTable(workspace)
        self._count = Elided(role="muted")
        self._exclude, self._include = (
            actions.button("exclude", "Exclude"),
            actions.button("include", "Include"),
        )
        self.note = label(role="warning", wrap=True)
        self._all_notes = button(
            "Notes",
            self._show_notes,
            "Every remark, repair and edit",
            "link",
            "information-outline",
        )
        self._menu = actions.menu(self, *_EDITS)
        edit = button("Edit", lambda: None, "Exclude, relabel, add columns, average, crop")
        edit.setMenu(self._menu)
        styled(self, "panel").setLayout(
            column(
                row(label("DATA", "heading"), self._name, None, spacing=10),
                self._summary,
                self.design,
                self._no_columns,
                row(self.search, edit),
                self.table,
                row(self._count, None, self._exclude, self._include, self._all_notes),
                self.note,
                margin=10,
            )
        )
        self.search.textChanged.connect(self.table.filter)
        self.table.arranged.connect(self._show_count)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._offer_edits)
        workspace.data_changed.connect(self._refresh)
        workspace.plan_changed.connect(self._refresh)
        workspace.opened.connect(self.search.clear)
        workspace.selection.changed.connect(self._show_count)

    def _refresh(self) -> None:
        data, target = self._workspace.data, self._workspace.target
        self._name.setText(data.name)
        self._summary.setText("\n".join(data.summary.rsplit(", ", 1)))
        self._no_columns.setVisible(not data.columns)
        self._show_remarks(data.notes)
        self._jobs.start(lambda _: remarks(data, target), self._show_remarks)

    def _show_remarks(self, found: tuple[str, ...]) -> None:
        self._remarks = found
        say(self.note, _warnings(self._workspace.data.notes, found))
        self._all_notes.setText(counted(len(found), "note"))
        self._show_count()

    def _show_count(self) -> None:
        data, chosen, listed = (
            self._workspace.data,
            self._workspace.selection.rows,
            len(self.table.lines.order),
        )
        parts = [f"{len(chosen):,} selected"] * bool(len(chosen))
        parts += [f"{listed:,} of {len(data):,} listed"] * (listed < len(data))
        self._count.setText(", ".join(parts))
        all_excluded = set(data.excluded).issuperset(chosen.tolist())
        self._exclude.setVisible(not all_excluded)
        self._include.setVisible(all_excluded and bool(len(chosen)))
        self._all_notes.setVisible(bool(self._remarks) and not len(chosen))

    def _show_notes(self) -> None:
        show_text(self, "Notes on the data", self._remarks)

    def _offer_edits(self, place: QPoint) -> None:
        self._menu.popup(self.table.viewport().mapToGlobal(place))


def _warnings(own: Sequence[str], every: Sequence[str]) -> str:
    """What was repaired or lost in reading comes first. Credits and edits are no news."""
    news = [n for n in dict.fromkeys((*own, *every)) if getattr(n, "code", "") not in _ROUTINE]
    lines = [
        n if len(n) <= _NOTE_LETTERS else f"{n[:_NOTE_LETTERS]}…" for n in news[:_MOST_WARNINGS]
    ]
    if more := len(news) - len(lines):
        lines.append(f"And {more} more: see the notes.")
    return "\n".join(lines)
