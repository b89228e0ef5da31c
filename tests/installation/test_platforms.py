import os
import plistlib
import shlex
import subprocess
import sys
from configparser import RawConfigParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

from fdagui import launcher
from fdagui.cli import console, main
from fdagui.installation import alerts, desktop
from fdagui.installation.notices import notices

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@linux_only
def test_the_menu_entry_starts_this_python_and_can_be_removed(monkeypatch):
    python = '/home/Zoë M/100% "new"/python'
    monkeypatch.setattr(sys, "executable", python)
    assert main(["add-to-menu"]) == 0
    shared = Path(os.environ["XDG_DATA_HOME"])
    entry = RawConfigParser()
    entry.read(shared / "applications" / "fdagui.desktop", encoding="utf-8")
    fields = entry["Desktop Entry"]
    words = shlex.split(fields["Exec"].replace("\\\\", "\\").replace("%%", "%"))
    assert (words[0], words[-2:]) == (python, ["fdagui.launcher", "%F"])
    types = ElementTree.parse(shared / "mime" / "packages" / "fdagui.xml").getroot()
    assert fields["MimeType"] == "".join(f"{kind.get('type')};" for kind in types)
    assert {kind[-1].get("pattern") for kind in types} == {"*.fdaproject", "*.fdamodel"}
    assert main(["add-to-menu", "--remove"]) == 0
    assert not list(shared.rglob("*fdagui*.*"))


@linux_only
def test_the_mac_launcher_is_a_bundle_that_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(desktop, "_on_mac", lambda: True)
    contents = desktop.add_to_menu() / "Contents"
    about = plistlib.loads((contents / "Info.plist").read_bytes())
    program = contents / "MacOS" / about["CFBundleExecutable"]
    assert subprocess.check_output([program, "--version"]).startswith(b"fdagui ")
    assert (contents / "Resources" / "fdagui.icns").read_bytes().startswith(b"icns")
    desktop.remove_from_menu()
    assert not contents.parent.exists()


def test_wildcards_are_expanded_on_windows(tmp_path, monkeypatch):
    for name in ("run[1]_b.csv", "run[1]_a.csv", "run1_c.csv"):
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["fdagui", "run[1]_*.csv", "Is it ripe?"])
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        words = console.typed_words()
    assert words == ["run[1]_a.csv", "run[1]_b.csv", "Is it ripe?"]


def test_a_command_runs_with_no_streams(samples, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    analysis = ["--target", "fat", "--recipe", "pls(components=2)", "--cv", "kfold:2"]
    status = main(["run", str(samples / "tecator.csv"), *analysis])
    sys.stdout.close()
    sys.stderr.close()
    assert status == 0


@pytest.fixture
def started_from_icon(monkeypatch):
    """Gives the messages that were shown."""
    shown = []
    monkeypatch.setattr(alerts, "_show", shown.append)
    monkeypatch.setattr(alerts, "in_dialogs", False)

    def start(*words):
        monkeypatch.setattr(sys, "argv", ["fdagui-window", *words])
        assert launcher.main()
        return shown

    return start


def test_a_failure_to_start_is_shown(started_from_icon, monkeypatch):
    assert not started_from_icon("predict")
    assert "no file 'gone.fdaproject'" in started_from_icon("gone.fdaproject")[0]
    monkeypatch.setitem(sys.modules, "fdagui.cli", None)
    assert "ModuleNotFoundError" in started_from_icon()[1]


@linux_only
def test_qt_failing_to_start_gives_its_cause_and_no_abort():
    start = "from fdagui.gui.application import Application; Application()"
    environment = os.environ | {"QT_QPA_PLATFORM": "absent"}
    done = subprocess.run([sys.executable, "-c", start], env=environment, capture_output=True)
    assert done.returncode == 2
    assert b"The window cannot start" in done.stderr and b'"absent"' in done.stderr


def test_notices_hold_the_licence_text():
    [read] = [read for name, read in notices().items() if name.startswith("numpy ")]
    assert "NumPy Developers" in read()
