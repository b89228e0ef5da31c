import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

import fdagui
from fdagui.plugin import Band, Plot
from fdagui.predict.ranking import ranking


@pytest.mark.parametrize("classes", [2, 3])
def test_class_scores_agree_with_scikit_learn(bumps, classes):
    data = bumps(curves=70, height=0.7, kind=np.arange(70) % 4 % classes)
    result = fdagui.evaluate(data, "kind", "plsda")
    truth, outputs = result.held_out.truth.values, result.held_out.outputs
    said = outputs.argmax(axis=1)
    assert outputs.sum(axis=1) == pytest.approx(1)
    counts = metrics.multilabel_confusion_matrix(truth, said)[1 if classes == 2 else slice(None)]
    (cleared, alarms), (missed, found) = np.moveaxis(counts, (-2, -1), (0, 1))
    predictive = {}
    if classes == 2:
        predictive = {"ppv": found / (found + alarms), "npv": cleared / (cleared + missed)}
    assert result.metrics == pytest.approx(
        {
            **predictive,
            "sensitivity": np.mean(found / (found + missed)),
            "specificity": np.mean(cleared / (cleared + alarms)),
            "brier": metrics.brier_score_loss(truth, outputs),
            "accuracy": metrics.accuracy_score(truth, said),
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, said),
            "recall": metrics.recall_score(truth, said, average="macro"),
            "precision": metrics.precision_score(truth, said, average="macro", zero_division=0),
            "auc": metrics.roc_auc_score(
                truth, outputs[:, 1] if classes == 2 else outputs, multi_class="ovr"
            ),
        }
    )
    assert all(
        low <= result.metrics[name] <= high for name, (low, high) in result.intervals.items()
    )


def test_number_scores_agree_with_scikit_learn(bumps):
    data = bumps()
    result = fdagui.evaluate(data, "y", "pls")
    truth, said = result.held_out.truth.values, result.held_out.predicted
    rmse = metrics.root_mean_squared_error(truth, said)
    assert result.metrics == pytest.approx(
        {
            "rmse": rmse,
            "r2": metrics.r2_score(truth, said),
            "mae": metrics.mean_absolute_error(truth, said),
            "bias": np.mean(said - truth),
            "rpd": truth.std() / rmse,
            "sep": np.std(said - truth, ddof=1),
            **dict(zip(("slope", "intercept"), np.polyfit(said, truth, 1), strict=True)),
            "rmsec": metrics.root_mean_squared_error(data.columns["y"], result.model.predict(data)),
        }
    )
    assert all(low < result.metrics[name] < high for name, (low, high) in result.intervals.items())


def test_a_test_set_gets_wilsons_interval_and_repeats_do_not_narrow_it(bumps):
    data = bumps(height=0.7, split=["train"] * 30 + ["test"] * 30)
    tested = fdagui.evaluate(data, "class", "plsda", test="split=test")
    right = round(30 * tested.metrics["accuracy"])
    assert tested.intervals["accuracy"] == pytest.approx(
        binomtest(right, 30).proportion_ci(method="wilson")
    )
    repeated = fdagui.evaluate(data, "class", "plsda", repeats=10)
    plain = binomtest(round(60 * repeated.metrics["accuracy"]), 60).proportion_ci(method="wilson")
    assert 1 < np.ptp(repeated.intervals["accuracy"]) / np.ptp(plain) < 1.5


def test_the_verdict_and_the_permutation_test_tell_signal_from_noise(bumps):
    signal = fdagui.evaluate(bumps(), "class", "rkvs | lda", permutations=19)
    noise = fdagui.evaluate(bumps(height=0), "class", "rkvs | lda", permutations=19)
    assert signal.p_value == 0.05 < noise.p_value
    assert signal.shuffled_losses.mean() == pytest.approx(0.5, abs=0.05)
    assert signal.verdict.startswith("The curves predict class")
    assert noise.verdict.startswith("There is no clear evidence")


def test_the_ranking_says_what_is_within_noise(bumps):
    recipes = ["plsda", "ridge", "crop(start=70, stop=100) | lda"]
    table = ranking(fdagui.compare(bumps(), "class", recipes))
    assert [row[-1] for row in table.cells] == ["best", "within noise of the best", "worse"]


@pytest.mark.parametrize("recipe", ["plsda", "snv | knn", "convolution(features=840) | ridge"])
def test_importance_peaks_where_the_signal_is(bumps, recipe):
    sections = fdagui.evaluate(bumps(height=6), "class", recipe).sections
    plot = next(section for section in sections if section.title == "What matters").views[0]
    band = next(layer for layer in plot.strip.layers if isinstance(layer, Band))
    assert band.x[band.high.argmax()] == pytest.approx(30, abs=6)


def test_a_selector_shows_its_stability_and_its_tuning(bumps):
    result = fdagui.evaluate(bumps(), "class", "rkvs | lda")
    plots = {
        view.title
        for section in result.sections
        for view in section.views
        if isinstance(view, Plot)
    }
    assert {
        "How often each point was selected",
        "Score against points (rkvs)",
        "ROC curve",
    } <= plots
    assert result.selected[0] == pytest.approx(30, abs=3)


@pytest.mark.parametrize(
    ("target", "recipe"),
    [
        ("y", "crop(start=10, stop=80) | savgol(derivative=1) | pls"),
        ("y", "bspline | robust"),
        ("class", "fpca | lda"),
        ("class", "rkvs | logistic"),
        ("class", "svm(kernel=linear)"),
    ],
)
def test_beta_and_the_intercept_reproduce_a_linear_recipe(bumps, target, recipe):
    result, new = fdagui.evaluate(bumps(height=1), target, recipe), bumps(seed=1, height=1)
    linear, outputs = result.coefficients, result.model.assess(new).outputs
    values = new.values[:, np.isin(new.x, linear.x)]
    score = linear.intercept[0] + np.trapezoid(values * linear.beta[0, 0], linear.x)
    expected = outputs[:, 0] if target == "y" else np.log(outputs[:, 1] / outputs[:, 0])
    assert score == pytest.approx(expected, rel=1e-6, abs=1e-8)


@pytest.mark.parametrize("recipe", ["snv | pls", "knn", "ridge(kernel=gaussian)"])
def test_other_recipes_show_no_beta(bumps, recipe):
    assert fdagui.evaluate(bumps(), "y", recipe).coefficients is None
