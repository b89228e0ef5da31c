import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import fdagui
from fdagui import RecipeClassifier, RecipeRegressor

X = np.linspace(1100, 900, 30)
CODES = np.arange(45) % 3
CURVES = np.random.default_rng(0).normal(size=(45, 30)) / 5
CURVES[:, 10] += 3 * CODES


@pytest.mark.parametrize(
    "classes",
    [
        np.array([10, 2, -1]),
        np.array([1.0, 20.0, 3.0]),
        np.array(["b", "B", "10"]),
        np.array(["low", "mid", "high"], dtype=object),
        np.array([True, False, False]),
    ],
)
def test_classes_come_back_as_they_were_given(classes):
    labels = classes[CODES]
    classifier = RecipeClassifier("rkvs(points=1) | lda").fit(CURVES, labels)
    assert classifier.classes_.tolist() == sorted(set(classes.tolist()))
    assert classifier.predict(CURVES).dtype == labels.dtype
    assert classifier.score(CURVES, labels) == 1
    truth = classifier.classes_ == labels[:, None]
    np.testing.assert_allclose(classifier.predict_proba(CURVES), truth, atol=0.3)


def test_it_predicts_what_the_same_recipe_does_in_fdagui():
    amounts = CURVES[:, 10] + CURVES[:, 3]
    data = fdagui.Dataset.from_arrays(CURVES, X, {"y": amounts})
    regressor = RecipeRegressor("pls", x=X).fit(CURVES, amounts)
    expected = fdagui.fit(data, "y", "pls").predict(data)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(regressor)).predict(CURVES), expected)
    assert is_regressor(regressor)


def test_it_is_tuned_inside_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), RecipeClassifier(x=X))
    recipes = ["fpca(components=1) | lda", "rkvs(points=1) | lda"]
    search = GridSearchCV(
        pipeline, {"recipeclassifier__recipe": recipes}, scoring="roc_auc_ovr", error_score="raise"
    )
    search.fit(CURVES, CODES, recipeclassifier__groups=np.arange(45) // 2)
    assert is_classifier(search)
    assert search.best_params_ == {"recipeclassifier__recipe": recipes[1]}
    assert search.best_estimator_[-1].model_.selected == [X[10]]
    with pytest.raises(NotFittedError):
        clone(search.best_estimator_[-1]).predict(CURVES)


def test_headings_give_x_and_a_last_axis_gives_channels():
    classifier = RecipeClassifier("rkvs(points=1) | lda")
    assert classifier.fit(pd.DataFrame(CURVES, columns=X), CODES).model_.selected == [X[10]]
    channels = np.stack([np.ones_like(CURVES), CURVES], axis=2)
    assert cross_val_score(classifier, channels, CODES, cv=3).min() == 1


@pytest.mark.parametrize("estimator", [RecipeClassifier("lda"), RecipeRegressor("pls")])
def test_scikit_learns_own_checks_pass(estimator):
    results = check_estimator(estimator, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40
