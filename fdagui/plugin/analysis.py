"""The kind of method that answers a question, and what the engine offers it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from fdagui.data import Array, Curves, Dataset, Indices, Note, Question, Record, Target
from fdagui.plugin.methods import Method
from fdagui.plugin.result import Result
from fdagui.plugin.task import Monitor


class Prepared(Record):
    """Curves after some steps, on one grid and with no gaps."""

    rows: Indices
    """The row of the Dataset for each curve."""
    curves: Curves
    """As they were before any step turned them into features."""
    features: Array
    """The last step's output, or else rows whose dot products are the curves' inner products, with
    the channels on a common scale."""
    description: str
    """The steps as recipe text, with their settings and any that the engine added; or ''."""
    prose: str
    """The same for a methods paragraph."""
    references: tuple[str, ...]
    feature_names: tuple[str, ...] = ()
    """Empty unless a step has turned the curves into features."""


class Doubt(Record):
    """Something about the design that only the user knows."""

    reason: str
    question: Question
    asking: str
    """The question as a caution, with how to answer it."""
    confirmed: bool


class Experiment(Record):
    """The design as measured. Each grouping numbers the curves' groups from 0."""

    samples: Indices
    """Shared by curves that are not independent. A sample may hold several values of the target."""
    marked_samples: Indices
    """The same, without what was only inferred from the curves."""
    batches: tuple[Indices, str] | None
    """Groups of whole samples that go with the target, and what makes one. Compare inside them."""
    members: str
    """What makes a sample, such as "curves with the same 'patient'"; or ''."""
    inferred: Doubt | None
    """Why `samples` and `marked_samples` differ."""
    confounders: tuple[Doubt, ...]
    """What cannot be told from the target."""
    drift: tuple[Indices, Doubt] | None = None
    """Each curve's place in an order along which both the curves and a numeric target drift."""
    exclusions: Doubt | None = None
    """Set if curves are excluded, and the user has not vouched for the reason."""


@dataclass
class Context(ABC):
    """One run of an analysis. Only the engine splits or shuffles data, so ask it to.

    Where `rows` is left out, it is every row that is not excluded. Arrays run beside `rows`.
    """

    data: Dataset
    seed: int = 0
    monitor: Monitor = field(default_factory=Monitor)
    notes: list[str] = field(default_factory=list)

    @property
    def rows(self) -> Indices:
        """The rows of the data that are not excluded."""
        return np.setdiff1d(np.arange(len(self.data)), self.data.excluded)

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def check(self) -> None:
        """Call between steps of long work: raises Cancelled if the user has asked to stop."""
        self.monitor.check()

    def note(self, code: str, text: str) -> None:
        self.notes.append(Note(code, text))

    @abstractmethod
    def show(self, so_far: Callable[[], Result]) -> None:
        """Let the user read a result while the work goes on. It is made only if someone looks."""

    @abstractmethod
    def target(self, column: str) -> tuple[Indices, Target]:
        """The rows that are not excluded and have a value in a column, and those values."""

    @abstractmethod
    def prepare(
        self, steps: str = "", rows: Indices | None = None, target: Target | None = None
    ) -> Prepared:
        """Fit and apply recipe text with no predictor. Nothing is tuned: defaults stand in."""

    @abstractmethod
    def design(
        self, rows: Indices | None = None, target: Target | None = None, group: str | None = None
    ) -> Experiment:
        """`group` is the user's column for a sample, or 'none'. Left out, it is measured."""

    def samples(
        self, rows: Indices | None = None, target: Target | None = None, group: str | None = None
    ) -> Indices:
        """From the design: a number, from 0, shared by curves that are not independent."""
        return self.design(rows, target, group).samples

    @abstractmethod
    def splits(
        self, samples: Indices, target: Target | None = None, folds: int = 5
    ) -> list[tuple[Indices, Indices]]:
        """Positions to train and to test on, with samples whole and classes in proportion."""

    @abstractmethod
    def shuffles(self, samples: Indices, target: Target, count: int) -> Iterator[Target]:
        """The target with its link to the curves broken, and what samples share kept."""

    @abstractmethod
    def fit(self, target: str, recipe: str, rows: Indices | None = None) -> Any:
        """A Model of a column, tuned and fitted on these rows."""

    @abstractmethod
    def analyse(self, id: str, data: Dataset | None = None, **fields: Any) -> Result:
        """Another analysis, such as 'run' to validate a recipe."""


class Analysis(Method):
    """A question about curves. Its fields give its form, its command and its Python call."""

    kind = "analysis"
    action: ClassVar[str] = "Run"
    """The words on its button."""
    makes_model: ClassVar[bool] = False
    """Whether its command has --save-model."""
    example: ClassVar[dict[str, Any]] = {}
    """Fields for the conformance check, whose data have the columns 'class' and 'amount'."""

    @classmethod
    def suitability(cls, data: Dataset, target: Target | None) -> float:
        """From 0 to 1: how well the question suits these data. The window suggests the best."""
        return 0.3

    def run(self, data: Dataset, context: Context, /) -> Result:
        """Raises InputError for data or settings that it cannot use."""
        raise NotImplementedError
