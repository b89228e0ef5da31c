import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from fdagui.plugin import Preprocessor, registry

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# A shell's background job ignores Ctrl-C, and so would the programs that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def private_user_folders(tmp_path_factory, monkeypatch):
    """Settings, autosaves and logs go to a scratch folder, never to the user's own."""
    home = tmp_path_factory.mktemp("home")
    for name in ("CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(home / name.lower()))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(home))


@pytest.fixture(scope="session")
def samples():
    return ROOT / "sample_data"


@pytest.fixture(scope="session")
def files():
    return ROOT / "tests" / "files"


@pytest.fixture(scope="session")
def shared():
    """Public reference data that may not be copied into the project."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the reference data in ../shared is absent")
    return folder


@pytest.fixture
def install(monkeypatch):
    """Adds methods to the program for one test."""
    fresh = registry.Registry.installed()
    monkeypatch.setattr(registry, "_current", fresh)
    return lambda *methods: fresh.add(SimpleNamespace(fdagui_methods=lambda: methods), "test")


@pytest.fixture
def discover(monkeypatch):
    """Makes the program find the packages in a folder, for one test."""

    def look_in(folder):
        monkeypatch.syspath_prepend(folder)
        monkeypatch.setattr(registry, "_current", None)

    return look_in


@pytest.fixture(scope="session")
def pip_install(tmp_path_factory):
    """Builds and installs a package with pip, offline, in a new scratch folder."""

    def with_pip(package):
        site = tmp_path_factory.mktemp("site")
        offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-compile"]
        pip = [sys.executable, "-m", "pip", "install", "--quiet", *offline]
        subprocess.run([*pip, "--target", site, package], check=True)
        return site

    return with_pip


@pytest.fixture(scope="session")
def example_site(pip_install):
    return pip_install(ROOT / "plugins" / "example")


@pytest.fixture
def example_plugin(example_site, discover):
    """Installs plugins/example for one test, and gives its data file."""
    discover(example_site)
    return ROOT / "plugins" / "example" / "peaks.jsonl"


@pytest.fixture
def endless(install):
    """A step that works until it is cancelled. The event says that it has begun."""
    begun = threading.Event()

    class Endless(Preprocessor):
        """Never finishes."""

        id = "endless"

        def fit(self, data, target, task):
            while True:
                begun.set()
                task.check()
                time.sleep(0.005)

        def gives(self, form):
            return "features"

    install(Endless)
    return begun
