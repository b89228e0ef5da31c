"""A method's settings beside a live picture of what they would do to the data."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from fdagui.data import Dataset, InputError
from fdagui.gui.dialogs.form import FormDialog
from fdagui.gui.dialogs.messages import explained
from fdagui.gui.panels.parameters import ParameterForm
from fdagui.gui.views.plot import PlotView
from fdagui.gui.widgets import Part, column, holding, label, row, say
from fdagui.gui.worker import Latest
from fdagui.plugin import Method, Plot, Value
from fdagui.plugin.task import Monitor
from fdagui.recipes.text import parse_values, validated
from fdagui.workspace.selection import CurveSelection


class Preview(NamedTuple):
    plots: Sequence[Plot]
    text: str
    data: Dataset | None
    """None where `text` says why the settings cannot be used."""


class PreviewDialog(FormDialog):
    """A subclass writes `work`. Its data go to `on_apply` once the user agrees."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        explanation: str,
        verb: str,
        method: type[Method],
        given: dict[str, Value],
        on_apply: Callable[[Dataset], object],
        extra: Sequence[Part] = (),
        hidden: Sequence[str] = (),
    ) -> None:
        self.method, self.given, self._hidden = method, given, hidden
        self.form = ParameterForm(method, self._typed)
        self.views = [PlotView(CurveSelection()) for _ in range(2)]
        self.outcome = label(wrap=True)
        self._preview: Preview | None = None
        self._on_apply, self._accepting = on_apply, False
        settings = holding(column(*extra, self.form, self.outcome, None, spacing=8))
        settings.setFixedWidth(290)
        plots = column(*self.views)
        for view, stretch in zip(self.views, (3, 2), strict=True):
            plots.setStretchFactor(view, stretch)
            view.enlarge_button.hide()
            view.canvas.wheel_zooms = True
        super().__init__(
            parent, title, explanation, row(settings, plots, spacing=16), verb=verb,
            on_accept=self._apply, width=940, height=620,
        )  # fmt: skip
        # Enter commits a field, and must not close the dialog before its preview is seen.
        self.ok.setDefault(False)
        self._jobs = Latest(self)
        self.finished.connect(self._stop)

    def work(self, settings: dict[str, Value]) -> Callable[[Monitor], Preview]:
        """Reads the widgets, and gives what runs on another thread."""
        raise NotImplementedError

    def shown(self, preview: Preview) -> None:
        """Called once a preview is drawn."""

    def change(self, **values: Value) -> None:
        given: dict[str, Value] = {
            name: value for name, value in (self.given | values).items() if value is not None
        }
        try:
            settings = vars(validated(self.method, given))
        except InputError as error:
            return self._refuse(error)
        in_use = [n for n, each in self.method.parameters().items() if each.matters(settings)]
        self.given, self._preview = {name: given[name] for name in in_use if name in given}, None
        shown = [name for name in in_use if name not in self._hidden]
        self.form.show_values({name: (value,) for name, value in self.given.items()}, shown)
        return self._jobs.start(self.work(self.given), self._show, self._refuse)

    def accept(self) -> None:
        # A click may come while the last thing typed is still being worked out.
        self._accepting = self._preview is None
        if self._preview and self._preview.data is not None:
            super().accept()

    def _typed(self, name: str, text: str) -> None:
        try:
            values = parse_values(self.method, name, text)
            if len(values) > 1:
                raise InputError(f"Give one value for {name}.")
        except InputError as error:
            return self._refuse(error)
        return self.change(**{name: next(iter(values), None)})

    def _refuse(self, error: Exception) -> None:
        self._jobs.drop()
        self._show(Preview((), explained(error)[0], None))

    def _show(self, preview: Preview) -> None:
        self._preview, usable = preview, preview.data is not None
        for view, plot in zip(self.views, preview.plots, strict=False):
            view.draw(plot)
        self.views[1].setVisible(usable)
        say(self.outcome, preview.text if usable else "")
        say(self.fault, "" if usable else preview.text)
        self.ok.setEnabled(usable)
        self.shown(preview)
        if self._accepting:
            self.accept()

    def _apply(self) -> None:
        assert self._preview and self._preview.data is not None
        self._on_apply(self._preview.data)

    def _stop(self) -> None:
        self._jobs.drop()
        self.form.stop_listening()
        for view in self.views:
            view.canvas.stop()
