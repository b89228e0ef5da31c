"""The kind of method that opens files."""

from pathlib import Path
from typing import ClassVar

from fdagui.data import Dataset
from fdagui.plugin.methods import Method
from fdagui.plugin.task import Task


class Reader(Method):
    """Opens one file format. Its parameters override what it would detect."""

    kind = "reader"
    extensions: ClassVar[tuple[str, ...]] = ()
    """In lower case, with the dot."""

    @classmethod
    def claims(cls, path: Path, head: bytes) -> bool:
        """Whether this is a file to read, given its first bytes."""
        return path.suffix.lower() in cls.extensions

    def read(self, path: Path, task: Task, /) -> Dataset:
        """The file's curves, with a note for each repair. Raises InputError, naming the cause."""
        raise NotImplementedError
