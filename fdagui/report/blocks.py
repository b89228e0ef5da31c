"""What a report is made of, whatever its format."""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias

from fdagui.plugin import Plot, Table

Style: TypeAlias = Literal[
    "title", "subtitle", "headline", "answer", "chapter", "section", "label",
    "body", "detail", "bullet", "reference", "code",
]  # fmt: skip

_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Paragraph:
    """Plain text. Page one ends at the first chapter."""

    style: Style
    text: str


@dataclass(frozen=True)
class Exhibit:
    label: str
    """Such as 'Figure 3', the same in every format."""
    view: Plot | Table


Block: TypeAlias = Paragraph | Exhibit


@dataclass(frozen=True)
class Caption:
    label: str
    title: str
    text: str

    @classmethod
    def of(cls, label: str, title: str, *sentences: str) -> "Caption":
        return cls(label, printable(title), printable(" ".join(filter(None, sentences))))


def printable(text: str) -> str:
    """Control characters, which XML cannot hold, become the replacement character."""
    return _UNPRINTABLE.sub("\ufffd", text)
