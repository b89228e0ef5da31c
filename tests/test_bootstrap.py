"""bootstrap.py in a scratch project, with the commands that it would run recorded instead."""

import importlib.util
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).parent.parent

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="stands in for Debian")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    shutil.copy(ROOT / "bootstrap.py", tmp_path)
    (tmp_path / "pyproject.toml").write_text("first")
    spec = importlib.util.spec_from_file_location("bootstrap", tmp_path / "bootstrap.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    machine = SimpleNamespace(script=script, calls=[], status=0, missing=[], user=1000)

    def call(command, **options):
        machine.calls.append(" ".join(command))
        return machine.status

    class Pip:
        def __init__(self, command, **options):
            self.returncode = call(command)
            self.stdout = [
                b"Collecting numpy\n",
                b"  Downloading\n",
                b"Collecting scipy\n",
                b"\xff!",
            ]

        def __enter__(self):
            return self

        def __exit__(self, *_):
            pass

    def create(folder, **options):
        script.PYTHON.parent.mkdir(parents=True)
        script.PYTHON.touch()

    def become(command):
        raise SystemExit(command)

    def start(*arguments):
        """The final command, or the message that it stopped with."""
        machine.calls.clear()
        with pytest.raises(SystemExit) as leaving:
            script.main(list(arguments))
        return leaving.value.code

    working = SimpleNamespace(returncode=0)
    script.subprocess = SimpleNamespace(
        call=call, run=lambda *_, **__: working, Popen=Pip, PIPE=-1, STDOUT=-2, DEVNULL=-3
    )
    script.shutil = SimpleNamespace(which=lambda program: program)
    script.venv = SimpleNamespace(create=create)
    script.become, script.missing_for_qt = become, lambda: machine.missing
    monkeypatch.setattr("os.geteuid", lambda: machine.user)
    monkeypatch.chdir(ROOT)
    machine.start = start
    return machine


def test_it_installs_once_and_again_when_the_project_changes(machine, tmp_path, capsys):
    program = str(tmp_path / ".venv" / "bin" / "fdagui")
    assert machine.start("methods", "--json") == [program, "methods", "--json"]
    assert len(machine.calls) == 1
    assert capsys.readouterr().out == ""
    assert Path.cwd() == ROOT
    machine.start("methods")
    assert machine.calls == []
    (tmp_path / "pyproject.toml").write_text("second")
    machine.start("methods")
    assert len(machine.calls) == 1


def test_the_tests_add_their_extra_once(machine):
    machine.start("methods")
    command = machine.start("test", "-x")
    assert command[1:4] == ["-m", "pytest", "-n"]
    assert command[-1] == "-x"
    assert machine.calls[0].endswith(".[test]")
    for arguments in ("test", "methods", "test"):
        machine.start(arguments)
        assert machine.calls == []


def test_progress_is_brief(machine, capsys):
    machine.start("methods")
    assert capsys.readouterr().err.splitlines()[1:-1] == ["  Preparing", "  Fetching packages ."]
    assert "--prefer-binary" in machine.calls[0]


def test_an_accented_checkout_is_linked_in_ascii(machine, monkeypatch):
    link = machine.script.ENVIRONMENT / "Lib" / "site-packages" / "_editable_impl_fdagui.pth"
    link.parent.mkdir(parents=True)
    link.write_text("C:\\Zoë\nC:\\Zoë\\plugins", encoding="utf-8")
    machine.start("methods")
    monkeypatch.setattr(sys, "path", [])
    exec(link.read_text(encoding="ascii"))
    assert sys.path == ["C:\\Zoë", "C:\\Zoë\\plugins"]


def test_a_failed_install_keeps_its_log_and_is_tried_again(machine):
    machine.status = 1
    assert str(machine.script.LOG) in machine.start("methods")
    assert "Downloading" in machine.script.LOG.read_text(encoding="utf-8")
    machine.status = 0
    assert machine.start("methods")[-1] == "methods"
    assert len(machine.calls) == 1


def test_only_the_window_and_the_tests_need_qt(machine):
    machine.missing = ["libegl1"]
    assert machine.start("run", "data.csv")[1] == "run"
    for arguments in ([], ["README.md"], ["test"]):
        assert "sudo apt-get install -y --no-install-recommends libegl1" in machine.start(
            *arguments
        )
        assert machine.calls == []
    machine.user = 0
    assert machine.start()[0].endswith("fdagui")
    assert "libegl1" in machine.calls[-1]


def test_a_python_without_ensurepip_is_told_its_package(machine, monkeypatch):
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    machine.missing = ["libegl1"]
    assert machine.start().endswith(f"python3.{sys.version_info.minor}-venv libegl1")
