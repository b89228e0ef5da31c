"""The kind of method that opens files."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar, Literal, Self, TypeAlias

import numpy as np

from fdagui.data import AnyCurves, Dataset, InputError
from fdagui.plugin.methods import Method
from fdagui.plugin.parameters import Value
from fdagui.plugin.task import Task

Role: TypeAlias = Literal["x", "values", "id", "annotation", "unused"]

_MOST_SHOWN = 24


@dataclass(frozen=True)
class Reading:
    """One way to read a file."""

    description: str
    options: dict[str, Value]
    """The keywords with which `fdagui.read` reads the file in this way."""
    curves: AnyCurves = field(repr=False)
    """A few of its curves, for a picture."""

    @classmethod
    def of(cls, data: Dataset, description: str, options: dict[str, Value]) -> Self:
        shown = np.arange(0, len(data), len(data) // _MOST_SHOWN + 1)
        return cls(description, options, data.curves[shown])


class Ambiguous(InputError):
    """The file can be read in several ways, and one of the reader's parameters would settle it."""

    def __init__(self, cause: str, parameter: str, choices: Iterable[str]) -> None:
        self.cause, self.parameter, self.choices = cause, parameter, list(choices)
        named = " or ".join(f"'{choice}'" for choice in self.choices)
        super().__init__(f"{cause} Set the option --{parameter.replace('_', '-')} to {named}.")


class Unsure(Ambiguous):
    """The user must choose one of the file's readings."""

    def __init__(self, cause: str, readings: list[Reading]) -> None:
        super().__init__(cause, "reading", ())
        self.readings = readings
        lines = (f"  {at}. {reading.description}" for at, reading in enumerate(readings, 1))
        self.args = ("\n".join([f"{cause} Choose with the option --reading N:", *lines]),)


@dataclass
class Preview:
    """What the import dialog shows of one file."""

    guesses: dict[str, Value] = field(default_factory=dict)
    """What was detected, by parameter."""
    choices: dict[str, list[str]] = field(default_factory=dict)
    """The values that a text parameter can have in this file, such as its sheets.

    An empty list hides a parameter that has no bearing on the file.
    """
    cells: list[list[tuple[str, Role]]] = field(default_factory=list)
    """Part of a table, with what each cell was taken for."""
    row_names: list[str] = field(default_factory=list)
    column_names: list[str] = field(default_factory=list)
    shape: str = ""
    """Equal for files that are laid out alike, so that one choice of reading serves them all."""
    holds_labels: bool = False
    """True for a table that has no curves, and so may be a sheet of labels."""


class Reader(Method):
    """Opens one file format. It needs `extensions` and `read`; parameters override its guesses."""

    kind = "reader"
    extensions: ClassVar[tuple[str, ...]] = ()
    """In lower case, with the dot."""
    general: ClassVar[bool] = False
    """A general reader gets only the files that no other reader claims."""

    @classmethod
    def claims(cls, path: Path, head: bytes) -> bool:
        """Whether this is a file to read, given its first bytes."""
        return str(path).lower().endswith(cls.extensions)

    def read(self, path: Path, task: Task, /) -> Dataset:
        """The file's curves, with a note for each repair. Raises InputError, naming the cause.

        A single curve whose id is '1' takes the name of the file.
        """
        raise NotImplementedError

    def readings(self, path: Path, task: Task, /) -> list[Reading]:
        """The plausible readings, best first: one for each choice, where `read` has to ask."""
        try:
            data = self.read(path, task)
        except Ambiguous as question:
            return self.readings_for(question, path, task)
        return [Reading.of(data, f"{data.summary}.", {})]

    def readings_for(self, question: Ambiguous, path: Path, task: Task, /) -> list[Reading]:
        """The best reading for each answer to a question."""
        stated, name, found = self.model_dump(exclude_unset=True), question.parameter, []
        for choice in question.choices[:_MOST_SHOWN] if stated.get(name) is None else []:
            with suppress(InputError):
                best = type(self)(**stated | {name: choice}).readings(path, task)[0]
                words = f"{name.replace('_', ' ').capitalize()} '{choice}': {best.description}"
                found.append(
                    replace(best, description=words, options={name: choice} | best.options)
                )
        if not found:
            raise question
        return found

    def preview(self, path: Path, task: Task, /) -> Preview:
        """What `read` makes of the file, as far as it gets."""
        return Preview()

    def label_tables(self, path: Path, task: Task, /) -> list[dict[str, list[str]]]:
        """The file as plain tables of text by column name, one for each sheet."""
        raise InputError("Labels must be in a table, such as a CSV or Excel file.")
