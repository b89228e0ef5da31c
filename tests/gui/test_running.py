import subprocess
import sys

import pypdf
from PySide6.QtWidgets import QApplication

import fdagui
from fdagui.gui.views.table import TableView
from fdagui.plugin import Preprocessor
from fdagui.workspace.runs import RunState


def test_from_a_sample_to_a_report_by_clicks(user, tmp_path):
    user.click(user.window.welcome.samples[0])
    assert user.panels.data.table.model().rowCount() == 215
    user.choose(user.ask("run").shared.target, "class")
    [bundle] = user.panels.curves.grid.views[0].canvas.plot.layers
    assert len(bundle.curves) == 215 and bundle.colour.classes == ("large", "small")
    for word in ("bspline", "fpca", "svm"):
        user.click(user.panels.analysis.add_step)
        user.type(user.dialog.search, word, enter=False)
        user.answer("Add")
    user.choose(user.panels.analysis.editor.cards[2].form.fields["kernel"], "linear")
    assert user.panels.analysis.editor.text.text() == "bspline | fpca | svm(kernel=linear)"
    user.click(user.panels.analysis.run)

    assert user.workspace.shown.result.metrics["accuracy"] > 0.93
    assert user.panels.results.verdict.text().startswith("The curves predict class")
    titles = [w.table.title for w in user.page("Summary") if isinstance(w, TableView)]
    assert "Confusion matrix" in titles
    assert user.page("ROC")[0].canvas.plot.title == "ROC curve"
    user.picks(tmp_path / "report.html")
    user.click(user.bench.export)
    assert "The curves predict class" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_from_a_file_to_auto_to_a_pdf_in_at_most_six_clicks(user, lines, tmp_path):
    user.open(lines)
    user.click(user.panels.analysis.run)
    user.picks(tmp_path / "report")
    user.click(user.bench.export)
    assert user.clicks <= 6
    assert (
        "The curves predict class"
        in pypdf.PdfReader(tmp_path / "report.pdf").pages[0].extract_text()
    )

    tree, auto = user.panels.runs.tree, user.workspace.shown.result
    tree.expandAll()
    simplest = tree.topLevelItem(0).child(auto.candidates.index(auto.simplest))
    assert "Simplest · " in simplest.toolTip(0)
    user.click(tree.viewport(), tree.visualItemRect(tree.topLevelItem(0).child(0)).center())
    assert user.workspace.shown.result is auto.candidates[0]
    assert user.panels.analysis.editor.text.text() == auto.candidates[0].recipe


def test_cancelling_a_long_fit_starts_the_next_in_the_queue(user, lines, endless):
    user.open(lines)
    user.run("endless | lda", settle=False)
    user.wait_for(endless.is_set)
    user.workspace.inquiry.set_recipe(user.workspace.inquiry.recipe.parse("fpca | lda"))
    user.click(user.panels.analysis.run, settle=False)
    assert [entry.state for entry in user.workspace.entries] == [RunState.RUNNING, RunState.QUEUED]
    user.click(user.bench.activity.cancel_button)
    assert [(e.name, e.state) for e in user.workspace.entries] == [("FPCA, LDA", RunState.DONE)]
    assert not user.bench.activity.busy


def test_closing_during_a_fit_stops_it(user, lines, endless):
    user.open(lines)
    user.run("endless | lda", settle=False)
    user.wait_for(endless.is_set)
    assert not user.window.close()
    user.click(user.dialog.defaultButton())
    assert not user.window.isVisible() and user.window.stopped_cleanly


def test_a_failing_fit_is_a_message_and_loses_nothing(user, lines, install):
    class Broken(Preprocessor):
        """Always fails."""

        id = "broken"

        def apply(self, curves):
            raise ZeroDivisionError("a<b")

    install(Broken)
    user.open(lines)
    first = user.run("fpca | lda")
    user.run("broken | lda")
    assert "a<b" in user.panels.results.message.text()
    assert "a<b" in user.panels.curves.message.text()
    assert [entry.result for entry in user.workspace.finished] == [first]
    assert user.dialog is None


def test_a_recipe_that_cannot_run_says_why(user, lines):
    user.open(lines)
    analysis = user.panels.analysis
    for text, reason in (
        ("fpca | snv | lda", "Move snv"),
        ("fcpa", "'fpca'"),
        ("pls", "a classifier"),
    ):
        user.type_recipe(text)
        assert reason in analysis.fault.text() and not analysis.run.isEnabled()


