"""Any scikit-learn estimator as a predictor: derive from a class here and write `estimator`."""

from functools import cached_property
from typing import Any

import numpy as np

from fdagui.data import Array, InputError, Target
from fdagui.plugin.fits import PredictorFit
from fdagui.plugin.methods import Classifier, Predictor, Regressor
from fdagui.plugin.task import Task

_CHECKED_CURVES = 20
_LEAST_PROBABILITY = 1e-4
"""Keeps the logarithm of a probability of zero finite."""


class SklearnPredictor(Predictor):
    """The estimator gets centred features of mean variance 1, and numbers that are standardised.

    All the features are divided by one number, which frees them of units and keeps distances in
    proportion. Each `random_state` that is None gets the run's seed.
    """

    def estimator(self) -> Any:
        """A new, unfitted estimator. Import scikit-learn in here, so that fdagui starts quickly."""
        raise NotImplementedError

    def fit(self, features: Array, target: Target, task: Task, /) -> "Refitted":
        task.check()
        trained = _Trained(self, features, target, task.seed)
        fit = Refitted(self, features, target, task.seed, trained.predict(_checked(features)))
        vars(fit)["_trained"] = trained
        return fit

    def memory(self, curves: int, width: int) -> int:
        return 16 * curves * width


class SklearnClassifier(SklearnPredictor, Classifier):
    pass


class SklearnRegressor(SklearnPredictor, Regressor):
    pass


class Refitted(PredictorFit):
    """An estimator can be stored only as a pickle, which runs code. So this keeps its input."""

    method: SklearnPredictor
    features: Array
    target: Target
    seed: int
    check: Array
    """What the first fit predicted, which a refit must repeat."""

    @property
    def keeps_curves(self) -> bool:
        return True

    def predict(self, features: Array, /) -> Array:
        return self._trained.predict(features)

    @cached_property
    def _trained(self) -> "_Trained":
        trained = _Trained(self.method, self.features, self.target, self.seed)
        again = trained.predict(_checked(self.features))
        if again.shape != self.check.shape or not np.allclose(
            again, self.check, rtol=1e-9, atol=1e-4 * np.ptp(self.check)
        ):
            raise InputError(
                f"{self.method.id} no longer gives the predictions that were saved with it: its "
                "plugin or scikit-learn has changed. Fit the model again."
            )
        return trained


def _checked(features: Array) -> Array:
    """Points between training curves: on the curves themselves, many estimators all agree."""
    rows = np.linspace(0, len(features) - 1, _CHECKED_CURVES, dtype=int)
    between: Array = 0.55 * features[rows] + 0.45 * features[np.roll(rows, 7)]
    return between


class _Trained:
    def __init__(
        self, method: SklearnPredictor, features: Array, target: Target, seed: int
    ) -> None:
        self._id, self._classes = method.id, len(target.classes)
        self._centre = features.mean(axis=0)
        self._scale = float(np.sqrt(features.var(axis=0).mean())) or 1.0
        self._mean, self._spread = target.values.mean(), target.values.std() or 1.0
        self._estimator = method.estimator()
        unseeded = [
            name
            for name, value in self._estimator.get_params().items()
            if name.rpartition("__")[2] == "random_state" and value is None
        ]
        self._estimator.set_params(**dict.fromkeys(unseeded, seed % 2**32))
        y = target.values if self._classes else (target.values - self._mean) / self._spread
        self._call("fit", features, y)

    def predict(self, features: Array) -> Array:
        if self._classes:
            answers = self._scores(features)
        else:
            answers = self._mean + self._spread * self._call("predict", features).ravel()
        if not np.isfinite(answers).all():
            raise InputError(f"{self._id} gives no finite answer for these curves.")
        return np.asarray(answers, dtype=np.float64)

    def _scores(self, features: Array) -> Any:
        if hasattr(self._estimator, "decision_function"):
            scores = self._call("decision_function", features)
            return np.outer(scores, [-0.5, 0.5]) if scores.ndim == 1 else scores
        if hasattr(self._estimator, "predict_proba"):
            return np.log(self._call("predict_proba", features) + _LEAST_PROBABILITY)
        return np.eye(self._classes)[self._call("predict", features)]

    def _call(self, name: str, features: Array, *more: Array) -> Any:
        try:
            with np.errstate(all="ignore"):
                return getattr(self._estimator, name)(
                    (features - self._centre) / self._scale, *more
                )
        except ValueError as error:
            # This is how scikit-learn refuses data, such as fewer curves than neighbours.
            raise InputError(f"{self._id} cannot use these curves: {error}") from error
