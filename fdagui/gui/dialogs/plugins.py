"""The installed plugins, and the simulators among their methods."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QStackedWidget, QTreeWidget, QTreeWidgetItem, QWidget

from fdagui.data import InputError
from fdagui.gui.dialogs.form import FormDialog, count_field
from fdagui.gui.panels.parameters import ParameterForm
from fdagui.gui.widgets import Choice, column, form, holding, label, named
from fdagui.plugin import Simulator, Value
from fdagui.plugin.registry import PluginInfo, registry, turn_off
from fdagui.recipes.text import parse_values, validated


def show_plugins(parent: QWidget, on_change: Callable[[], object]) -> None:
    plugins = registry().plugins
    tree = named(QTreeWidget(), "Plugins")
    tree.setRootIsDecorated(False)
    tree.setHeaderLabels(["Plugin", "Package", "State"])
    tree.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    items = [
        QTreeWidgetItem(tree, [p.name, f"{p.package} {p.version}", _state(p)]) for p in plugins
    ]
    for item, plugin in zip(items, plugins, strict=True):
        item.setCheckState(0, Qt.CheckState.Checked if plugin.enabled else Qt.CheckState.Unchecked)
    detail = label(wrap=True)
    detail.setMinimumHeight(3 * detail.fontMetrics().height())
    detail.setAlignment(Qt.AlignmentFlag.AlignTop)
    tree.currentItemChanged.connect(
        lambda item, _: detail.setText(_detail(plugins[items.index(item)]))
    )
    if plugins:
        tree.setCurrentItem(items[max(range(len(plugins)), key=lambda k: bool(plugins[k].error))])

    def apply() -> None:
        off = {item.text(0) for item in items if item.checkState(0) == Qt.CheckState.Unchecked}
        if off != {plugin.name for plugin in plugins if not plugin.enabled}:
            turn_off(off)
            on_change()

    explanation = (
        "Every method comes from a plugin. Untick one to turn it off, here and on the command line."
    )
    FormDialog(parent, "Plugins", explanation, tree, detail, on_accept=apply, width=660, height=440)


def _state(plugin: PluginInfo) -> str:
    return "Failed to load" if plugin.error else "On" if plugin.enabled else "Off"


def _detail(plugin: PluginInfo) -> str:
    methods = f"Methods: {', '.join(plugin.methods)}" if plugin.methods else "It adds no methods."
    return plugin.error or (methods if plugin.enabled else "Its methods are not loaded.")


def ask_simulation(parent: QWidget, on_choose: Callable[[Simulator, int], object]) -> None:
    simulators = list(registry().of_kind(Simulator).values())
    if not simulators:
        raise InputError("No simulator is installed and turned on.")
    typed: list[dict[str, str]] = [{} for _ in simulators]
    pages = QStackedWidget()
    for method, texts in zip(simulators, typed, strict=True):
        fields = ParameterForm(method, texts.__setitem__)
        fields.show_values({}, method.parameters())
        pages.addWidget(holding(column(label(method.summary(), "muted", wrap=True), fields, None)))
    kind = Choice("Kind of curves", pages.setCurrentIndex)
    kind.offer((method.name(), k) for k, method in enumerate(simulators))
    seed = count_field("Random seed", 0, 0, 2**31 - 1)

    def apply() -> None:
        dialog.ok.setFocus()  # Commits what is being typed.
        method, values = simulators[kind.currentIndex()], dict[str, Value]()
        for name, text in typed[kind.currentIndex()].items():
            if len(given := parse_values(method, name, text)) > 1:
                raise InputError(f"Give one value for {name}.")
            if given:
                values[name] = given[0]
        on_choose(validated(method, values), seed.value())

    explanation = "Made-up curves whose truth is known, to see what a method can and cannot find."
    dialog = FormDialog(
        parent,
        "Simulate",
        explanation,
        form(kind, seed),
        pages,
        verb="Simulate",
        on_accept=apply,
        width=500,
    )
