"""Save a figure: its size, type and labels beside a live preview."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QMimeData, Qt, QTimer
from PySide6.QtGui import QFontDatabase, QImage, QPixmap, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QDialogButtonBox,
    QLabel,
    QLineEdit,
    QSizePolicy,
    QWidget,
)

from fdagui.data.columns import cell_text
from fdagui.data.errors import InputError
from fdagui.figures.style import WIDTHS, FigureEdits, FigureStyle, has_curves
from fdagui.gui.dialogs.files import ask_destination
from fdagui.gui.dialogs.form import FormDialog, number_in, text_field
from fdagui.gui.dialogs.messages import explained
from fdagui.gui.widgets import Choice, column, form, holding, label, named, row, say, scrolling
from fdagui.gui.worker import Job, Latest
from fdagui.plugin import Plot, Points
from fdagui.recipes.text import validated
from fdagui.report import FIGURE_FORMATS, figure_bytes, save_figure

_MM_AN_INCH, _PREVIEW_PIXELS = 25.4, 1_300
_TEXTS = {"heading": "Title", "x_label": "x axis", "y_label": "y axis"}
_PAIRS = {
    "Size (mm)": ("width", "height"),
    "x limits": ("x_from", "x_to"),
    "y limits": ("y_from", "y_to"),
}
_NUMBERS = {
    "font_size": "Font size (pt)",
    "dpi": "Dots an inch",
    "stack": "Stack by (%)",
    "peaks": "Label peaks",
}


class FigureDialog(FormDialog):
    """`limits` are those of the view on screen. `on_style` gets the style once it is used."""

    def __init__(
        self,
        parent: QWidget,
        plot: Plot,
        ids: tuple[str, ...],
        limits: dict[str, float],
        style: FigureStyle,
        on_style: Callable[[FigureStyle], object],
        on_saved: Callable[[Path], object],
    ) -> None:
        self._plot, self._ids, self._on_style, self._on_saved = plot, ids, on_style, on_saved
        start = {"heading": plot.title, "x_label": plot.x_label, "y_label": plot.y_label}
        start |= {name: f"{value:.6g}" for name, value in limits.items()}
        start |= {name: cell_text(value) for name, value in style}
        names = {**_TEXTS, **_NUMBERS} | {
            name: name.replace("_", " ") for pair in _PAIRS.values() for name in pair
        }
        self.fields: dict[str, QLineEdit] = {
            name: text_field(
                caption,
                start.get(name, ""),
                "" if name in _TEXTS else "auto" if "_" in name else "none",
            )
            for name, caption in names.items()
        }
        self.preset = Choice("Width", self._use_width, "The widths that most journals ask for")
        fonts = sorted({style.font, FigureStyle().font, *QFontDatabase.families()})
        self.choices = {
            "font": self._choice("Font", [(name, name) for name in fonts], style.font),
            "legend": self._choice(
                "Legend", [(n, n) for n in ("below", "inside", "none")], style.legend
            ),
            "colours": self._choice(
                "Colours", [("as on screen", "colour"), ("grey", "grey")], style.colours
            ),
        }
        self.point_ids = named(QCheckBox("with their ids"), "Label points")
        self.preview = _Preview()
        body = row(self._controls(), self.preview, spacing=14)
        body.setStretchFactor(self.preview, 1)
        super().__init__(
            parent,
            "Save the figure",
            "",
            body,
            verb="Save…",
            on_accept=self._save,
            width=1040,
            height=640,
        )
        self.copy = self.buttons.addButton("Copy", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy.clicked.connect(self._copy)
        self._jobs, self._soon = Latest(self), QTimer(self, singleShot=True, interval=150)
        self._soon.timeout.connect(self._redraw)
        for field in self.fields.values():
            field.textChanged.connect(lambda: self._soon.start())
            field.setCursorPosition(0)
        self.point_ids.toggled.connect(self._redraw)
        self._redraw()

    def _choice(self, name: str, options: list[tuple[str, str]], chosen: str) -> Choice:
        choice = Choice(name, lambda _: self._redraw())
        choice.offer(options, chosen)
        return choice

    def _controls(self) -> QWidget:
        fields, choices = self.fields, self.choices
        size, x_limits, y_limits = (
            named(holding(row(*(fields[name] for name in pair))), caption)
            for caption, pair in _PAIRS.items()
        )
        own: list[QWidget] = [*(fields[name] for name in _TEXTS), x_limits, y_limits]
        own += [fields["stack"], fields["peaks"]] if has_curves(self._plot) else []
        if self._ids and any(
            isinstance(k, Points) and k.rows is not None for k in self._plot.layers
        ):
            own.append(self.point_ids)
        shared = (
            self.preset,
            size,
            choices["font"],
            fields["font_size"],
            fields["dpi"],
            choices["legend"],
            choices["colours"],
        )
        note = "Saved with the project. Reports use its font, legend and colours."
        area = scrolling(
            column(
                label("THIS FIGURE", "heading"),
                form(*own),
                label("STYLE", "heading"),
                form(*shared),
                label(note, "muted", wrap=True),
                None,
                spacing=8,
            )
        )
        area.setFixedWidth(330)
        return area

    def _use_width(self, width: float | None) -> None:
        if width:
            self.fields["width"].setText(cell_text(width))
            self.fields["height"].setText(f"{min(0.75 * width, 105):.0f}")

    def _settings(self) -> dict[str, Any]:
        """The keywords of `save_figure`."""
        values: dict[str, Any] = {name: each.currentData() for name, each in self.choices.items()}
        for name, field in self.fields.items():
            if name in _TEXTS:
                values[name] = field.text()
            elif field.text().strip():
                values[name] = number_in(field.text(), field.accessibleName().capitalize())
        values["ids"] = self.point_ids.isChecked()
        style = validated(
            FigureStyle, {n: values.pop(n) for n in FigureStyle.parameters() if n in values}
        )
        return {"style": style, "data_ids": self._ids, **dict(validated(FigureEdits, values))}

    def _redraw(self) -> None:
        try:
            settings = self._settings()
        except InputError as error:
            self._refuse(error)
            return
        style = settings["style"]
        named_widths = [(f"{name} ({width:g} mm)", width) for name, width in WIDTHS.items()]
        self.preset.offer([("your own", None), *named_widths], style.width)
        dpi = _PREVIEW_PIXELS * _MM_AN_INCH / max(style.width, style.height)
        settings["style"] = style.model_copy(update={"dpi": dpi})
        say(self.fault, "")
        self._jobs.start(
            lambda _: figure_bytes(self._plot, "png", **settings),
            self.preview.show_png,
            self._refuse,
        )

    def _refuse(self, error: Exception) -> None:
        say(self.fault, explained(error)[0])

    def _copy(self) -> None:
        def put(files: list[bytes]) -> None:
            content = QMimeData()
            content.setImageData(QImage.fromData(files[0]))
            content.setData("image/svg+xml", files[1])
            QApplication.clipboard().setMimeData(content)
            self.copy.setText("Copied")

        try:
            settings = self._settings()
        except InputError as error:
            self._refuse(error)
            return
        self._on_style(settings["style"])
        Job(
            self,
            lambda _: [figure_bytes(self._plot, kind, **settings) for kind in ("png", "svg")],
            put,
            self._refuse,
        )

    def accept(self) -> None:
        """The dialog stays until the file is written, so that nothing typed is lost."""
        try:
            self._save()
        except InputError as error:
            self._refuse(error)

    def _save(self) -> None:
        def done(_: None) -> None:
            assert path
            self._on_saved(path)
            self.done(self.DialogCode.Accepted)

        settings = self._settings()
        if path := ask_destination(self, "Save the figure", self._plot.title, FIGURE_FORMATS):
            self._on_style(settings["style"])
            Job(self, lambda _: save_figure(self._plot, path, **settings), done, self._refuse)


class _Preview(QLabel):
    def __init__(self) -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignCenter)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setAccessibleName("Preview")
        self.drawn = QPixmap()

    def show_png(self, content: bytes) -> None:
        self.drawn.loadFromData(content)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        if not self.drawn.isNull():
            ratio = self.devicePixelRatioF()
            fitted = self.drawn.scaled(
                self.size() * ratio,
                Qt.AspectRatioMode.KeepAspectRatio,
                Qt.TransformationMode.SmoothTransformation,
            )
            fitted.setDevicePixelRatio(ratio)
            self.setPixmap(fitted)
