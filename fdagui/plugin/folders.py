"""Where the plugins that a user has added are kept: apart from the program, a folder for each.

A plugin counts as installed while NAME.txt names its folder. So one atomic write installs or
replaces it, even on Windows, where a folder whose libraries are loaded cannot be moved.
"""

import sys
from collections.abc import Iterable
from importlib import invalidate_caches
from pathlib import Path

import platformdirs

_on_path: list[str] = []


def plugins_home() -> Path:
    return platformdirs.user_data_path("fdagui", appauthor=False) / "plugins"


def pointer_of(package: str) -> Path:
    return plugins_home() / f"{package}.txt"


def added_plugins() -> dict[str, Path]:
    """The folder of each package."""
    return {
        pointer.stem: pointer.parent / pointer.read_text(encoding="utf-8", errors="replace")
        for pointer in sorted(plugins_home().glob("*.txt"))
    }


def program_path() -> list[str]:
    """Where the program's own packages are."""
    return [entry for entry in sys.path if entry not in _on_path]


def put_on_path(folders: Iterable[Path]) -> None:
    """They go last, so that nothing in them can take the place of the program's own packages."""
    wanted = list(map(str, folders))
    if wanted == _on_path:
        return
    # Or a plugin that was replaced would go on running its old code.
    if gone := tuple(folder for folder in _on_path if folder not in wanted):
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(gone):
                del sys.modules[name]
    sys.path[:] = [*program_path(), *wanted]
    _on_path[:] = wanted
    invalidate_caches()
