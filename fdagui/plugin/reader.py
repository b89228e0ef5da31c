"""The kind of method that opens files."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal, TypeAlias

from fdagui.data import Dataset, InputError
from fdagui.plugin.methods import Method
from fdagui.plugin.parameters import Value
from fdagui.plugin.task import Task

Role: TypeAlias = Literal["x", "values", "id", "annotation", "unused"]


class Ambiguous(InputError):
    """The file can be read in several ways, and one of the reader's parameters would settle it."""

    def __init__(self, cause: str, parameter: str, choices: Iterable[str]) -> None:
        self.parameter = parameter
        named = " or ".join(f"'{choice}'" for choice in choices)
        super().__init__(f"{cause} Set the option --{parameter.replace('_', '-')} to {named}.")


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
        return path.name.lower().endswith(cls.extensions)

    def read(self, path: Path, task: Task, /) -> Dataset:
        """The file's curves, with a note for each repair. Raises InputError, naming the cause.

        A single curve whose id is '1' takes the name of the file.
        """
        raise NotImplementedError

    def preview(self, path: Path, task: Task, /) -> Preview:
        """What `read` makes of the file, as far as it gets."""
        return Preview()

    def label_tables(self, path: Path, task: Task, /) -> list[dict[str, list[str]]]:
        """The file as plain tables of text by column name, one for each sheet."""
        raise InputError("Labels must be in a table, such as a CSV or Excel file.")
