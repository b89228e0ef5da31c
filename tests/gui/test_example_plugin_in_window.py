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
