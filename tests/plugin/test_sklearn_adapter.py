import zipfile

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fdagui
from fdagui.plugin import SklearnClassifier, SklearnRegressor, assert_conforms, tuned
from fdagui.storage.model_file import load_model


class Scoring(SklearnClassifier):
    """Has a decision function."""

    id = "scoring"

    def estimator(self):
        return RidgeClassifier()


class Neighbours(SklearnClassifier):
    """Has probabilities only."""

    id = "neighbours"
    count: int = tuned([7, 5, 1], help="Neighbours")

    def estimator(self):
        return KNeighborsClassifier(self.count)


class Bare(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.inner_ = RidgeClassifier().fit(X, y)

    def predict(self, X):
        return self.inner_.predict(X)


class Plain(SklearnClassifier):
    """Has neither."""

    id = "plain"

    def estimator(self):
        return Bare()


class Trees(SklearnRegressor):
    """Is random, inside a pipeline."""

    id = "trees"

    def estimator(self):
        return make_pipeline(StandardScaler(), ExtraTreesRegressor(3))


class LeastSquares(SklearnRegressor):
    """Has a closed form."""

    id = "least_squares"

    def estimator(self):
        return LinearRegression()


@pytest.fixture
def data():
    values = np.random.default_rng(0).normal(size=(60, 6))
    amount = 100 + 3 * values[:, 2]
    return fdagui.Dataset.from_arrays(values, columns={"amount": amount, "high": amount > 100})


@pytest.mark.parametrize("method", [Scoring, Neighbours, Plain, Trees])
def test_wrapped_estimators_conform(method):
    assert_conforms(method)


def test_numbers_come_back_in_their_own_units(install, data):
    install(LeastSquares)
    assert fdagui.evaluate(data, "amount", "least_squares").metrics["rmse"] < 1e-9


def test_a_wrapped_classifier_is_tuned_and_validated(install, data):
    install(Neighbours, Scoring)
    for recipe in ("rkvs(points=1) | neighbours", "scoring"):
        assert fdagui.evaluate(data, "high", recipe).metrics["accuracy"] > 0.85


def test_a_saved_model_is_refitted_and_checked(install, data, tmp_path, monkeypatch):
    install(Trees)
    model, path = fdagui.fit(data, "amount", "trees", seed=3), tmp_path / "trees.fdamodel"
    model.save(path)
    new = np.random.default_rng(1).normal(size=(5, 6))
    np.testing.assert_array_equal(load_model(path).predict(new), model.predict(new))
    with zipfile.ZipFile(path) as archive:
        assert not any(b"ExtraTrees" in archive.read(name) for name in archive.namelist())

    monkeypatch.setattr(Trees, "estimator", lambda self: ExtraTreesRegressor(4))
    with pytest.raises(fdagui.InputError, match="trees no longer gives the predictions"):
        load_model(path)


def test_an_estimators_refusal_is_a_message(install, data):
    install(Neighbours)
    with pytest.raises(fdagui.InputError, match=r"neighbours cannot use these curves.*n_neighbors"):
        fdagui.fit(data, "high", "neighbours(count=500)")
