"""Several targets, a positive class and covariates in the window, and picking on a plot."""

import numpy as np
import pytest

import fdagui
from fdagui.gui.views.plot import PlotView
from fdagui.storage.reading import write_clean_table


@pytest.fixture
def study(tmp_path):
    rng, x = np.random.default_rng(0), np.linspace(0, 1, 20)
    marker, other, age = rng.normal(size=(3, 120))
    values = np.outer(marker, np.sin(3 * x)) + np.outer(other, x) + rng.normal(0, 0.1, (120, 20))
    ill = marker + 0.5 * age + rng.normal(0, 0.5, 120) > 1
    columns = {"status": np.where(ill, "ill", "well"), "marker": marker, "other": other, "age": age}
    write_clean_table(fdagui.Dataset.from_arrays(values, x, columns), tmp_path / "study.csv")
    return tmp_path / "study.csv"


def tick(user, field, *names):
    for name in names:
        field.menu().aboutToShow.emit()
        next(each for each in field.menu().actions() if each.text() == name).trigger()
        user.settle()


def canvas_in(user, tab):
    return next(each.canvas for each in user.page(tab) if isinstance(each, PlotView))


def test_several_targets_give_one_model_and_a_click_sets_the_components(user, study, tmp_path):
    user.open(study)
    form = user.ask("run")
    user.choose(form.shared.target, "marker")
    assert not form.fields["also"].isVisible()
    user.choose(form.shared.validation, "Kennard–Stone, test 25%")
    user.run("pls")
    canvas = canvas_in(user, "Model")
    pick = canvas.plot.picks[6]
    user.click(canvas.viewport(), canvas.pixel_at(pick.x, pick.y))
    assert user.workspace.shown.result.description == "pls(components=7)"
    assert len(user.workspace.shown.result.held_out.rows) == 30

    user.click(form.more)
    tick(user, form.fields["also"], "other")
    user.run("pls")
    user.picks(tmp_path / "both.fdamodel")
    user.command("save_model")
    assert list(fdagui.load_model(tmp_path / "both.fdamodel").members) == ["marker", "other"]


def test_dragging_on_the_roc_curve_aims_for_another_sensitivity(user, study):
    user.open(study)
    form = user.ask("run")
    user.choose(form.shared.target, "status")
    user.click(form.more)
    user.choose(form.fields["positive"], "ill")
    user.type(form.fields["sensitivity"], "0,6")
    tick(user, form.fields["covariates"], "age")
    first = user.run("plsda")
    assert first.headline.startswith("Sensitivity") and first.plan.sensitivity == 0.6
    canvas = canvas_in(user, "ROC")
    wanted = next(pick for pick in canvas.plot.picks if pick.y == 0.9)
    user.drag(canvas, (0.5, 0.5), (0.3, 0.8), (wanted.x, wanted.y))
    second = user.workspace.shown.result
    assert second.plan.sensitivity == pytest.approx(0.9, abs=0.011)
    assert second.plan.covariates == ("age",) and second.threshold < first.threshold
