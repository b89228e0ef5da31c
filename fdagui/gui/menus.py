"""The commands of the window: their names, shortcuts and places in the menus."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from fdagui import report
from fdagui.analysis.registry import registry
from fdagui.gui.dialogs.methods import MethodList
from fdagui.gui.dialogs.plugins import show_plugins
from fdagui.gui.dialogs.reading import show_about, show_guide
from fdagui.gui.dialogs.validation import ask_early, ask_validation
from fdagui.gui.settings import recent_files, settings
from fdagui.gui.theme import MODES, theme
from fdagui.gui.widgets import literal
from fdagui.storage.samples import SAMPLES

if TYPE_CHECKING:
    from fdagui.gui.workbench import Workbench

Key = QKeySequence.StandardKey


def fill_menus(bench: "Workbench") -> None:
    for title, fill in (
        ("File", _file),
        ("Edit", _edit),
        ("View", _view),
        ("Analysis", _analysis),
        ("Help", _help),
    ):
        fill(bench, bench.window.menus[title])


def _file(bench: "Workbench", menu: QMenu) -> None:
    define, documents, outputs = bench.actions.define, bench.documents, bench.outputs

    def has_data() -> bool:
        return bench.session.has_data

    define(
        "open", "&Open…", documents.choose_files, Key.Open, help="Open curves, a project or a model"
    )
    define("open_folder", "Open &folder…", documents.choose_folder, "Ctrl+Shift+O")
    define(
        "import", "&Import with options…", partial(documents.choose_files, review=True), "Ctrl+I"
    )
    define("simulate", "Simulate…", documents.simulate)
    define("save", "&Save project", documents.save, Key.Save, has_data)
    define(
        "save_as",
        "Save project &as…",
        partial(documents.save, ask_name=True),
        "Ctrl+Shift+S",
        has_data,
    )
    define(
        "save_model",
        "Save &model…",
        outputs.save_model,
        "Ctrl+M",
        lambda: outputs.has_model,
        help="Save the model, to predict with on another day",
    )
    define("open_model", "Open mo&del…", documents.choose_model)
    define(
        "report",
        "&Export report…",
        outputs.export_report,
        "Ctrl+E",
        lambda: outputs.reported,
        help="Write the results on show as PDF, Word, a web page or a workbook",
    )
    define("quit", "&Quit", bench.window.close, "Ctrl+Q")
    bench.actions.fill(menu, "open", "open_folder", "import")
    recent, samples = menu.addMenu("Open &recent"), menu.addMenu("Open sam&ple")
    recent.aboutToShow.connect(partial(_list_recent, bench, recent))
    for sample in SAMPLES:
        samples.addAction(literal(sample.title), partial(documents.open_sample, sample))
    bench.actions.fill(samples, None, "simulate")
    bench.actions.fill(
        menu, None, "save", "save_as", None, "open_model", "save_model", "report", None, "quit"
    )


def _list_recent(bench: "Workbench", menu: QMenu) -> None:
    menu.clear()
    for name in recent_files():
        menu.addAction(literal(name), partial(bench.documents.open, [Path(name)]))
    if menu.isEmpty():
        menu.addAction("Nothing yet").setEnabled(False)


def _edit(bench: "Workbench", menu: QMenu) -> None:
    define, session, editing = bench.actions.define, bench.session, bench.editing

    def has_data() -> bool:
        return session.has_data

    def selected() -> int:
        return len(session.selection.rows)

    define("undo", "&Undo", session.undo, Key.Undo, lambda: session.undo_steps)
    define("redo", "&Redo", session.redo, Key.Redo, lambda: session.redo_steps)
    define("paste", "&Paste a table", bench.documents.paste, Key.Paste)
    define(
        "select_all",
        "Select &all curves",
        lambda: session.selection.choose(range(len(session.data))),
        Key.SelectAll,
        has_data,
    )
    define("select_none", "Select &none", lambda: session.selection.choose([]), "Esc", selected)
    define("invert", "In&vert the selection", editing.invert_selection, "Ctrl+Shift+I", has_data)
    define(
        "exclude",
        "E&xclude selected curves",
        editing.exclude,
        "Del",
        selected,
        help="Leave them out of analyses. Reports say so.",
    )
    define(
        "include",
        "&Include selected curves",
        editing.include,
        "Shift+Del",
        lambda: selected() and session.data.excluded,
    )
    define(
        "relabel",
        "Re&label selected curves…",
        editing.relabel,
        "Ctrl+L",
        lambda: selected() and session.data.columns,
    )
    define("add_column", "Add a &column…", editing.add_column, when=has_data)
    define(
        "add_labels",
        "Add labels from a &file…",
        bench.documents.add_labels,
        when=has_data,
        help="Join a sheet of labels by id or file name",
    )
    define("cut", "Cu&t a number into classes…", editing.cut, when=has_data)
    define("average", "Avera&ge replicates…", editing.average, when=has_data)
    define("crop", "Cr&op…", editing.crop, when=has_data)
    define("axes", "Name the ax&es…", editing.name_axes, when=has_data)
    define("notes", "&Your notes…", editing.write_notes, when=has_data)
    bench.actions.fill(
        menu,
        "undo",
        "redo",
        None,
        "paste",
        None,
        "select_all",
        "select_none",
        "invert",
        None,
        "exclude",
        "include",
        "relabel",
        None,
        "add_column",
        "add_labels",
        "cut",
        None,
        "average",
        "crop",
        "axes",
        None,
        "notes",
    )


def _view(bench: "Workbench", menu: QMenu) -> None:
    define, session = bench.actions.define, bench.session

    def has_data() -> bool:
        return session.has_data

    def set_theme(mode: str) -> None:
        settings().setValue("theme", mode)
        theme().set_mode(mode)

    for key, text in (
        ("reverse_x", "&Reverse the x axis"),
        ("importance", "Show what &matters on the curves"),
    ):
        define(
            key,
            text,
            lambda key=key: session.set_display(**{key: not getattr(session.display, key)}),
            when=has_data,
            checked=lambda key=key: getattr(session.display, key),
        )  # type: ignore[misc]
    define("fit", "Show &all of the curves", lambda: bench.panels.curves.fit(), "Ctrl+0", has_data)
    define(
        "filter",
        "&Filter the table",
        lambda: bench.panels.data.search.setFocus(),
        Key.Find,
        has_data,
    )
    define(
        "enlarge",
        "&Enlarge the results",
        lambda: bench.panels.enlarge_results(),
        "F11",
        has_data,
        help="Give the results the whole height, or give it back",
    )
    define("reset_layout", "Reset the &layout", lambda: bench.panels.reset_layout(), when=has_data)
    for mode in MODES:
        define(
            mode,
            f"&{mode}",
            partial(set_theme, mode),
            checked=lambda mode=mode: theme().mode == mode,
        )  # type: ignore[misc]
    bench.actions.fill(
        menu, "reverse_x", "importance", "fit", "filter", None, "enlarge", "reset_layout", None
    )
    bench.actions.fill(menu.addMenu("&Theme"), *MODES)


def _analysis(bench: "Workbench", menu: QMenu) -> None:
    define, session, outputs, window = (
        bench.actions.define,
        bench.session,
        bench.outputs,
        bench.window,
    )

    def has_target() -> bool:
        return bool(session.plan.target)

    def has_result() -> bool:
        return session.shown.result is not None

    define(
        "find_best",
        "Find &best model",
        bench.runner.find_best,
        "Ctrl+B",
        has_target,
        help="Try many recipes, and validate the whole search",
    )
    define(
        "run",
        "&Run the recipe",
        bench.run_recipe,
        "Ctrl+R",
        lambda: has_target() and not session.recipe_obstacle,
    )
    define(
        "early",
        "Find the &earliest decision…",
        lambda: ask_early(window, session, bench.runner),
        when=has_target,
        help="How much of the start of a curve is enough to tell its class",
    )
    define("cancel", "&Cancel", bench.activity.cancel, "Ctrl+.")
    define("add_step", "&Add a step…", bench.add_step, "Ctrl+K", lambda: session.has_data)
    define(
        "validation",
        "&Validation…",
        lambda: ask_validation(window, session),
        when=lambda: session.has_data,
    )
    define(
        "predict",
        "&Predict…",
        outputs.predict,
        "Ctrl+P",
        help="Apply the model on show, or a saved one, to new files",
    )
    define(
        "compare",
        "C&ompare all runs",
        outputs.compare,
        when=lambda: len(session.finished) > 1,
        help="Compare all runs. Ctrl-click to compare only some.",
    )
    define("rename", "Re&name and comment…", outputs.rename, when=lambda: session.shown.entry)
    define(
        "remove_run",
        "Re&move the run",
        outputs.remove,
        when=lambda: session.shown.entry or session.shown.compared,
    )
    define(
        "copy_python", "Copy as P&ython", partial(outputs.copy, report.as_python), when=has_result
    )
    define(
        "copy_command",
        "Copy as comman&d",
        partial(outputs.copy, report.as_command),
        when=has_result,
    )
    bench.actions.fill(
        menu,
        "find_best",
        "run",
        "early",
        "cancel",
        None,
        "add_step",
        "validation",
        None,
        "predict",
        None,
        "compare",
        "rename",
        "remove_run",
        None,
        "copy_python",
        "copy_command",
    )


def _help(bench: "Workbench", menu: QMenu) -> None:
    define, window = bench.actions.define, bench.window
    define("guide", "Quick &guide", partial(show_guide, window), Key.HelpContents)
    define(
        "methods",
        "&Methods",
        lambda: MethodList(window, "Methods", "", registry().methods.values()),
    )
    define("plugins", "&Plugins…", partial(show_plugins, window, bench.reload_plugins))
    define("about", "&About fdagui", partial(show_about, window))
    bench.actions.fill(menu, "guide", "methods", "plugins", None, "about")
