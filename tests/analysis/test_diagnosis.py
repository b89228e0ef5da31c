"""A positive class, thresholds and covariates, against scikit-learn and known designs."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LinearRegression, LogisticRegression

import fdagui

RECIPE = "plsda(components=2)"


def patients(size=300, seed=0, signal=2.0):
    """About one in seven is ill. The curves show a marker, and age."""
    rng, x = np.random.default_rng(seed), np.linspace(0, 1, 20)
    age, marker = rng.normal(55, 10, size), rng.normal(size=size)
    ill = rng.random(size) < expit(-3 + signal * marker + 0.1 * (age - 55))
    values = np.outer(marker, np.exp(-(((x - 0.4) / 0.1) ** 2))) + np.outer(age / 40, x)
    sex = rng.choice(["F", "M"], size)
    columns = {
        "status": np.where(ill, "ill", "well"),
        "age": age,
        "sex": sex,
        "level": signal * marker + 0.3 * age + 2 * (sex == "M") + 0.1 * rng.normal(size=size),
        "split": np.where(np.arange(size) % 3, "train", "test"),
    }
    return fdagui.Dataset.from_arrays(values + 0.1 * rng.normal(size=values.shape), x, columns)


def with_columns(data, **columns):
    return replace(data, columns=data.columns | columns)


def view(result, key):
    return next(v for section in result.sections for v in section.views if v.key == key)


def diagnose(data, recipe=RECIPE, **options):
    return fdagui.evaluate(data, "status", recipe, **{"group": "none", "positive": "ill"} | options)


def test_rates_and_calibration_match_scikit_learn_on_the_saved_model(tmp_path):
    data = patients(600)
    result = diagnose(
        data, test="split=test", sensitivity=0.9, covariates=["age", "sex"], balance="on"
    )
    result.model.save(tmp_path / "a.fdamodel")
    test = data.where("split=test")
    prediction = fdagui.load_model(tmp_path / "a.fdamodel").assess(test)
    ill, said, risk = (
        test.columns["status"] == "ill",
        prediction.values == "ill",
        prediction.outputs[:, 0],
    )
    assert (said == (risk >= result.threshold)).all()
    expected = {
        "sensitivity": metrics.recall_score(ill, said),
        "specificity": metrics.recall_score(~ill, ~said),
        "ppv": metrics.precision_score(ill, said),
        "npv": metrics.precision_score(~ill, ~said),
        "brier": metrics.brier_score_loss(ill, risk),
        "auc": metrics.roc_auc_score(ill, risk),
    }
    assert {name: result.metrics[name] for name in expected} == pytest.approx(expected)
    assert prediction.metrics == pytest.approx(result.metrics)
    # The classes were weighted equally, and yet the probabilities suit the prevalence.
    assert risk.mean() == pytest.approx(ill.mean(), abs=0.04)
    plot, line = view(result, "reliability"), LogisticRegression(C=1e9, tol=1e-9)
    assert f"slope {line.fit(logit(risk)[:, None], ill).coef_[0, 0]:.2f}" in plot.caption
    observed, predicted = calibration_curve(ill, risk, n_bins=10, strategy="quantile")
    assert plot.layers[-1].x[:7] == pytest.approx(predicted[:7])
    assert plot.layers[-1].y[:7] == pytest.approx(observed[:7])
    men = test.columns["sex"] == "M"
    [row] = [row for row in view(result, "subgroups").cells if row[0] == "sex: M"]
    assert row[1:3] == (men.sum(), ill[men].sum())
    assert row[3].startswith(f"{metrics.recall_score(ill[men], said[men]):.0%}")


@pytest.mark.parametrize("aim", ["sensitivity", "specificity"])
def test_thresholds_reach_their_aim_on_held_out_curves(aim):
    results = (diagnose(patients(seed=seed), **{aim: 0.9}) for seed in range(10))
    assert 0.89 < np.mean([result.metrics[aim] for result in results]) < 0.93


def test_the_test_set_has_no_part_in_the_threshold_or_the_covariates_effects():
    data = patients()
    tested, status = data.columns["split"] == "test", data.columns["status"]
    other = with_columns(data, status=np.where(tested, np.roll(status, 1), status))
    first, second = (
        diagnose(each, test="split=test", sensitivity=0.9, covariates=["age"])
        for each in (data, other)
    )
    assert first.threshold == second.threshold
    assert np.array_equal(first.held_out.outputs, second.held_out.outputs)


def test_a_positive_class_alone_changes_no_answer():
    data = patients()
    plain, named = diagnose(data, positive=None), diagnose(data)
    assert np.array_equal(plain.held_out.predicted, named.held_out.predicted)
    assert plain.metrics["specificity"] == named.metrics["sensitivity"]
    assert "threshold_uncertain" in [c["code"] for c in diagnose(data, sensitivity=0.99).cautions]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"positive": "sick"}, "ill"),
        ({"positive": None, "sensitivity": 0.9}, "positive class"),
        ({"sensitivity": 0.9, "specificity": 0.9}, "not both"),
        ({"sensitivity": 90}, "less than 1"),
        ({"covariates": ["status"]}, "cannot be a covariate"),
        ({"covariates": ["weight"]}, "weight"),
    ],
)
def test_wrong_options_are_named(options, cause):
    with pytest.raises(fdagui.InputError, match=cause):
        diagnose(patients(60), **options)


@pytest.mark.parametrize(("recipe", "most"), [("pls", 0.2), ("fpca(components=2) | knn", 0.7)])
def test_covariates_join_any_recipe(recipe, most):
    """The noise in the curves and the target leaves 0.17 at best."""
    data = patients(150)
    result = fdagui.evaluate(data, "level", recipe, covariates=["age", "sex"], group="none")
    assert result.evidence == "clear" and result.metrics["rmse"] < most
    given = np.column_stack([data.columns["age"], data.columns["sex"] == "M"])
    alone = [
        LinearRegression().fit(given[train], data.columns["level"][train]).predict(given[test])
        for train, test in result.labelled.splits()
    ]
    found = result.checks.covariates_alone.predicted
    assert found == pytest.approx(np.concatenate(alone), abs=1e-3)
    effects = {name: effect for name, _, effect in view(result, "effects").cells}
    assert effects["sex = M, against F"] == pytest.approx(2, abs=0.15)


def test_the_coefficients_and_effects_give_the_models_log_odds():
    data = patients()
    result = diagnose(data, covariates=["age", "sex"], balance="on")
    beta, terms = result.coefficients, (data.columns["age"], data.columns["sex"] == "M")
    odds = -(beta.intercept + data.values @ (beta.beta[0, 0] * beta.weights))
    for (_, mean, ratio), values in zip(view(result, "effects").cells, terms, strict=True):
        odds += np.log(ratio) * (values - mean)
    assert expit(odds) == pytest.approx(result.model.assess(data).outputs[:, 0])


def test_curves_that_only_reflect_a_covariate_get_no_credit():
    data = patients(signal=0.0)
    bent = with_columns(data, level=(data.columns["age"] - 50) ** 2 / 50 + data.columns["level"])
    for each in (data, bent):
        assert fdagui.evaluate(each, "level", "pls", group="none").evidence == "clear"
        result = fdagui.evaluate(each, "level", "pls", covariates=["age", "sex"], group="none")
        assert result.evidence == "unclear" and result.metrics["r2"] > 0.99
        assert "covariates_suffice" in [each["code"] for each in result.cautions]


def test_missing_covariates_are_named():
    data = patients(120)
    gappy = with_columns(data, age=np.where(np.arange(120) == 4, np.nan, data.columns["age"]))
    result = diagnose(gappy, covariates=["age", "sex"], none_of_these=True)
    assert len(result.held_out.rows) == 119 and not len(result.unlabelled_rows)
    assert ("Left out: no age", 1) in [row[:2] for row in view(result, "flow").cells]
    new = with_columns(
        data.take(range(4)), age=np.array([50, np.nan, 50, 500]), sex=np.array(["f", "F", "X", "M"])
    )
    prediction = result.model.assess(new)
    assert prediction.answered.tolist() == [True, False, False, True]
    assert (
        "'age'" in prediction.cautions[1][0]["text"] and "'X'" in prediction.cautions[2][0]["text"]
    )
    assert "covariate_out_of_range" in prediction.records[3]["cautions"]
    with pytest.raises(fdagui.InputError, match="needs the covariate 'age'"):
        result.model.assess(replace(new, columns={"sex": new.columns["sex"]}))


def test_a_moved_model_keeps_its_covariates():
    data = patients(150)
    model = fdagui.fit(data, "level", "pls", covariates=["age", "sex"], group="none")
    shifted = replace(data, curves=data.curves.with_values(1.1 * data.curves.values + 0.3))
    standards = replace(shifted.take(range(12)), columns={})
    moved = fdagui.analyse("transfer", standards, model=model, old=data).model
    assert np.std(moved.predict(shifted) - data.columns["level"]) < 0.2
    with pytest.raises(fdagui.InputError, match="covariates 'age', 'sex'"):
        moved.assess(standards)


def test_subjects_count_once_with_their_mean_prediction():
    data = patients(80, signal=3.0).take(np.repeat(np.arange(80), 3))
    noise = np.random.default_rng(1).normal(0, 0.3, data.curves.values.shape)
    data = replace(data, curves=data.curves.with_values(data.curves.values + noise))
    data = with_columns(data, patient=np.repeat([f"P{k}" for k in range(80)], 3))
    result = fdagui.evaluate(data, "level", "pls(components=2)", group="patient")
    errors = np.empty(240)
    errors[result.held_out.rows] = result.held_out.predicted - result.held_out.truth.values
    _, subjects = view(result, "per_subject").cells
    assert subjects[1] == 80
    assert subjects[2].startswith(f"{np.sqrt((errors.reshape(80, 3).mean(1) ** 2).mean()):.3g} ")
    worst = (errors.reshape(80, 3) ** 2).mean(axis=1).argmax()
    assert view(result, "each_subject").cells[0][:2] == (f"P{worst}", 3)
