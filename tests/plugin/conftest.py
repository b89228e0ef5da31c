import subprocess
import sys
from types import SimpleNamespace

import pytest

from fdagui.analysis import registry


@pytest.fixture
def register(monkeypatch):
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
def install(tmp_path_factory):
    """Builds and installs a package with pip, offline, in a new scratch folder."""

    def with_pip(package):
        site = tmp_path_factory.mktemp("site")
        offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-compile"]
        pip = [sys.executable, "-m", "pip", "install", "--quiet", *offline]
        subprocess.run([*pip, "--target", site, package], check=True)
        return site

    return with_pip
