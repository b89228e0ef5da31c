import pytest

from fdagui.plugin import assert_conforms
from fdagui.plugin.registry import Registry

INSTALLED = Registry.installed()


def test_every_plugin_loads():
    assert [plugin.error for plugin in INSTALLED.failed] == []


@pytest.mark.parametrize("method", INSTALLED.methods.values(), ids=INSTALLED.methods)
def test_method_conforms(method):
    assert_conforms(method)
