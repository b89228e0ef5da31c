import pytest
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolBar

from fdagui.gui import macos
from fdagui.plugin import folders, registry

PLUGIN = '''
from fdagui.plugin import Preprocessor, hookimpl

class Same(Preprocessor):
    """Changes nothing."""
    id = "same"
    def apply(self, curves, /):
        return curves

@hookimpl
def fdagui_methods():
    return [Same]
'''


@pytest.fixture
def plugin_file(tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "_current", registry.registry())
    (tmp_path / "same.py").write_text(PLUGIN)
    yield tmp_path / "same.py"
    folders.put_on_path([])


def test_a_plugin_is_installed_after_a_warning_and_removed(user, plugin_file):
    user.command("plugins")
    dialog = user.dialog
    assert not dialog.remove.isEnabled()
    user.picks(plugin_file)
    user.click(dialog.from_file)
    assert "A plugin is a program" in user.dialog.text()
    assert not folders.added_plugins()
    user.answer("Install")
    assert dialog.detail.text() == "Methods: same"
    user.click(dialog.remove)
    user.answer("Remove")
    assert "same" not in registry.registry().methods

    user.picks(plugin_file.rename(plugin_file.with_suffix(".txt")))
    user.click(dialog.from_file)
    user.answer("Install")
    assert "nothing has changed" in dialog.fault.text() and dialog.ok.isEnabled()


def test_about_shows_licence_notices(user):
    user.command("about")
    parts = user.field("Software that comes with fdagui")
    parts.setCurrentRow([parts.item(k).text()[:6] for k in range(parts.count())].index("numpy "))
    user.settle()
    assert "NumPy Developers" in user.field("Licence notices").toPlainText()


def test_on_macos_no_shortcut_clashes_and_the_buttons_have_a_bar(new_user, monkeypatch):
    monkeypatch.setattr(macos, "ON_MAC", True)
    user = new_user()
    actions = user.bench.actions
    keys = [key.toString() for action in actions.values() for key in action.shortcuts()]
    assert len(set(keys)) == len(keys)
    assert not {"Ctrl+M", "Ctrl+H", "F11", "Del"} & set(keys)
    assert not any("Ctrl" in action.statusTip() for action in actions.values())
    assert actions["quit"].menuRole() == QAction.MenuRole.QuitRole
    assert user.window.findChild(QToolBar).isAncestorOf(user.bench.open)
