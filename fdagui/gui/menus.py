"""The commands of the window: their names, shortcuts and places in the menus."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from fdagui import report
from fdagui.gui.commands.actions import Command
from fdagui.gui.dialogs.methods import MethodList
from fdagui.gui.dialogs.plugins import show_plugins
from fdagui.gui.dialogs.reading import show_about, show_guide
from fdagui.gui.dialogs.validation import ask_early, ask_validation
from fdagui.gui.panels.layout import Panels
from fdagui.gui.settings import recent_files, settings
from fdagui.gui.theme import MODES, theme
from fdagui.gui.widgets import literal
from fdagui.plugin.registry import registry
from fdagui.storage.samples import SAMPLES

if TYPE_CHECKING:
    from fdagui.gui.workbench import Workbench

Key = QKeySequence.StandardKey
Items = Iterable[Command | QMenu | None]
"""None is a separator."""

_HELP = {
    "open": "Open curves, a project or a model",
    "save_model": "Save the model, to predict with on another day",
    "report": "Write the results on show as PDF, Word, a web page or a workbook",
    "select_all": "Select every curve that the table's filter lets through",
    "exclude": "Leave them out of analyses. Reports say so.",
    "add_labels": "Join a sheet of labels by id or file name",
    "enlarge": "Give the results the whole height, or give it back",
    "find_best": "Try many recipes, and validate the whole search",
    "early": "Find how much of the start of a curve is enough to tell its class",
    "predict": "Apply the model on show, or a saved one, to new files",
    "compare": "Compare all runs. Ctrl-click to compare only some.",
}


class Menus:
    def __init__(self, bench: "Workbench") -> None:
        self._bench, self._session, self._window = bench, bench.session, bench.window
        parts = self._file(), self._edit(), self._view(), self._analysis(), self._help()
        for menu, items in zip(bench.window.menus.values(), parts, strict=True):
            self._fill(menu, items)

    def _fill(self, menu: QMenu, items: Items) -> QMenu:
        for item in items:
            if isinstance(item, Command):
                menu.addAction(self._bench.actions.define(item, _HELP.get(item.key, "")))
            elif item:
                menu.addMenu(item)
            else:
                menu.addSeparator()
        return menu

    def _has_data(self) -> bool:
        return self._session.has_data

    def _file(self) -> Items:
        documents, outputs, data = self._bench.documents, self._bench.outputs, self._has_data
        recent, samples = QMenu("Open &recent", self._window), QMenu("Open sam&ple", self._window)
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        for sample in SAMPLES:
            samples.addAction(literal(sample.title), partial(documents.open_sample, sample))
        review, save_as = partial(documents.choose_files, True), partial(documents.save, None, True)
        return (
            Command("open", "&Open…", documents.choose_files, shortcut=Key.Open),
            Command("open_folder", "Open &folder…", documents.choose_folder, None, "Ctrl+Shift+O"),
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
            None,
            Command("quit", "&Quit", self._window.close, shortcut="Ctrl+Q"),
        )

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for name in recent_files():
            menu.addAction(literal(name), partial(self._window.open, [Path(name)]))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def _edit(self) -> Items:
        session, editing, data = self._session, self._bench.editing, self._has_data
        documents = self._bench.documents

        def selected(also: Callable[[], object] = data) -> Callable[[], object]:
            return lambda: len(session.selection.rows) and also()

        def select_all() -> None:
            session.selection.choose(self._bench.panels.data.table.lines.order)

        excluded = selected(lambda: session.data.excluded)
        labelled = selected(lambda: session.data.columns)
        return (
            Command("undo", "&Undo", session.undo, lambda: session.undo_steps, Key.Undo),
            Command("redo", "&Redo", session.redo, lambda: session.redo_steps, Key.Redo),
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
            Command("axes", "Name the ax&es…", editing.name_axes, data),
            None,
            Command("notes", "&Your notes…", editing.write_notes, data),
        )

    def _view(self) -> Items:
        session, data = self._session, self._has_data

        def switch(field: str, text: str) -> Command:
            def is_on() -> bool:
                return bool(getattr(session.display, field))

            return Command(
                field,
                text,
                lambda: session.set_display(**{field: not is_on()}),
                data,
                checked=is_on,
            )

        def mode(name: str) -> Command:
            return Command(
                name, f"&{name}", partial(_set_theme, name), checked=lambda: theme().mode == name
            )

        def on_panels(call: Callable[[Panels], object]) -> Callable[[], object]:
            return lambda: call(self._bench.panels)  # They are made after the menus.

        fit, find = (
            on_panels(lambda p: p.curves.grid.fit()),
            on_panels(lambda p: p.data.search.setFocus()),
        )
        return (
            switch("reverse_x", "&Reverse the x axis"),
            switch("importance", "Show what &matters on the curves"),
            Command("fit", "Show &all of the curves", fit, data, "Ctrl+0"),
            Command("filter", "&Filter the table", find, data, Key.Find),
            None,
            Command("enlarge", "&Enlarge the results", on_panels(Panels.enlarge), data, "F11"),
            Command("reset_layout", "Reset the &layout", on_panels(Panels.reset_layout), data),
            None,
            self._fill(QMenu("&Theme", self._window), map(mode, MODES)),
        )

    def _analysis(self) -> Items:
        bench, session, outputs = self._bench, self._session, self._bench.outputs

        def target() -> bool:
            return bool(session.plan.target)

        def runnable() -> bool:
            return target() and not session.recipe_obstacle

        def result() -> bool:
            return session.shown.result is not None

        early = partial(ask_early, self._window, session, bench.runner)
        validation = partial(ask_validation, self._window, session)
        python, command = (partial(outputs.copy, f) for f in (report.as_python, report.as_command))
        return (
            Command("find_best", "Find &best model", bench.runner.find_best, target, "Ctrl+B"),
            Command("run", "&Run the recipe", bench.run_recipe, runnable, "Ctrl+R"),
            Command("early", "Decide &early…", early, target),
            Command("cancel", "&Cancel", bench.activity.cancel, shortcut="Ctrl+."),
            None,
            Command("add_step", "&Add a step…", bench.add_step, self._has_data, "Ctrl+K"),
            Command("validation", "&Validation…", validation, self._has_data),
            None,
            Command("predict", "&Predict…", outputs.predict, shortcut="Ctrl+P"),
            None,
            Command("compare", "C&ompare all runs", outputs.compare, lambda: session.finished[1:]),
            Command("rename", "Re&name and comment…", outputs.rename, lambda: session.shown.entry),
            Command("remove_run", "Re&move the run", outputs.remove, lambda: session.shown.entries),
            None,
            Command("copy_python", "Copy as P&ython", python, result),
            Command("copy_command", "Copy as comman&d", command, result),
        )

    def _help(self) -> Items:
        window = self._window
        return (
            Command("guide", "Quick &guide", partial(show_guide, window), None, Key.HelpContents),
            Command(
                "methods",
                "&Methods",
                lambda: MethodList(window, "Methods", "", registry().methods.values()),
            ),
            Command("plugins", "&Plugins…", partial(show_plugins, window, self._bench.use_plugins)),
            None,
            Command("about", "&About fdagui", partial(show_about, window)),
        )


def _set_theme(mode: str) -> None:
    settings().setValue("theme", mode)
    theme().set_mode(mode)
