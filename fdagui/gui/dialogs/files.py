"""The system's file dialogs, starting where the user last was."""

import re
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from fdagui.gui.settings import last_folder, settings


def ask_files(parent: QWidget, title: str, filters: str) -> list[Path]:
    names = QFileDialog.getOpenFileNames(parent, title, last_folder(), filters)[0]
    return [_remembered(name) for name in names]


def ask_folder(parent: QWidget, title: str) -> list[Path]:
    name = QFileDialog.getExistingDirectory(parent, title, last_folder())
    return [_remembered(name)] if name else []


def ask_destination(
    parent: QWidget, title: str, stem: str, kinds: Mapping[str, str]
) -> Path | None:
    """`kinds` gives each suffix its description, the default first."""
    filters = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    default = next(iter(kinds))
    stem = re.sub(r'[\\/:*?"<>|\s]+', " ", stem).strip()[:80] or "untitled"
    start = str(Path(last_folder()) / f"{stem}{default}")
    name, chosen = QFileDialog.getSaveFileName(parent, title, start, ";;".join(filters))
    if not name:
        return None
    path = _remembered(name)
    if path.suffix.lower() in kinds:
        return path
    path = path.with_name(path.name + filters.get(chosen, default))
    # The dialog asked about the name as it was typed, not about this one.
    if path.exists():
        answer = QMessageBox.question(parent, title, "A file of that name exists. Replace it?")
        return path if answer == QMessageBox.StandardButton.Yes else None
    return path


def local_paths(content: QMimeData | None) -> list[Path]:
    """The files and folders in a drop, or on the clipboard."""
    return (
        [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()] if content else []
    )


def _remembered(name: str) -> Path:
    settings().setValue("folder", str(Path(name).parent))
    return Path(name)
