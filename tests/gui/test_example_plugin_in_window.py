from fdagui.gui.views.plot import PlotView
from fdagui.plugin.registry import registry, turn_off


def test_a_separately_installed_plugin_works_by_clicks(example_plugin, user):
    user.open(example_plugin)
    assert (len(user.workspace.data), user.workspace.plan.target) == (24, "kind")

    analysis = user.panels.analysis
    for title in ("Spaced points", "Smoothed naive Bayes"):
        user.click(analysis.add_step)
        user.type(user.field("Search the methods"), title, enter=False)
        user.answer("Add")
    user.type(analysis.editor.cards[1].form.fields["smoothing"], "0.01")
    user.click(analysis.run)

    result = user.workspace.shown.result
    assert result.recipe == "spaced | naive_bayes(smoothing=0.01)"
    assert result.metrics["accuracy"] == 1
    (section,) = [s for s in result.sections if "The best point" in [v.title for v in s.views]]
    assert len(user.page(section.title)) == len(section.views)


def test_its_analysis_picture_and_export_format_need_no_code_in_the_window(
    example_plugin, user, tmp_path
):
    user.open(example_plugin)
    user.choose(user.panels.curves.picture, "Envelope")
    assert user.panels.curves.grid.views[0].canvas.plot.title == "Envelope"

    form = user.ask("where_apart")
    assert form.fields["by"].currentText() == "kind" and form.fields["permutations"].isHidden()
    user.click(form.more)
    user.type(form.fields["permutations"], "5")
    assert "at least 19" in user.panels.analysis.fault.text()
    user.type(form.fields["permutations"], "39")
    user.click(user.panels.analysis.run)
    result = user.workspace.shown.result
    assert result.summary["p_value"] == 1 / 40
    assert user.panels.results.headline.text().startswith("Furthest apart at")
    [plot] = user.page("Summary")
    assert isinstance(plot, PlotView) and plot.canvas.plot.title == "Share explained"

    user.picks(tmp_path / "report.md")
    user.click(user.bench.export)
    assert "Furthest apart at" in (tmp_path / "report.md").read_text(encoding="utf-8")

    user.command("methods")
    listed = user.field("Methods")
    names = {listed.item(k).text().strip() for k in range(listed.count())}
    assert {"Where are they furthest apart?", "Envelope", "Markdown"} <= names


def test_its_result_still_shows_once_the_plugin_is_gone(example_plugin, new_user, tmp_path):
    first = new_user()
    first.open(example_plugin)
    first.ask("where_apart")
    first.click(first.panels.analysis.run)
    first.picks(tmp_path / "work.fdaproject")
    first.command("save")
    [plugin] = [each.name for each in registry().plugins if "where_apart" in each.methods]
    try:
        turn_off([plugin])
        second = new_user()
        second.open(tmp_path / "work.fdaproject")
        assert "where_apart" not in second.panels.analysis.questions
        assert second.panels.results.headline.text() == first.panels.results.headline.text()
        assert second.page("Summary")[0].canvas.plot.title == "Share explained"
        second.picks(tmp_path / "report.html")
        second.click(second.bench.export)
        assert "Furthest apart at" in (tmp_path / "report.html").read_text(encoding="utf-8")
    finally:
        turn_off([])
