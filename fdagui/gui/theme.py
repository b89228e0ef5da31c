"""Colours and icons, light or dark."""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

import qtawesome
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

ICONS = Path(__file__).parent / "icons"
MODES = ("System", "Light", "Dark")
NEUTRAL = "#7d8794"
"""A grey that reads on both backgrounds."""


@dataclass(frozen=True)
class Colours:
    window: str
    surface: str
    raised: str
    hover: str
    selected: str
    border: str
    outline: str
    text: str
    muted: str
    faint: str
    link: str
    danger: str
    caution: str
    accent: str = "#1668b8"
    accent_hover: str = "#2379cc"


LIGHT = Colours(
    window="#f1f3f6", surface="#ffffff", raised="#f7f8fa", hover="#e9edf2", selected="#d9e9fa",
    border="#e1e5ea", outline="#c9cfd8", text="#1d2530", muted="#5c6775", faint="#9aa3af",
    link="#1668b8", danger="#bb2d20", caution="#fdf2d4",
)  # fmt: skip
DARK = Colours(
    window="#16191d", surface="#1f2329", raised="#262b32", hover="#30363f", selected="#24425f",
    border="#30363e", outline="#454d58", text="#e4e8ed", muted="#a0aab7", faint="#6d7784",
    link="#6cb2f5", danger="#ff8b7e", caution="#463a1b",
)  # fmt: skip


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours = LIGHT
        self.mode = ""
        QApplication.styleHints().colorSchemeChanged.connect(self._apply)

    def set_mode(self, mode: str) -> None:
        """One of MODES."""
        if not self.mode:
            QApplication.setStyle("Fusion")
        if mode != self.mode:
            self.mode = mode
            self._apply()

    def _apply(self) -> None:
        system_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = self.mode == "Dark" or (self.mode == "System" and system_dark)
        self.colours = DARK if dark else LIGHT
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.setPalette(_palette(self.colours))
        sheet = Template((ICONS.parent / "style.qss").read_text(encoding="utf-8"))
        large = round(application.font().pointSizeF() * 1.4)
        application.setStyleSheet(
            sheet.substitute(asdict(self.colours), icons=ICONS.as_posix(), large=large)
        )
        self.changed.emit()


@cache
def theme() -> Theme:
    return Theme()


def _palette(colours: Colours) -> QPalette:
    palette, role = QPalette(QColor(colours.surface), QColor(colours.window)), QPalette.ColorRole
    for roles, colour in (
        ((role.Base, role.ToolTipBase), colours.surface),
        ((role.AlternateBase,), colours.raised),
        ((role.Highlight,), colours.selected),
        ((role.Link, role.LinkVisited, role.Accent), colours.link),
        ((role.PlaceholderText,), NEUTRAL),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText, role.HighlightedText):
        palette.setColor(each, QColor(colours.text))
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    return palette


def icon(name: str, colour: str = NEUTRAL) -> QIcon:
    """A Material Design icon."""
    made: QIcon = _icon_font().icon(f"mdi6.{name}", color=colour, color_disabled=(NEUTRAL, 80))
    return made


@cache
def _icon_font() -> Any:
    """Given no folder, qtawesome would install its twelve fonts for the user on Windows."""
    folder = Path(qtawesome.__file__).parent / "fonts"
    font, names = (next(folder.glob(f"materialdesignicons6*.{end}")) for end in ("ttf", "json"))
    return qtawesome.IconicFont(("mdi6", font.name, names.name, str(folder)))
