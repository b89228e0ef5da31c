"""Shortcuts, by real key presses: triggering an action would never show that two of them clash."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from fdagui.gui.commands.actions import Actions
from fdagui.gui.views.table import TableView

TEXT_EDITING = {"undo", "redo", "paste", "select_all", "exclude", "include", "add_step", "report"}
"""Commands whose keys a text field may keep for itself. X11 has more such keys than Windows."""


def focus(user, widget):
    user.window.activateWindow()
    widget.setFocus()
    user.wait_for(lambda: QApplication.focusWidget() is widget, seconds=5)


def press(user, widget, keys):
    focus(user, widget)
    QTest.keySequence(widget, QKeySequence(keys))
    user.settle()


def is_on_a_keyboard(keys):
    """Not one of the special keys, such as Open, that QTest cannot press."""
    return not keys.isEmpty() and keys[0].key() <= Qt.Key.Key_F35


def unheard(user, widget, monkeypatch):
    """The commands that a press of their keys did not trigger once, and alone, if enabled."""
    focus(user, widget)
    heard, wrong = [], set()
    with monkeypatch.context() as patch:
        patch.setattr(Actions, "_run", lambda *_: None)
        actions = user.bench.actions
        links = [
            action.triggered.connect(lambda _=False, key=key: heard.append(key))
            for key, action in actions.items()
        ]
        for key, action in actions.items():
            for keys in filter(is_on_a_keyboard, action.shortcuts() if action.isEnabled() else ()):
                heard.clear()
                QTest.keySequence(widget, keys)
                if heard != [key]:
                    wrong.add(key)
        for link in links:
            user.window.disconnect(link)
    return wrong


def test_every_shortcut_works_wherever_the_focus_is_in_every_state(
    user, lines, monkeypatch, endless
):
    panels, workspace = user.panels, user.workspace

    def check(*more):
        places = panels.data.table, panels.curves.grid.views[0].canvas, panels.curves.picture, *more
        for widget in (*places, next(iter(panels.analysis.questions.values()))):
            assert unheard(user, widget, monkeypatch) == set(), widget
        assert unheard(user, panels.data.search, monkeypatch) <= TEXT_EDITING
        if workspace.entries:
            assert unheard(user, panels.runs.tree, monkeypatch) <= {"exclude"}

    assert unheard(user, user.window.welcome.open, monkeypatch) == set()
    user.open(lines)
    check()
    workspace.selection.choose([1, 2])
    user.command("exclude")
    user.command("invert")
    user.command("include")
    user.command("undo")
    check()
    user.run("fpca | lda")
    check(next(each.grid for each in user.page("Summary") if isinstance(each, TableView)))
    user.run("centroid")
    user.command("compare")
    check(panels.results.tabs.tabBar())
    user.run("endless | lda", settle=False)
    user.wait_for(endless.is_set)
    check()
    QTest.keySequence(panels.data.table, QKeySequence("Ctrl+."))
    user.settle()
    assert len(workspace.entries) == 2


def test_delete_excludes_curves_but_among_the_runs_it_removes_one(user, lines):
    user.open(lines)
    user.run("fpca | lda")
    workspace, panels = user.workspace, user.panels
    for row, widget in enumerate((panels.data.table, panels.curves.grid.views[0].canvas)):
        workspace.selection.choose([row])
        press(user, widget, Qt.Key.Key_Delete)
    assert workspace.data.excluded == (0, 1) and user.dialog is None
    workspace.selection.choose([5])
    press(user, panels.runs.tree, Qt.Key.Key_Delete)
    user.answer("Remove")
    assert workspace.data.excluded == (0, 1) and not workspace.entries


def test_no_two_items_of_a_menu_share_a_letter(user):
    for menu in user.window.menus.values():
        letters = [QKeySequence.mnemonic(action.text()).toString() for action in menu.actions()]
        shared = {each for each in letters if each and letters.count(each) > 1}
        assert not shared, menu.title()
