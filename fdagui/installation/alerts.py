"""Saying why the window cannot start, without Qt, which may be the cause."""

import ctypes
import html
import subprocess
import sys
from contextlib import suppress

_APPLESCRIPT = ("on run words", 'display alert "fdagui" message (item 1 of words)', "end run")
_MOST_CHARACTERS = 1500

in_dialogs = False
"""Set where the program was started from an icon, so that no one sees standard error."""


def alert(message: str) -> None:
    print(f"fdagui: {message}", file=sys.stderr, flush=True)
    if in_dialogs:
        _show(message[:_MOST_CHARACTERS])


def _show(message: str) -> None:
    if sys.platform == "win32":
        error_icon = 0x10
        ctypes.windll.user32.MessageBoxW(None, message, "fdagui", error_icon)
        return
    for command in (
        ["osascript", *(f"-e{line}" for line in _APPLESCRIPT), "--", message],
        ["zenity", "--error", "--no-markup", "--title=fdagui", f"--text={message}"],
        ["kdialog", "--title", "fdagui", "--error", f"<p>{html.escape(message)}</p>"],
        ["xmessage", "-center", f"fdagui: {message}"],
        ["notify-send", "--", "fdagui", html.escape(message)],
    ):
        with suppress(FileNotFoundError):
            subprocess.run(command)
            return
