"""Run by the installer with `install`, and by the uninstaller with `uninstall`."""

import pkgutil
import sys
import winreg
from importlib import import_module
from pathlib import Path

COMMANDS = str(Path(sys.prefix).parent / "bin")


def set_on_path(wanted: bool) -> None:
    """NSIS would cut a PATH of over 1,024 characters short, so this is done here."""
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            path, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            path, kind = "", winreg.REG_EXPAND_SZ
        folders = path.split(";") if path else []
        others = [folder for folder in folders if folder.casefold() != COMMANDS.casefold()]
        winreg.SetValueEx(key, "Path", 0, kind, ";".join(others + [COMMANDS] * wanted))


def load_program() -> None:
    """Shows that it runs on this PC, and compiles what the first start would wait for."""
    for name in ("fdagui", "fdagui_builtin"):
        for module in pkgutil.walk_packages(import_module(name).__path__, f"{name}."):
            if not module.name.endswith("__main__"):
                import_module(module.name)


if __name__ == "__main__":
    installing = sys.argv[1] == "install"
    set_on_path(installing)
    if installing:
        load_program()