def test_forms_take_small_numbers_lists_and_auto(user, lines):
    user.open(lines)
    editor, run = user.panels.analysis.editor, user.panels.analysis.run
    user.type_recipe("snv | savgol | svm(gamma=2)")
    user.click(editor.cards[2].fold)
    fields = editor.cards[2].form.fields
    user.choose(fields["kernel"], "linear")
    for typed, spelled in (
        ("1e-5", ", c=1e-05"),
        ("0,5", ", c=0.5"),
        ("1, 10", ", c=[1,10]"),
        ("auto", ""),
    ):
        user.type(fields["c"], typed)
        assert editor.text.text() == f"snv | savgol | svm(kernel=linear{spelled})"
    user.type(fields["c"], "many")
    assert not run.isEnabled() and fields["c"].text() == "many"
    user.type(fields["c"], "")
    user.click(editor.cards[0].fold)
    user.click(editor.cards[0].later)
    assert editor.text.text() == "savgol | snv | svm(kernel=linear)" and run.isEnabled()


def test_copy_as_python_gives_the_same_result_after_an_edit(user, lines, tmp_path):
    user.open(lines)
    user.workspace.set_plan(target="height", seed=3)
    user.bench.editing.crop_to(2, 8)
    user.settle()
    result = user.run("pls")
    user.command("copy_python")
    user.picks(tmp_path / "work.fdaproject")
    user.answer("Save")
    names = {}
    exec(QApplication.clipboard().text(), names)
    assert names["result"].metrics == result.metrics


def test_runs_are_renamed_and_compared(user, lines):
    user.open(lines)
    user.run("fpca | lda")
    user.run("snv | lda")
    user.command("rename")
    user.type(user.field("Name"), "<b>shape only")
    user.command("compare")
    [ranking] = user.page("Comparison")
    assert [cells[0] for cells in ranking.table.cells] == ["FPCA, LDA", "<b>shape only"]


def test_an_early_decision_offers_both_models(user, lines):
    user.open(lines)
    form = user.ask("early")
    user.click(user.panels.data.design.change)
    user.choose(user.field("Same sample"), "none")
    user.answer("OK")
    user.click(form.more)
    user.type(form.fields["repeats"], "3")
    user.run("plsda(components=1)")
    assert user.workspace.shown.result.time < 5
    user.click(user.bench.predict)
    user.drop(user.dialog, lines)
    user.choose(user.dialog.choice, user.dialog.choice.itemText(1))
    assert "decided at" in user.dialog.prediction.table.header


def test_a_saved_model_predicts_files_that_are_dropped_on_it(user, lines, tmp_path):
    user.open(lines)
    user.run("fpca(components=1) | lda")
    user.picks(tmp_path / "model")
    user.command("save_model")
    user.drop(user.window, tmp_path / "model.fdamodel", lines)
    window, data = user.dialog, fdagui.read(lines)
    assert list(window.prediction.values) == list(data.columns["class"])
    user.picks(tmp_path / "answers.csv")
    user.click(window.export)
    assert len((tmp_path / "answers.csv").read_text().splitlines()) == 25

    short = tmp_path / "short.csv"
    short.write_text("id,0,1,2,3\nnew,1,1,1,1\nother,2,2,2,2\n")
    user.drop(window, short)
    assert "0 to 10" in window.fault.text() and window.prediction is None
    assert window.list.table.cells[0][1:3] == ("short", "no result")


def test_the_program_starts_before_the_engine_loads_and_exits_cleanly(lines):
    program = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from fdagui.gui import app

application = QApplication([])
assert not {"pydantic", "scipy", "fdagui.plugin"} & set(sys.modules)

def close_during_a_fit():
    [window] = [w for w in application.topLevelWidgets() if isinstance(w, app.MainWindow)]
    if question := application.activeModalWidget():
        question.defaultButton().click()
    elif window.bench and window.bench.workspace.entries:
        window.close()
    elif window.bench and window.bench.workspace.has_data:
        window.bench.actions["run"].trigger()

timer = QTimer(interval=50, timeout=close_during_a_fit)
timer.start()
sys.exit(app.main(sys.argv[1:]))
"""
    done = subprocess.run(
        [sys.executable, "-c", program, lines], capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
