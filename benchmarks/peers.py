"""The same analyses by other libraries. Each fits one outer fold and predicts its test curves."""

import operator
from dataclasses import dataclass

import clarabel
import dcor
import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier, MultiRocketClassifier
from ikpls.fast_cross_validation.numpy import PLS as FastCrossValidation
from ikpls.numpy import PLS as ImprovedKernelPls
from scipy import sparse
from skfda import FDataGrid
from skfda.preprocessing.dim_reduction import FPCA, variable_selection
from skfda.preprocessing.dim_reduction.variable_selection.maxima_hunting import (
    RelativeLocalMaximaSelector,
)
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

from fdagui.plugin import Curves, Task, trapezoid_weights
from fdagui.recipes.text import Recipe
from fdagui_builtin.regressors.robust_problem import RobustProblem


@dataclass
class Fold:
    x: np.ndarray
    train: np.ndarray
    y: np.ndarray
    test: np.ndarray
    inner: list
    """The inner splits that fdagui uses."""

    def functional(self, model, grid=None):
        """Fit and predict with a scikit-fda pipeline, tuned if there is a grid."""
        if grid:
            model = GridSearchCV(model, grid, cv=self.inner)
        model.fit(FDataGrid(self.train, self.x), self.y)
        return model.predict(FDataGrid(self.test, self.x))


class CommonScale(TransformerMixin, BaseEstimator):
    """Total variance 1, as in fdagui's `svm`."""

    def fit(self, features, y=None):
        self.scale_ = np.sqrt(features.var(axis=0).sum())
        return self

    def transform(self, features):
        return features / self.scale_


def _then_lda(step):
    return Pipeline([("first", step), ("lda", LinearDiscriminantAnalysis())])


def _fpca(x, components=3):
    return FPCA(n_components=components, _weights=trapezoid_weights(x))


def _distance_correlation(first, second):
    return dcor.distance_correlation_sqr(first.astype(float), second.astype(float))


def rkvs_lda(fold):
    model = _then_lda(variable_selection.RKHSVariableSelection())
    return fold.functional(model, {"first__n_features_to_select": range(1, 11)})


def maxima_lda(fold):
    peaks = RelativeLocalMaximaSelector(smoothing_parameter=3, max_points=5)
    return fold.functional(
        _then_lda(variable_selection.MaximaHunting(_distance_correlation, peaks))
    )


def mrmr_lda(fold):
    selector = variable_selection.MinimumRedundancyMaximumRelevance(
        n_features_to_select=10, dependence_measure=_distance_correlation, criterion=operator.sub
    )
    return fold.functional(_then_lda(selector))


def fpca_svm(fold):
    model = Pipeline([("fpca", _fpca(fold.x)), ("scale", CommonScale()), ("svm", SVC(gamma=1.0))])
    return fold.functional(model, {"fpca__n_components": range(1, 11), "svm__C": [0.1, 1, 10, 100]})


def fpca_lda(fold):
    return fold.functional(_then_lda(_fpca(fold.x, 6)))


def _in_l2(fold):
    root = np.sqrt(trapezoid_weights(fold.x))
    return fold.train * root, fold.test * root


def sklearn_pls(fold):
    train, test = _in_l2(fold)
    grid = {"n_components": range(1, min(21, *(len(rows) for rows, _ in fold.inner)))}
    search = GridSearchCV(
        PLSRegression(scale=False), grid, cv=fold.inner, scoring="neg_mean_squared_error"
    )
    return search.fit(train, fold.y).predict(test)


def sklearn_logistic(fold):
    train, test = _in_l2(fold)
    centre, scale = train.mean(axis=0), np.sqrt(train.var(axis=0).sum())
    model = LogisticRegression(C=100, max_iter=1000).fit((train - centre) / scale, fold.y)
    return model.predict((test - centre) / scale)


def ikpls_pls(fold):
    train, test = _in_l2(fold)
    folds = np.empty(len(train), dtype=int)
    for number, (_, tested) in enumerate(fold.inner):
        folds[tested] = number
    options = {"algorithm": 2, "scale_X": False, "scale_Y": False}
    errors = FastCrossValidation(**options).cross_validate(
        train,
        fold.y,
        20,
        folds,
        lambda truth, said: ((said - truth) ** 2).sum(axis=(1, 2)),
        n_jobs=1,
        verbose=0,
    )
    components = 1 + int(sum(errors.values()).argmin())
    model = ImprovedKernelPls(**{**options, "algorithm": 1})
    model.fit(train, fold.y, components)
    return model.predict(test, n_components=components)[:, 0]


def minirocket(fold, classifier=MiniRocketClassifier):
    def as_collection(values):
        return np.atleast_3d(values).transpose(0, 2, 1)

    model = classifier(random_state=0).fit(as_collection(fold.train), fold.y)
    return model.predict(as_collection(fold.test))


def multirocket(fold):
    return minirocket(fold, MultiRocketClassifier)


def clarabel_robust(fold):
    """The second-order Sobolev problem as a quadratic programme, on fdagui's default grid."""
    t = (fold.x - fold.x[0]) / np.ptp(fold.x)
    low, high = np.minimum.outer(t, t), np.maximum.outer(t, t)
    values, vectors = np.linalg.eigh(low**2 * (3 * high - low) / 6)
    basis = np.column_stack([np.ones(len(t)), t, vectors * np.sqrt(np.maximum(values, 0))])
    basis *= trapezoid_weights(t)[:, None]
    settings = Recipe.parse("robust").steps[0].settings()

    def predictions(train, y, test, chosen):
        scales = RobustProblem(Curves(fold.x, train[:, None]), y, 2, True, Task())
        for setting in chosen:
            used = scales.penalties(setting.epsilon, setting.lambda0, setting.lambda1)
            stretch = np.repeat([used.lambda0, used.lambda1], [2, len(t)]) ** -0.5
            columns, new = ((part - train.mean(axis=0)) @ basis * stretch for part in (train, test))
            weights, intercept = _solve_tube(columns, y, used.epsilon)
            yield new @ weights + intercept

    errors = sum(
        np.abs(
            np.array(list(predictions(fold.train[a], fold.y[a], fold.train[b], settings)))
            - fold.y[b]
        ).sum(axis=1)
        for a, b in fold.inner
    )
    return next(predictions(fold.train, fold.y, fold.test, [settings[errors.argmin()]]))


def _solve_tube(columns, y, epsilon):
    """Minimise |w|² + the mean excess over ε. The variables are w, b and the excesses."""
    count, width = columns.shape
    quadratic = sparse.diags(np.repeat([2.0, 0.0], [width, 1 + count]), format="csc")
    linear = np.repeat([0, 1 / count], [width + 1, count])
    line, slack = np.column_stack([columns, np.ones(count)]), -sparse.eye(count)
    constraints = sparse.bmat([[line, slack], [-line, slack], [None, slack]], format="csc")
    bounds = np.concatenate([y + epsilon, epsilon - y, np.zeros(count)])
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    cones = [clarabel.NonnegativeConeT(3 * count)]
    solution = (
        clarabel.DefaultSolver(quadratic, linear, constraints, bounds, cones, settings).solve().x
    )
    return np.array(solution[:width]), solution[width]
