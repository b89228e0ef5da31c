"""A layout, with what is needed to weigh it against others."""

from dataclasses import dataclass, field

import numpy as np

from fdagui.plugin import Indices, Value
from fdagui_builtin.readers.table.detection.blocks import Block, Table
from fdagui_builtin.readers.table.detection.measures import Axis
from fdagui_builtin.readers.table.layout import Layout


@dataclass(eq=False)
class Candidate:
    layout: Layout
    table: Table
    blocks: tuple[Block, ...]
    """Those that it reads."""
    options: dict[str, Value]
    """What the user would have to say to get it."""
    axis: Axis | None
    ordered: bool
    """Whether x is in order along each curve."""
    curves: int
    points: int
    along: float
    """The roughness along the curves."""
    across: float = np.nan
    labels: list[str] = field(default_factory=list)
    """What the lines that describe the curves are called."""
    names: list[str] = field(default_factory=list)
    """What the first curves are called."""
    words: Indices = field(default_factory=lambda: np.zeros(0, np.intp))
    """The columns whose text changes from row to row."""
    doubt: str = ""
    """A reason to ask, however good it looks."""
    variant: bool = False
    """True for another use of cells that a better candidate reads. It is offered, but no rival."""
    score: float = 0

    @property
    def size(self) -> int:
        return sum(block.size for block in self.blocks)
