"""The entry in a Linux desktop's menu, or the launcher in Applications on macOS. For one user."""

import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import platformdirs

import fdagui
from fdagui.data import InputError
from fdagui.files import replacing

_ICONS = Path(fdagui.__file__).parent / "gui" / "icons"
_KINDS = ("project", "model")
_SUMMARY = "Validated models and reports from spectra and signals"


def add_to_menu() -> Path:
    """Return the entry. It starts this Python, so add it again if the environment moves."""
    files = _files()
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(content())
    entry = next(iter(files))
    entry.chmod(0o755)
    _refresh_desktop()
    return _bundle() if _on_mac() else entry


def remove_from_menu() -> None:
    for path in _files():
        path.unlink(missing_ok=True)
    if _on_mac():
        shutil.rmtree(_bundle(), ignore_errors=True)
    _refresh_desktop()


def is_in_menu() -> bool:
    return next(iter(_files())).exists()


def _on_mac() -> bool:
    return sys.platform == "darwin"


def _files() -> dict[Path, Callable[[], bytes]]:
    """What makes each file. The first is the one that starts the program."""
    if sys.platform == "win32":
        raise InputError("On Windows, the installer puts fdagui in the Start menu.")
    if _on_mac():
        contents = _bundle() / "Contents"
        return {
            contents / "MacOS" / "fdagui": _mac_script,
            contents / "Info.plist": _mac_description,
            contents / "Resources" / "fdagui.icns": _mac_icon,
        }
    shared = platformdirs.user_data_path()
    return {
        shared / "applications" / "fdagui.desktop": _desktop_entry,
        shared / "mime" / "packages" / "fdagui.xml": _mime_types,
        shared / "icons/hicolor/scalable/apps/fdagui.svg": (_ICONS / "app.svg").read_bytes,
    }


def _command() -> list[str]:
    return [sys.executable, "-P", "-m", "fdagui.launcher"]


def _desktop_entry() -> bytes:
    # The Desktop Entry Specification escapes an argument, and then the value that holds it.
    words = (re.sub(r'["`$\\]', r"\\\g<0>", word) for word in _command())
    command = " ".join(f'"{word}"' for word in words).replace("\\", "\\\\").replace("%", "%%")
    fields = {
        "Type": "Application",
        "Name": "fdagui",
        "Comment": _SUMMARY,
        "Exec": f"{command} %F",
        "Icon": "fdagui",
        "Terminal": "false",
        "Categories": "Science;DataVisualization;",
        "MimeType": "".join(f"application/x-fdagui-{kind};" for kind in _KINDS),
        "StartupWMClass": "fdagui",
    }
    lines = (f"{key}={value}\n" for key, value in fields.items())
    return "".join(["[Desktop Entry]\n", *lines]).encode(errors="surrogateescape")


def _mime_types() -> bytes:
    types = "".join(
        f'  <mime-type type="application/x-fdagui-{kind}">\n'
        f"    <comment>fdagui {kind}</comment>\n"
        '    <icon name="fdagui"/>\n'
        f'    <glob pattern="*.fda{kind}"/>\n'
        "  </mime-type>\n"
        for kind in _KINDS
    )
    namespace = "http://www.freedesktop.org/standards/shared-mime-info"
    return f'<?xml version="1.0"?>\n<mime-info xmlns="{namespace}">\n{types}</mime-info>\n'.encode()


def _refresh_desktop() -> None:
    """Desktops read indexes of these folders. One that lacks the tools has no such index."""
    if _on_mac():
        return
    shared = platformdirs.user_data_path()
    tools = {"update-mime-database": "mime", "update-desktop-database": "applications"}
    for tool, folder in tools.items():
        with suppress(FileNotFoundError):
            subprocess.run([tool, shared / folder], capture_output=True)


def _bundle() -> Path:
    return Path.home() / "Applications" / "fdagui.app"


def _mac_script() -> bytes:
    return f'#!/bin/sh\nexec {shlex.join(_command())} "$@"\n'.encode()


def _mac_description() -> bytes:
    documents = [
        {
            "CFBundleTypeName": f"fdagui {kind}",
            "CFBundleTypeExtensions": [f"fda{kind}"],
            "CFBundleTypeIconFile": "fdagui",
            "CFBundleTypeRole": "Editor",
        }
        for kind in _KINDS
    ]
    return plistlib.dumps(
        {
            "CFBundleName": "fdagui",
            "CFBundleIdentifier": "fdagui.launcher",
            "CFBundleExecutable": "fdagui",
            "CFBundleIconFile": "fdagui",
            "CFBundlePackageType": "APPL",
            "CFBundleShortVersionString": fdagui.__version__,
            "CFBundleDocumentTypes": documents,
            "NSHighResolutionCapable": True,
        }
    )


def _mac_icon() -> bytes:
    from PIL import Image

    icon = BytesIO()
    with Image.open(_ICONS / "app.png") as picture:
        picture.save(icon, "ICNS")
    return icon.getvalue()
