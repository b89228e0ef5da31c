"""What a report is made of, whatever its format."""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias

from fdagui.plugin import Plot, Table

Style: TypeAlias = Literal[
    "title", "subtitle", "headline", "answer", "chapter", "section", "label",
    "body", "bullet", "reference", "code",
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


def printable(text: str) -> str:
    """Control characters, which XML cannot hold, become the replacement character."""
    return _UNPRINTABLE.sub("\ufffd", text)
