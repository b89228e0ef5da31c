"""The kinds of method. Each is a frozen pydantic model whose fields are its parameters."""

import inspect
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, ClassVar, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict

from fdagui.data import Array, Curves, Dataset, Goal, Target
from fdagui.plugin.fits import Data, Fit, PredictorFit, TransformerFit
from fdagui.plugin.parameters import Parameter, Value, describe
from fdagui.plugin.task import Task

Form: TypeAlias = Literal["irregular", "curves", "features"]
"""IrregularCurves, Curves, or a (curves, features) array."""


class Method(BaseModel):
    """The docstring's first line is the plain description that users see; the rest is help."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    id: ClassVar[str]
    """The name in recipes and files."""
    title: ClassVar[str] = ""
    """A few words for menus and sentences, such as 'Functional PCA'."""
    citation: ClassVar[str] = ""
    kind: ClassVar[str]
    saved_version: ClassVar[int] = 1
    """Raised, with an `upgrade`, when stored parameters no longer fit."""

    @classmethod
    def name(cls) -> str:
        return cls.title or cls.id

    @classmethod
    def help(cls) -> str:
        return inspect.cleandoc(cls.__doc__ or "")

    @classmethod
    def summary(cls) -> str:
        return cls.help().partition("\n")[0]

    @classmethod
    @cache
    def parameters(cls) -> dict[str, Parameter]:
        return {name: describe(name, field) for name, field in cls.model_fields.items()}


class Simulator(Method):
    """Makes up curves whose truth is known."""

    kind = "simulator"

    def simulate(self, seed: int) -> Dataset:
        raise NotImplementedError


class Step(Method):
    """One link in a recipe. `fit` sees training curves only, and must not change them."""

    takes: ClassVar[tuple[Form, ...]]
    """Irregular curves are put on a grid, and curves become L² features, where a step needs it."""
    depends_on_units: ClassVar[bool] = False
    """True if other units rightly give another answer, so that the conformance check allows it."""
    short_title: ClassVar[str] = ""
    """For a recipe in words, such as 'SNV', where the title is long or starts with a name."""
    phrases: ClassVar[tuple[tuple[tuple[str, Value], str], ...]] = ()
    """Words that stand for the step under a setting: ((("derivative", 1), "1st derivative"),)."""

    def fit(self, data: Any, target: Target, task: Task, /) -> Fit:
        raise NotImplementedError

    def memory(self, curves: int, width: int) -> int:
        """Peak bytes beyond a copy of the input, so that an impossible job is refused at once."""
        return 0


class Transformer(Step):
    """A step before the predictor."""

    takes: ClassVar[tuple[Form, ...]] = ("curves",)
    uses_target: ClassVar[bool] = True
    """False promises that `fit` ignores the target, which allows closed-form validation."""
    per_curve: ClassVar[bool] = False
    """True promises that `fit` looks at no values at all, so it runs once for all folds."""
    nested: ClassVar[str] = ""
    """A parameter k for which the features are the first k of any larger k's."""

    def gives(self, form: Form) -> Form:
        """The form of the output, for input of this form."""
        return "features"

    def reads(self) -> tuple[float, float]:
        """The range of x that matters. A model whose first preprocessor says so needs no more."""
        return -float("inf"), float("inf")

    def fit(self, data: Any, target: Target, task: Task, /) -> TransformerFit:
        raise NotImplementedError

    @classmethod
    def path(
        cls, settings: Sequence[Self], train: Any, target: Target, test: Any, task: Task, /
    ) -> Iterator[tuple[Data, Data]]:
        """`train` and `test` transformed under each setting, in order, as separate fits would.

        Override it where one computation serves many settings.
        """
        if not cls.nested:
            for setting in settings:
                fit = setting.fit(train, target, task)
                yield fit.transform(train), fit.transform(test)
            return
        largest = max(getattr(setting, cls.nested) for setting in settings)
        shared: dict[tuple[Any, ...], tuple[Any, Any]] = {}
        for setting in settings:
            others = tuple(value for name, value in setting if name != cls.nested)
            if others not in shared:
                fit = setting.model_copy(update={cls.nested: largest}).fit(train, target, task)
                shared[others] = fit.transform(train), fit.transform(test)
            size = getattr(setting, cls.nested)
            yield shared[others][0][:, :size], shared[others][1][:, :size]


class Preprocessor(Transformer):
    """Curves to curves, each on its own: write `apply`."""

    kind = "preprocessor"
    uses_target = False
    per_curve = True

    def gives(self, form: Form) -> Form:
        return form

    def apply(self, curves: Any, /) -> Data:
        raise NotImplementedError

    def fit(self, data: Any, target: Target, task: Task, /) -> TransformerFit:
        return Applied(self)


class Applied(TransformerFit):
    """The fit of a step that learns nothing."""

    method: Preprocessor

    def transform(self, curves: Curves, /) -> Data:
        return self.method.apply(curves)


class LearnedPreprocessor(Transformer):
    """Curves to curves, by something learned from the training curves: write `fit`."""

    kind = "preprocessor"

    def gives(self, form: Form) -> Form:
        return "curves"


class Representation(Transformer):
    """Curves to features, or to smooth curves if `gives` says so."""

    kind = "representation"


class Selector(Transformer):
    """Chooses a few points of the curve: `fit` returns a Selection."""

    kind = "selector"


class Predictor(Step):
    """The last step. Derive from Classifier, Regressor, or both in that order."""

    takes: ClassVar[tuple[Form, ...]] = ("features",)
    goals: ClassVar[tuple[Goal, ...]] = ()
    calibrated: ClassVar[bool] = False
    """True if scores are log-probabilities. If not, they are scaled to fit held-out curves."""
    loss: ClassVar[Literal["squared", "absolute"]] = "squared"
    """What tuning minimises for a numeric target."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "goals" not in vars(cls):
            goals = (goal for base in cls.__bases__ for goal in getattr(base, "goals", ()))
            cls.goals = tuple(dict.fromkeys(goals))

    def fit(self, data: Any, target: Target, task: Task, /) -> PredictorFit:
        raise NotImplementedError

    @classmethod
    def path(
        cls, settings: Sequence[Self], train: Any, target: Target, test: Any, task: Task, /
    ) -> Iterator[Array]:
        """What each setting predicts for `test`, in order, as separate fits would.

        Override it where one computation serves many settings.
        """
        for setting in settings:
            yield setting.fit(train, target, task).predict(test)

    @classmethod
    def leave_out(
        cls, settings: Sequence[Self], train: Any, target: Target, task: Task, /
    ) -> Iterator[Array]:
        """What each setting predicts for each of `task.groups` when fitted on the others.

        Write it only if there is a closed form. It then replaces inner cross-validation, unless
        an earlier step has seen the target.
        """
        raise NotImplementedError


class Classifier(Predictor):
    kind = "classifier"
    goals: ClassVar[tuple[Goal, ...]] = ("classification",)


class Regressor(Predictor):
    kind = "regressor"
    goals: ClassVar[tuple[Goal, ...]] = ("regression",)
