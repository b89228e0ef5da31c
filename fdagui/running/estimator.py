"""Recipes as scikit-learn estimators, for Pipeline, GridSearchCV and the like."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from fdagui.data import Array, Dataset, Goal, InputError
from fdagui.data.columns import as_column, texts
from fdagui.data.frames import x_value
from fdagui.predict import validate
from fdagui.recipes.text import AUTO

_ACCEPTED = {"allow_nd": True, "ensure_all_finite": "allow-nan"}


class _RecipeEstimator(BaseEstimator):  # type: ignore[misc]
    _goal: ClassVar[Goal]

    def __init__(self, recipe: str = AUTO, x: ArrayLike | None = None, seed: int = 0) -> None:
        self.recipe = recipe
        self.x = x
        self.seed = seed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """X is curves × points, with a last axis for channels where there are several.

        Curves of one group are never split while the recipe is tuned.
        """
        headings: Any = [x_value(name) for name in getattr(X, "columns", [None])]
        values, labels = validate_data(self, X, y, ensure_min_samples=2, **_ACCEPTED)
        self.x_ = headings if self.x is None and None not in headings else self.x
        columns = {"y": self._target(labels)} | ({} if groups is None else {"group": groups})
        self.model_ = validate.fit(
            Dataset.from_arrays(values, self.x_, columns),
            "y",
            self.recipe,
            task=self._goal,
            seed=self.seed,
            group=None if groups is None else "group",
        )
        return self

    def _target(self, labels: NDArray[Any]) -> ArrayLike:
        return labels

    def _outputs(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        values = validate_data(self, X, reset=False, **_ACCEPTED)
        prediction = self.model_.assess(Dataset.from_arrays(values, self.x_))
        # scikit-learn has no way to leave one answer out.
        for row in np.flatnonzero(~prediction.answered):
            raise InputError(f"Curve {row + 1}: {prediction.cautions[row][0]['text']}.")
        return prediction.outputs


class RecipeClassifier(ClassifierMixin, _RecipeEstimator):  # type: ignore[misc]
    """A recipe that predicts classes. Once fitted, `model_` is its fdagui Model.

    `x` is the curves' grid. Left out, it is a DataFrame's headings if they are numbers, or 1, 2, 3…
    """

    _goal = "classification"

    def predict_proba(self, X: ArrayLike) -> Array:
        """(curves, classes), in the order of `classes_`."""
        outputs = self._outputs(X)
        return outputs[:, [self.model_.target.classes.index(name) for name in self._names]]

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def _target(self, labels: NDArray[Any]) -> ArrayLike:
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        column = as_column(self.classes_)
        self._names = texts(column)
        if "" in self._names:
            raise InputError("Some labels in y are empty.")
        return np.asarray(column[codes])


class RecipeRegressor(RegressorMixin, _RecipeEstimator):  # type: ignore[misc]
    """A recipe that predicts numbers. See RecipeClassifier for `x` and `model_`."""

    _goal = "regression"

    def predict(self, X: ArrayLike) -> Array:
        return self._outputs(X)[:, 0]
