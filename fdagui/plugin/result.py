"""What every analysis returns. It is plain data, so it shows with no plugin and no refit."""

import math
from collections.abc import Sequence
from dataclasses import field, replace
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np

from fdagui.data import Caution, Dataset, Question, Record
from fdagui.data.columns import Column
from fdagui.data.remarks import coded
from fdagui.plugin.later import Later, MaybeLater, now
from fdagui.plugin.model import Card, Model
from fdagui.plugin.styling import styled
from fdagui.plugin.task import Monitor
from fdagui.plugin.views import SUMMARY, Section, View

Evidence: TypeAlias = Literal["clear", "unclear", "doubtful"]

_WITHHELD = "The validation gave a caution about particular training curves: see its report."


class Request(Record):
    """The call `analyse(analysis, data, seed=seed, **settings)` that gives a Result again."""

    analysis: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    seed: int = 0


class Result(Record, version=2):
    """`rows` in its views are rows of `data`. Attributes of `details` read as its own."""

    data: Dataset
    headline: str
    """The answer in a few words."""
    verdict: str
    """The answer in a sentence or two."""
    views: MaybeLater[Sequence[View]] = ()
    """What stands beside the verdict: the first tab, and a report's first page."""
    further: MaybeLater[Sequence[Section]] = ()
    """The other tabs and chapters."""
    summary: dict[str, Any] = field(default_factory=dict)
    """What --json prints. Arrays become lists."""
    cautions: Sequence[Caution] = ()
    notes: tuple[str, ...] = ()
    """Each is a Note. Those on the data and those of the Context are added for you."""
    evidence: Evidence | None = None
    question: Question | None = None
    """What only the user can say about the design, if the answer would change the result."""
    samples: int | None = None
    """How many independent samples the answer rests on."""
    design_text: str = ""
    """Such as '20 patients × 5 spectra, on 4 days'."""
    methods_text: str = ""
    """A paragraph for a paper, citing `references` by number."""
    references: tuple[str, ...] = ()
    title: str = ""
    """For a report. By default, the analysis's title and the name of the data."""
    name: str = ""
    """For a list of runs. By default, the analysis's title."""
    brief: str = ""
    """A shorter headline for such a list."""
    description: str = ""
    """What was fitted or applied, with its settings."""
    columns: dict[str, Column] = field(default_factory=dict)
    """New annotations that the user can add to `data`, with a value for each of its rows."""
    models: dict[str, MaybeLater[Model]] = field(default_factory=dict)
    """By a name for the user. The first is `model`."""
    children: tuple["Result", ...] = ()
    """Results that led to this one, listed beneath it."""
    parts: tuple["Result", ...] = ()
    """Where several things were asked at once: their results, each a chapter of a report."""
    printed: MaybeLater[Sequence[View]] | None = None
    """What the command prints after the verdict, if not `views`."""
    details: Any = None
    """A Record of whatever else Python callers need."""
    request: Request = Request()
    """Filled in for you, unless the analysis has settled its own settings further."""

    child_remarks: tuple[str, ...] = ()
    """A word, or '', to mark each of `children` in a list of runs."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "summary", plain(self.summary))
        object.__setattr__(self, "cautions", list(self.cautions))
        object.__setattr__(self, "notes", tuple(dict.fromkeys(coded(self.notes, "analysis"))))

    def __repr__(self) -> str:
        return f"<Result of {self.name}: {self.headline}>"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or self.details is None:
            raise AttributeError(f"This result has no '{name}'.")
        return getattr(self.details, name)

    @property
    def stands_in(self) -> bool:
        """Whether it only repeats one of its `parts`, such as the best of several recipes."""
        return bool(self.parts) and self.details is not None

    @property
    def is_complete(self) -> bool:
        """Whether `sections` and `model` can be read with no work."""
        return all(each.ready for each in self._deferred)

    def complete(self, monitor: Monitor | None = None) -> "Result":
        """Do the work that was left for later, where it can be watched and cancelled."""
        monitor = monitor or Monitor()
        for each in self._deferred:
            monitor.advance(message="Preparing the results")
            if not each.ready:
                monitor.run(partial(each.get, monitor), patience=0)
        return self

    @property
    def sections(self) -> tuple[Section, ...]:
        """Every view, in reading order, with the data's direction of x and class colours."""
        listed = Section("Summary", tuple(now(self.views)), SUMMARY), *now(self.further)
        return tuple(
            replace(each, views=tuple(styled(view, self.data) for view in each.views))
            for each in listed
        )

    @property
    def model(self) -> Any:
        """The first of `models`, or None."""
        return next(map(now, self.models.values()), None)

    def with_cards(self) -> "Result":
        """With the verdict on each model's card, where it travels with the model."""

        def later(model: MaybeLater[Model]) -> MaybeLater[Model]:
            if isinstance(model, Later):
                return Later(lambda monitor: self._with_card(model.get(monitor)))
            return self._with_card(model)

        return replace(self, models={name: later(each) for name, each in self.models.items()})

    def _with_card(self, model: Model) -> Model:
        # A model is handed to others, so a caution that names curves loses its text.
        names = [id for id in self.data.ids if not id.isdigit() and len(id) > 2]
        cautions = tuple(
            Caution(code=each["code"], text=_WITHHELD)
            if any(n in each["text"] for n in names)
            else each
            for each in self.cautions
        )
        card = replace(
            model.card or Card("", curves=len(self.data) - len(self.data.excluded)),
            verdict=self.verdict,
            evidence=self.evidence,
            score=self.headline,
            cautions=cautions,
        )
        return replace(model, card=card, reading=model.reading or self.data.reading)

    @property
    def _deferred(self) -> list[Later[Any]]:
        values = *self.models.values(), self.views, self.further, self.printed
        return [value for value in values if isinstance(value, Later)]


def plain(value: Any) -> Any:
    """As JSON holds it: with lists for arrays, and None for a number that is not finite."""
    if isinstance(value, np.ndarray) and value.dtype.kind != "f":
        return value.tolist()
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
