"""What a report is made of, whatever its format."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from fdagui.plugin import Plot, Table
from fdagui.plugin.views import printable

Style: TypeAlias = Literal[
    "title", "subtitle", "headline", "answer", "chapter", "section", "label",
    "body", "detail", "bullet", "reference", "code",
]  # fmt: skip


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
