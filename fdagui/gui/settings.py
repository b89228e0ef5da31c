"""What the window remembers between starts."""

from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings

_MOST_RECENT = 8


def settings() -> QSettings:
    file = platformdirs.user_config_path("fdagui", appauthor=False) / "window.ini"
    return QSettings(str(file), QSettings.Format.IniFormat)


def state_folder() -> Path:
    """Holds the log and autosaved work."""
    return platformdirs.user_state_path("fdagui", appauthor=False)


def last_folder() -> str:
    return str(settings().value("folder", str(Path.home())))


def recent_files() -> list[str]:
    return str(settings().value("recent", "")).splitlines()


def remember_file(path: Path) -> None:
    recent = list(dict.fromkeys([str(path.absolute()), *recent_files()]))
    settings().setValue("recent", "\n".join(recent[:_MOST_RECENT]))
