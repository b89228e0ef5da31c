"""Each method here has one fault, which the check must name."""

from contextlib import suppress
from typing import Literal

import numpy as np
import pytest

from fdagui.conformance import check_method
from fdagui.plugin import (
    Array,
    Classifier,
    Dataset,
    InputError,
    Line,
    Plot,
    PredictorFit,
    Preprocessor,
    Reader,
    Regressor,
    Representation,
    Selection,
    Selector,
    Simulator,
    TransformerFit,
    assert_conforms,
    option,
    tuned,
)

FAULTS = {}


def failing(check):
    """Marks a class with the check that must fail, and gives it an id and a description."""

    def mark(method):
        method.id, method.__doc__ = method.__name__.lower(), "Has one fault."
        FAULTS[method] = check
        return method

    return mark


class Double(Preprocessor):
    """Doubles the values."""

    id = "double"

    def apply(self, curves):
        return curves.with_values(2 * curves.values)


class CentredFit(TransformerFit):
    centre: Array

    def transform(self, curves):
        return curves.flat - self.centre


class Centred(Representation):
    """Takes the mean curve away."""

    id = "centred"
    uses_target = False

    def fit(self, curves, target, task):
        return CentredFit(curves.flat.mean(axis=0))


class NearestFit(PredictorFit):
    features: Array
    answers: Array

    def predict(self, features):
        distances = ((features[:, None] - self.features) ** 2).sum(axis=2)
        return self.answers[distances.argmin(axis=1)]


class Nearest(Classifier, Regressor):
    """Answers as the nearest training curve does."""

    id = "nearest"

    def fit(self, features, target, task):
        return NearestFit(features, target.matrix if target.classes else target.values)

    @classmethod
    def leave_out(cls, settings, train, target, task):
        distances = ((train[:, None] - train) ** 2).sum(axis=2)
        distances[cls.hidden(task.groups)] = np.inf
        for setting in settings:
            yield setting.fit(train, target, task).answers[distances.argmin(axis=1)]

    @staticmethod
    def hidden(groups):
        return groups[:, None] == groups


@failing("complete")
class NoDefault(Double):
    factor: float


@failing("described")
class NoHelp(Double):
    factor: float = 2.0


@failing("valid parameters")
class CandidateOutOfRange(Double):
    size: int = tuned([0, 1, 2], ge=1, help="Size")


@failing("fits")
class WrongForm(Double):
    def apply(self, curves):
        return curves.flat


@failing("fits")
class UntrueTakes(Double):
    takes = ("curves", "irregular")


@failing("fits")
class OneChoiceFails(Double):
    mode: Literal["good", "bad"] = option("good", help="Mode")

    def apply(self, curves):
        return curves.with_values(curves.values * (np.nan if self.mode == "bad" else 1))


@failing("repeatable")
class Unseeded(Centred):
    def fit(self, curves, target, task):
        return CentredFit(curves.flat.mean() * np.random.default_rng().uniform(size=1))


@failing("repeatable")
class InPlace(Double):
    def apply(self, curves):
        curves.values[:] *= 2
        return curves


@failing("alone or in a batch")
class BatchMean(Double):
    def apply(self, curves):
        return curves.with_values(curves.values - curves.values.mean(axis=0))


class FunctionFit(TransformerFit):
    function: object

    def transform(self, curves):
        return self.function(curves.flat)


@failing("saved and loaded")
class KeepsAFunction(Centred):
    def fit(self, curves, target, task):
        return FunctionFit(np.negative)


class MisdrawnFit(CentredFit):
    def views(self, curves, target):
        return [Plot("Mean", "x", "y", (Line(curves.x[1:], self.centre),))]


@failing("views")
class Misdrawn(Centred):
    def fit(self, curves, target, task):
        return MisdrawnFit(curves.flat.mean(axis=0))


@failing("ignores the target")
class Peeks(Centred):
    def fit(self, curves, target, task):
        return CentredFit(curves.flat[target.values == 0].mean(axis=0))


@failing("learns nothing")
class UntruePerCurve(Centred):
    per_curve = True


class LastFit(TransformerFit):
    size: int

    def transform(self, curves):
        return curves.flat[:, -self.size :]


@failing("tuning")
class UntrueNested(Representation):
    nested = "size"
    size: int = tuned([1, 2, 3], help="Size")

    def fit(self, curves, target, task):
        return LastFit(self.size)


@failing("leaving out")
class IgnoresGroups(Nearest):
    @staticmethod
    def hidden(groups):
        return np.zeros((len(groups), len(groups)), dtype=bool)


@failing("cancellation")
class Deaf(Centred):
    def fit(self, curves, target, task):
        with suppress(Exception):
            task.check()
        return super().fit(curves, target, task)


@failing("learns")
class Reversed(Classifier):
    def fit(self, features, target, task):
        return NearestFit(features, -target.matrix)


@failing("any units")
class FixedThreshold(Double):
    def apply(self, curves):
        return curves.with_values(np.maximum(curves.values, 0.35))


@failing("awkward data")
class DividesByZero(Double):
    def apply(self, curves):
        return curves.with_values(curves.values / curves.values.max(axis=2, keepdims=True))


@failing("awkward data")
class OneChannel(Double):
    def apply(self, curves):
        return curves.with_values(curves.values[:, :1])


@failing("awkward data")
class PicksTheFlattest(Selector):
    points: int = option(1, help="How many")

    def fit(self, curves, target, task):
        spread = np.ptp(curves.flat, axis=0)
        return Selection(spread.argsort()[:1], curves.x, spread)


@failing("damaged files")
class Trusting(Reader):
    extensions = (".abc",)

    def read(self, path, task):
        return Dataset.from_arrays([[float(path.read_bytes())]])


@failing("extensions")
class NoDot(Reader):
    extensions = ("abc",)

    def read(self, path, task):
        raise InputError("Not an abc file.")


@failing("simulates")
class IgnoresTheSeed(Simulator):
    def simulate(self, seed):
        return Dataset.from_arrays(np.eye(3), columns={"y": [1, 2, 3]})


@pytest.mark.parametrize("method", [Double, Centred, Nearest, Double()])
def test_sound_methods_pass(method):
    assert check_method(method) == []


@pytest.mark.parametrize("method", FAULTS)
def test_a_fault_is_named_with_its_fix(method):
    (failure,) = check_method(method)
    assert failure.check == FAULTS[method]
    assert failure.problem
    assert failure.fix


def test_a_step_may_declare_that_units_matter():
    class Floor(FixedThreshold):
        """Raises low values to a fixed level."""

        depends_on_units = True

    assert "any units" not in [failure.check for failure in check_method(Floor)]


def test_the_pytest_helper_points_at_the_line_and_the_data():
    with pytest.raises(AssertionError, match=r"(?s)zeros.*test_conformance.py:\d+.*Fix: Guard"):
        assert_conforms(Double, DividesByZero)
