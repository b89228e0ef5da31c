"""Run in a scratch folder by an environment that has only the wheel: is the program whole?

files.txt lists the checkout's files that belong in the wheel.
"""

import os
import subprocess
import sys
from pathlib import Path

import fdagui
from fdagui.plugin.registry import registry
from fdagui.storage.samples import SAMPLES

SITE = Path(fdagui.__file__).parent.parent
PROGRAMS = Path(sys.executable).parent
WINDOW = """
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from fdagui.gui.app import main

application = QApplication([])
shown = []
def leave():
    shown.extend(w for w in application.topLevelWidgets() if w.isVisible())
    application.closeAllWindows()
QTimer.singleShot(1000, leave)
assert not main([]) and shown and not shown[0].windowIcon().pixmap(32).isNull()
"""


def run(program: str, *arguments: str) -> None:
    folders = {f"XDG_{name}_HOME": str(Path.cwd() / name) for name in ("CONFIG", "DATA", "STATE")}
    environment = {**os.environ, **folders, "QT_QPA_PLATFORM": "offscreen"}
    subprocess.run([PROGRAMS / program, *arguments], check=True, env=environment, timeout=300)


assert SITE.is_relative_to(sys.prefix), f"fdagui was imported from {SITE}"
for name in Path("files.txt").read_text(encoding="utf-8").splitlines():
    packaged = name.removeprefix("plugins/").replace("sample_data/", "fdagui/sample_data/", 1)
    assert (SITE / packaged).is_file(), f"The wheel lacks {name}"
assert not registry().failed, [plugin.error for plugin in registry().failed]
for sample in SAMPLES:
    assert sample.target in sample.load().columns

analysis = [str(SAMPLES[0].path), "--target", SAMPLES[0].target, "--recipe", "savgol | pls"]
run("fdagui", "run", *analysis, "--save-project", "fat.fdaproject")
for suffix in ("html", "pdf", "docx", "xlsx"):
    run("fdagui", "report", "fat.fdaproject", "--out", f"report.{suffix}")
    assert Path(f"report.{suffix}").stat().st_size > 5_000
run("fdagui", "check-plugin")
run("fdagui", "new-plugin", "trial")
run("fdagui-window", "--version")
run("python", "-c", WINDOW)
print("The wheel works.")
