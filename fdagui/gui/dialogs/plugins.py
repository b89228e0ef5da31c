"""The installed plugins, and the simulators among their methods."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QStackedWidget, QTreeWidget, QTreeWidgetItem, QWidget

from fdagui.data import InputError
from fdagui.gui.activity import ActivityBar
from fdagui.gui.dialogs.files import ask_files, ask_folder
from fdagui.gui.dialogs.form import FormDialog, count_field
from fdagui.gui.dialogs.messages import ask, explained
from fdagui.gui.panels.parameters import ParameterForm
from fdagui.gui.widgets import Choice, button, column, form, holding, label, named, row, say
from fdagui.installation.plugins import TRUST, install_plugin, is_removable, remove_plugin
from fdagui.plugin import Simulator, Value
from fdagui.plugin.registry import PluginInfo, registry, turn_off
from fdagui.plugin.task import Monitor
from fdagui.recipes.text import parse_values, validated
from fdagui.workspace.jobs import Answer


class PluginsDialog(FormDialog):
    """Installing and removing act at once. Ticks act on OK."""

    def __init__(self, parent: QWidget, on_change: Callable[[], object]) -> None:
        self._on_change = on_change
        self._plugins: list[PluginInfo] = []
        self.tree = named(QTreeWidget(), "Plugins")
        self.tree.setRootIsDecorated(False)
        self.tree.setHeaderLabels(["Plugin", "Package", "State"])
        self.tree.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.detail = label(wrap=True)
        self.detail.setMinimumHeight(3 * self.detail.fontMetrics().height())
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.from_file = button("Install a file…", self._choose_file, "A wheel or a .py file")
        self.from_folder = button("Install a folder…", self._choose_folder, "A plugin's source")
        self.remove = button("Remove", self._ask_to_remove, "Only plugins that were added here")
        self.activity = ActivityBar()
        self.activity.cancel_button.setToolTip("")
        self._controls = holding(row(self.from_file, self.from_folder, self.remove, None))
        super().__init__(
            parent,
            "Plugins",
            "Every method comes from a plugin. Untick one to turn it off, here and on the command "
            "line.",
            *(self.tree, self.detail, self._controls, self.activity),
            on_accept=self._apply_ticks,
            width=700,
            height=560,
        )
        self.tree.currentItemChanged.connect(self._describe)
        self._list()

    def reject(self) -> None:
        """While installing, Cancel stops that and leaves the dialog open."""
        if self.activity.busy:
            self.activity.cancel()
        else:
            super().reject()

    def _list(self, chosen: str = "") -> None:
        unticked = self._unticked() - {chosen}
        self.tree.clear()
        self._plugins = plugins = registry().plugins
        for plugin in plugins:
            texts = [plugin.name, f"{plugin.package} {plugin.version}", _state(plugin)]
            on = plugin.enabled and plugin.name not in unticked
            state = Qt.CheckState.Checked if on else Qt.CheckState.Unchecked
            QTreeWidgetItem(self.tree, texts).setCheckState(0, state)
        notable = [(plugin.name == chosen, bool(plugin.error)) for plugin in plugins]
        if notable:
            self.tree.setCurrentItem(self._items()[notable.index(max(notable))])

    def _items(self) -> list[QTreeWidgetItem]:
        return self.tree.findItems("", Qt.MatchFlag.MatchContains)

    def _unticked(self) -> set[str]:
        return {i.text(0) for i in self._items() if i.checkState(0) == Qt.CheckState.Unchecked}

    def _apply_ticks(self) -> None:
        if (off := self._unticked()) != {p.name for p in self._plugins if not p.enabled}:
            turn_off(off)
            self._on_change()

    def _current(self) -> PluginInfo:
        return self._plugins[self.tree.currentIndex().row()]

    def _describe(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self.detail.setText(_detail(self._current()))
            self.remove.setEnabled(is_removable(self._current()))

    def _choose_file(self) -> None:
        self._ask_to_install(ask_files(self, "Install a plugin", "Plugins (*.whl *.py)"))

    def _choose_folder(self) -> None:
        self._ask_to_install(ask_folder(self, "Install a plugin"))

    def _ask_to_install(self, sources: list[Path]) -> None:
        if len(sources) > 1:
            say(self.fault, "Choose one file. Wheels that it needs are found beside it.")
        elif sources:
            question = f"{TRUST}\n\nInstall {sources[0].name}?"
            install = partial(self._install, sources[0])
            ask(self, question, {"Install": install, "Cancel": lambda: None})

    def _install(self, source: Path) -> None:
        def done(added: list[PluginInfo]) -> None:
            self._changed(f"Installed {added[0].package} {added[0].version}.", added[0].name)

        self._work(f"Installing {source.name}", partial(install_plugin, source), done)

    def _ask_to_remove(self) -> None:
        package = self._current().package

        def work(_: Monitor) -> None:
            remove_plugin(package)
            registry()  # Loads the others again, off the window's thread.

        remove = partial(self._work, "Removing", work, lambda _: self._changed("Removed."))
        question = f"Remove {package}? Models that use it will not open until it is back."
        ask(self, question, {"Remove": remove, "Cancel": lambda: None})

    def _work(
        self, title: str, work: Callable[[Monitor], Answer], on_done: Callable[[Answer], object]
    ) -> None:
        def allow_changes(allowed: bool) -> None:
            for widget in (self._controls, self.ok):
                widget.setEnabled(allowed)

        def failed(error: Exception) -> None:
            say(self.fault, explained(error)[0])

        say(self.fault, "")
        allow_changes(False)
        self.activity.start(title, work, on_done, failed, partial(allow_changes, True))

    def _changed(self, news: str, chosen: str = "") -> None:
        self._list(chosen)
        self.activity.announce(news)
        self._on_change()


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
