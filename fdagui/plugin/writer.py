"""The kind of method that writes a file format, and the report document that it is given."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, TypeAlias

from fdagui.plugin.methods import Method
from fdagui.plugin.task import Monitor
from fdagui.plugin.views import Plot, Table, printable

TEXT_INCHES = 6.5
MOST_PRINTED_ROWS = 40

Style: TypeAlias = Literal[
    "title", "subtitle", "headline", "answer", "caution", "chapter", "section", "label",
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


@dataclass(frozen=True)
class Panel:
    """A plot, drawn."""

    caption: Caption
    inches: float
    svg: str
    png: bytes


@dataclass(frozen=True)
class Figures:
    """One figure, or two side by side."""

    panels: tuple[Panel, ...]


@dataclass(frozen=True)
class TextTable:
    """A table as text that fits a page."""

    caption: Caption
    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    tints: list[list[str]]
    """Each cell's background as RRGGBB, or ''."""
    dense: bool
    """So many columns that they need small type."""


Part: TypeAlias = Paragraph | Figures | TextTable


@dataclass(frozen=True)
class Document(ABC):
    """A report's contents, in reading order."""

    blocks: Sequence[Block]
    monitor: Monitor

    @abstractmethod
    def laid_out(self, most_rows: int = MOST_PRINTED_ROWS, png: bool = False) -> list[Part]:
        """The blocks fitted to a page: figures drawn as SVG, and tables as text.

        With `png`, figures get a PNG, and an SVG that needs no font unless they are heavy.
        """


class Writer(Method):
    """One file format. Write `report`, `table` or both; the file is then written for you."""

    kind = "writer"
    extension: ClassVar[str]
    """In lower case, with the dot."""

    def report(self, document: Document, /) -> bytes:
        raise NotImplementedError

    def table(self, table: Table, /) -> bytes:
        """One table, with its numbers in full."""
        raise NotImplementedError

    @classmethod
    def writes(cls, what: Literal["report", "table"]) -> bool:
        return getattr(cls, what) is not getattr(Writer, what)
