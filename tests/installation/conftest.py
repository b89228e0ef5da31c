import pytest

from fdagui.plugin import folders, registry


@pytest.fixture(autouse=True)
def no_added_plugins(monkeypatch):
    """pip stays offline, and what a test installs is gone after it."""
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setattr(registry, "_current", None)
    yield
    folders.put_on_path([])
