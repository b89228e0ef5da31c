import numpy as np
import pytest

import fdagui
from fdagui.plugin import Analysis, Caution, Dataset, Model, Result, Text, fields, option
from fdagui.plugin.registry import registry

OWN_DATA_SUFFICE = [
    id
    for id, question in registry().of_kind(Analysis).items()
    if id != "run"  # Its search takes a while, and test_running.py clicks through it.
    and not any(each.role in ("data", "model") for each in question.parameters().values())
]


class Everything(Analysis):
    """Has a field of every kind, and repeats what it was given."""

    id = "everything"
    title = "Ask <b>everything & more"

    by: str = fields.column(help="Classes", holds="classification")
    amounts: tuple[str, ...] = fields.column((), help="Numbers", holds="regression")
    among: str | None = fields.condition(help="Some curves")
    other: Dataset = fields.dataset(help="More curves", caption="Other curves")
    model: Model | None = fields.saved_model(None, help="A model")
    steps: str = fields.steps()
    exact: bool = option(False, help="A switch")
    share: float = option(0.5, help="A number", only_if={"exact": (True,)})

    def run(self, data, context):
        given = {**dict(self), "other": len(self.other), "model": bool(self.model)}
        child = Result(data, "The child's answer", "It came first.", name="A child")
        return Result(
            data,
            "The answer",
            "In a sentence.",
            views=[Text("Given", str(given))],
            summary=given,
            cautions=[Caution(code="care", text="Mind <b>this.")],
            notes=("A routine remark.",),
            columns={"class": np.arange(len(data)) % 3},
            children=(child,),
        )


@pytest.mark.parametrize("question", OWN_DATA_SUFFICE)
def test_from_a_file_to_a_report_takes_at_most_six_clicks(user, lines, tmp_path, question):
    user.open(lines)
    user.ask(question)
    user.click(user.panels.analysis.run)
    result = user.workspace.shown.result
    assert result.request.analysis == question
    assert user.panels.results.verdict.text() == result.verdict
    user.picks(tmp_path / "report.xlsx")
    user.click(user.bench.export)
    assert (tmp_path / "report.xlsx").is_file() and user.clicks <= 6


def test_moving_a_model_takes_six_clicks_too(user, lines, tmp_path):
    model = tmp_path / "old.fdamodel"
    fdagui.evaluate(fdagui.read(lines), "height", "pls(components=1)").model.save(model)
    user.open(lines)
    form = user.ask("transfer")
    for name, path in (("model", model), ("old", lines)):
        user.picks(path)
        user.click(form.fields[name])
    user.click(user.panels.analysis.run)
    user.picks(tmp_path / "report.xlsx")
    user.click(user.bench.export)
    assert (tmp_path / "report.xlsx").is_file() and user.clicks == 6
    assert user.bench.actions["save_model"].isEnabled()


def test_the_suggestion_follows_the_data(user, lines):
    user.open(lines)
    assert user.workspace.inquiry.question.id == "run"
    user.workspace.open(fdagui.Dataset.from_arrays(np.eye(12)))
    user.settle()
    assert user.workspace.inquiry.question.id != "run" and user.panels.analysis.run.isEnabled()
    user.ask("run")
    assert "needs a column" in user.panels.analysis.hint.text()
    assert not user.panels.analysis.run.isEnabled()


def test_settings_for_classes_leave_the_form_when_the_column_holds_amounts(user, lines):
    user.open(lines)
    form = user.ask("run")
    user.click(form.more)
    user.type(form.fields["sensitivity"], "0.9")
    assert user.workspace.inquiry.settings()["sensitivity"] == 0.9
    user.choose(form.shared.target, "height")
    assert form.fields["sensitivity"].isHidden() and not form.fields["covariates"].isHidden()
    assert "sensitivity" not in user.workspace.inquiry.settings()


def test_every_kind_of_field_and_every_part_of_a_result(install, new_user, lines, tmp_path):
    install(Everything)
    user = new_user()
    user.open(lines)
    user.run("snv | fpca | lda")
    analysis, results, form = user.panels.analysis, user.panels.results, user.ask("everything")
    assert "Other curves" in analysis.hint.text() and not analysis.run.isEnabled()
    user.picks(lines)
    user.click(form.fields["other"])
    user.choose(form.fields["model"], user.workspace.entries[0].name)
    user.choose(form.fields["among"], "class = a<b")
    menu = form.fields["amounts"].menu()
    menu.aboutToShow.emit()
    assert [action.text() for action in menu.actions()] == ["height", "pair"]
    menu.actions()[0].trigger()
    assert form.fields["share"].isHidden()
    user.choose(form.fields["exact"], "yes")
    user.type(form.fields["share"], "0,25")
    user.click(analysis.run)
    assert user.workspace.shown.result.summary == {
        "by": "class",
        "amounts": ["height"],
        "among": "class=a<b",
        "other": 24,
        "model": True,
        "steps": "snv",
        "exact": True,
        "share": 0.25,
    }
    assert results.warning.text() == "⚠ Mind <b>this."
    assert results.tabs.keys == ["summary", "notes"]

    user.click(results.add_columns)
    assert user.workspace.data.columns["class 2"].tolist() == [0, 1, 2] * 8
    assert user.panels.curves.colour.currentText() == "Colour: class 2"
    assert not results.add_columns.isVisible() and "earlier" not in results.warning.text()

    user.type(form.fields["share"], "0.75")
    tree = user.panels.runs.tree
    user.click(tree.viewport(), tree.visualItemRect(tree.topLevelItem(0)).center())
    assert form.fields["share"].text() == "0.25"
    tree.setCurrentItem(tree.topLevelItem(0).child(0))
    assert results.headline.text() == "The child's answer"
    user.picks(tmp_path / "work.fdaproject")
    user.command("save")
    second = new_user()
    second.open(tmp_path / "work.fdaproject")
    assert second.panels.results.headline.text() == "The child's answer"
    assert second.panels.analysis.form.fields["share"].text() == "0.25"
    second.ask("run")
    assert str(second.workspace.inquiry.recipe) == "snv | fpca | lda"


def test_a_plot_of_scores_shows_any_pair_and_saves_its_numbers(user, lines, tmp_path):
    user.open(lines)
    user.type(user.ask("explore").fields["components"], "3")
    user.click(user.panels.analysis.run)
    view = user.page("Summary")[0]
    third = view.variables.up.itemText(2)
    user.choose(view.variables.up, third)
    user.choose(view.variables.colour, "height")
    user.click(view.variables.named)
    points = view.canvas.plot.layers[-1]
    assert view.canvas.plot.y_label == third and points.colour.name == "height"
    assert points.texts == user.workspace.data.ids
    user.picks(tmp_path / "scores.csv")
    view.save_numbers()
    user.settle()
    assert third in (tmp_path / "scores.csv").read_text(encoding="utf-8-sig").splitlines()[0]
