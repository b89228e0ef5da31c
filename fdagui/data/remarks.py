"""What is said beside an answer. People read the sentence; programs read the code."""

from collections.abc import Iterable
from typing import Self, TypedDict

from fdagui.data.record import Record


class Note(str):
    """A routine remark, such as a repair or an edit. It is its sentence, and has a `code`."""

    code: str

    def __new__(cls, code: str, text: str) -> Self:
        note = super().__new__(cls, text)
        note.code = code
        return note

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return self.code, str(self)


class Caution(TypedDict):
    """What must be read with a verdict."""

    code: str
    text: str


class Question(Record):
    """What only the user knows. `Dataset.answering({key: True})` gives the answer `yes`."""

    key: str
    text: str
    yes: str
    no: str
    test: str = ""
    """Set where yes means that the rows which meet this condition are the test set."""


def coded(notes: Iterable[str], code: str) -> tuple[Note, ...]:
    """The notes, with `code` for those that are plain text."""
    return tuple(note if isinstance(note, Note) else Note(code, note) for note in notes)
