"""The commands of the window: their names, shortcuts and places in the menus."""

import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from fdagui import report
from fdagui.gui.commands.actions import Actions, Command
from fdagui.gui.commands.groups import CommandGroups
from fdagui.gui.commands.hints import HINTS
from fdagui.gui.dialogs.about import show_about
from fdagui.gui.dialogs.appearance import ask_axes, ask_colours, reverse_x
from fdagui.gui.dialogs.methods import MethodList
from fdagui.gui.dialogs.plugins import PluginsDialog
from fdagui.gui.dialogs.reading import show_guide
from fdagui.gui.dialogs.validation import ask_validation
from fdagui.gui.frame import WindowFrame
from fdagui.gui.panels.layout import Panels
from fdagui.gui.settings import recent_files, settings
from fdagui.gui.theme import MODES, theme
from fdagui.gui.widgets import literal
from fdagui.installation.desktop import add_to_menu, is_in_menu, remove_from_menu
from fdagui.plugin.registry import registry
from fdagui.storage.samples import SAMPLES

Key = QKeySequence.StandardKey
Items = Iterable[Command | QMenu | None]
"""None is a separator."""


class Menus:
    """`panels` is asked only when a command runs, since panels are made from these actions."""

    def __init__(
        self,
        window: WindowFrame,
        actions: Actions,
        commands: CommandGroups,
        panels: Callable[[], Panels],
    ) -> None:
        self._window, self._actions, self._commands = window, actions, commands
        self._workspace, self._panels = commands.workspace, panels
        parts = self._file(), self._edit(), self._view(), self._analysis(), self._help()
        for menu, items in zip(window.menus.values(), parts, strict=True):
            self._fill(menu, items)

    def _fill(self, menu: QMenu, items: Items) -> QMenu:
        for item in items:
            if isinstance(item, Command):
                menu.addAction(self._actions.define(item, HINTS.get(item.key, "")))
            elif item:
                menu.addMenu(item)
            else:
                menu.addSeparator()
        return menu

    def _has_data(self) -> bool:
        return self._workspace.has_data

    def _file(self) -> Items:
        documents, outputs, data = self._commands.documents, self._commands.outputs, self._has_data
        deriving = self._commands.deriving
        recent, samples = QMenu("Open &recent", self._window), QMenu("Open sam&ple", self._window)
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        for sample in SAMPLES:
            samples.addAction(literal(sample.title), partial(documents.open_sample, sample))
        review, save_as = partial(documents.choose_files, True), partial(documents.save, None, True)
        return (
            Command("open", "&Open…", documents.choose_files, shortcut=Key.Open),
            Command("open_folder", "Open &folder…", documents.choose_folder, None, "Ctrl+Shift+O"),
            Command("add_files", "Add more fi&les…", documents.add_files, data),
            Command("add_folder", "Add anot&her folder…", documents.add_folder, data),
            Command("import", "&Import with options…", review, shortcut="Ctrl+I"),
            recent,
            self._fill(samples, (None, Command("simulate", "Simulate…", documents.simulate))),
            None,
            Command("save", "&Save project", documents.save, data, Key.Save),
            Command("save_as", "Save project &as…", save_as, data, "Ctrl+Shift+S"),
            None,
            Command("open_model", "Open mo&del…", documents.choose_model),
            Command("save_model", "Save &model…", outputs.save_model, outputs.has_model, "Ctrl+M"),
            Command("report", "&Export report…", outputs.export_report, outputs.reported, "Ctrl+E"),
            Command(
                "export_curves",
                "Export the &curves…",
                lambda: deriving.export("curves", deriving.processing()),
                data,
            ),
            Command(
                "export_features",
                "Export the feat&ures…",
                lambda: deriving.export("features", deriving.features()),
                deriving.features,
            ),
            None,
            Command("quit", "&Quit", self._window.close, shortcut="Ctrl+Q"),
        )

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for name in recent_files():
            menu.addAction(literal(name), partial(self._commands.documents.open, [Path(name)]))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def _edit(self) -> Items:
        workspace, editing, data = self._workspace, self._commands.editing, self._has_data
        documents = self._commands.documents

        def selected(also: Callable[[], object] = data) -> Callable[[], object]:
            return lambda: len(workspace.selection.rows) and also()

        def select_all() -> None:
            workspace.selection.choose(self._panels().data.table.lines.order)

        excluded = selected(lambda: workspace.data.excluded)
        labelled = selected(lambda: workspace.data.columns)
        return (
            Command("undo", "&Undo", workspace.undo, lambda: workspace.history.done, Key.Undo),
            Command("redo", "&Redo", workspace.redo, lambda: workspace.history.undone, Key.Redo),
            None,
            Command("paste", "&Paste a table", documents.paste, shortcut=Key.Paste),
            None,
            Command("select_all", "Select &all curves", select_all, data, Key.SelectAll),
            Command("select_none", "Select &none", editing.select_none, selected(), "Esc"),
            Command("invert", "In&vert the selection", editing.invert, data, "Ctrl+Shift+I"),
            None,
            Command("exclude", "E&xclude selected curves", editing.exclude, selected(), "Del"),
            Command("include", "&Include selected curves", editing.include, excluded, "Shift+Del"),
            Command("relabel", "Re&label selected curves…", editing.relabel, labelled, "Ctrl+L"),
            None,
            Command("add_column", "Add a &column…", editing.add_column, data),
            Command("add_labels", "Add labels from a &file…", documents.add_labels, data),
            Command("cut", "Cu&t a number into classes…", editing.cut, data),
            None,
            Command("average", "Avera&ge replicates…", editing.average, data),
            Command("crop", "Cr&op…", editing.crop, data),
            Command("cycles", "Cut into cycles…", self._commands.deriving.cut_into_cycles, data),
            Command("band", "&Measure a band…", self._commands.deriving.measure_band, data),
            Command("axes", "Name the ax&es…", partial(ask_axes, self._window, workspace), data),
            Command(
                "colours",
                "Colours of the cla&sses…",
                partial(ask_colours, self._window, workspace),
                data,
            ),
            None,
            Command("notes", "&Your notes…", editing.write_notes, data),
        )

    def _view(self) -> Items:
        workspace, data = self._workspace, self._has_data

        def is_reversed() -> bool:
            return data() and workspace.data.curves.axes.drawn_reversed

        def has_strip() -> bool:
            return workspace.display.importance

        def toggle_strip() -> None:
            workspace.set_display(importance=not has_strip())

        def mode(name: str) -> Command:
            return Command(
                name, f"&{name}", partial(_set_theme, name), checked=lambda: theme().mode == name
            )

        def on_panels(call: Callable[[Panels], object]) -> Callable[[], object]:
            return lambda: call(self._panels())

        fit, find = (
            on_panels(lambda p: p.curves.grid.fit()),
            on_panels(lambda p: p.data.search.setFocus()),
        )
        return (
            Command(
                "reverse_x",
                "&Reverse the x axis",
                partial(reverse_x, workspace),
                data,
                checked=is_reversed,
            ),
            Command(
                "importance",
                "Show what &matters under the curves",
                toggle_strip,
                data,
                checked=has_strip,
            ),
            Command("fit", "Show &all of the curves", fit, data, "Ctrl+0"),
            Command("filter", "&Filter the table", find, data, Key.Find),
            None,
            Command(
                "enlarge", "&Enlarge the results", on_panels(Panels.enlarge_results), data, "F11"
            ),
            Command(
                "enlarge_curves", "Enlarge the &curves", on_panels(Panels.enlarge_curves), data
            ),
            Command("reset_layout", "Reset the &layout", on_panels(Panels.reset_layout), data),
            None,
            self._fill(QMenu("&Theme", self._window), map(mode, MODES)),
        )

    def _analysis(self) -> Items:
        running, workspace, outputs = (
            self._commands.running,
            self._workspace,
            self._commands.outputs,
        )

        def runnable(with_recipe: bool = True) -> bool:
            return workspace.has_data and not workspace.inquiry.obstacle(with_recipe)

        def has_recipe() -> bool:
            return workspace.inquiry.recipe_field is not None

        questions = QMenu("What do you want to &know?", self._window)
        questions.aboutToShow.connect(partial(self._list_questions, questions))
        automatic = partial(running.run, False)

        def result() -> bool:
            return workspace.shown.result is not None

        validation = partial(ask_validation, self._window, workspace)
        python, command = (partial(outputs.copy, f) for f in (report.as_python, report.as_command))
        return (
            questions,
            Command("run", "&Run", running.run, runnable, "Ctrl+R"),
            Command(
                "run_automatic", "Run automaticall&y", automatic, partial(runnable, False), "Ctrl+B"
            ),
            Command("cancel", "&Cancel", self._commands.activity.cancel, shortcut="Ctrl+."),
            None,
            Command("add_step", "&Add a step…", running.add_step, has_recipe, "Ctrl+K"),
            Command("validation", "&Validation…", validation, self._has_data),
            None,
            Command("predict", "&Predict…", outputs.predict, shortcut="Ctrl+P"),
            Command(
                "add_results",
                "Add the result's co&lumns to the data",
                workspace.add_new_columns,
                lambda: workspace.new_columns,
            ),
            None,
            Command(
                "compare", "C&ompare all runs", outputs.compare, lambda: workspace.finished[1:]
            ),
            Command(
                "rename", "Re&name and comment…", outputs.rename, lambda: workspace.shown.entry
            ),
            Command(
                "remove_run", "Re&move the run", outputs.remove, lambda: workspace.shown.entries
            ),
            None,
            Command("copy_python", "Copy as Py&thon", python, result),
            Command("copy_command", "Copy as comman&d", command, result),
        )

    def _list_questions(self, menu: QMenu) -> None:
        menu.clear()
        for question in self._workspace.inquiry.questions:
            choose = partial(self._workspace.inquiry.choose_question, question.id)
            action = menu.addAction(literal(question.name()), choose)
            action.setCheckable(True)
            action.setChecked(question is self._workspace.inquiry.question)
        if menu.isEmpty():
            menu.addAction("Open some curves first").setEnabled(False)

    def _help(self) -> Items:
        window = self._window
        return (
            Command("guide", "Quick &guide", partial(show_guide, window), None, Key.HelpContents),
            Command(
                "methods",
                "&Methods",
                lambda: MethodList(window, "Methods", "", registry().methods.values()),
            ),
            Command(
                "plugins",
                "&Plugins…",
                partial(PluginsDialog, window, self._commands.running.use_plugins),
            ),
            *self._desktop(),
            None,
            Command("about", "&About fdagui", partial(show_about, window)),
        )

    def _desktop(self) -> Items:
        """On Windows the installer does this."""

        def switch() -> None:
            (remove_from_menu if is_in_menu() else add_to_menu)()

        if sys.platform != "win32":
            yield Command("in_menu", "Show in App&lications", switch, checked=is_in_menu)


def _set_theme(mode: str) -> None:
    settings().setValue("theme", mode)
    theme().set_mode(mode)
