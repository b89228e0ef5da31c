from types import SimpleNamespace

import pytest

from fdagui.analysis.registry import registry


@pytest.fixture
def register():
    """Adds methods to the running program for one test."""
    current, names = registry(), []

    def add(*methods):
        names.append(f"test {len(names)}")
        current.add(SimpleNamespace(fdagui_methods=lambda: methods), names[-1])

    yield add
    for name in names:
        current.remove(name)
