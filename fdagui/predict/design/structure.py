"""What was found out about an experiment."""

from typing import Literal, TypeAlias

import numpy as np

from fdagui.data import Indices, Record

Kind: TypeAlias = Literal["column", "within", "id", "target", "runs", "rounds", "clusters", "drift"]
"""A column's values; its values within each class; a part of the ids or of file names; a repeated
amount of the target; runs in the order of the rows or of a column; rows at a fixed
interval; tight clusters; and classes that are stretches of a drift."""

Role: TypeAlias = Literal[
    "held_out", "checked", "compared_within", "confounded", "harmless", "denied"
]
"""Its groups are kept whole in every split; the user's groups are, and a second validation keeps
these whole; it has too few groups to hold out, so the score must hold inside them; it cannot be
told from the target; it does not go with the target; or the user says that it means nothing."""

_SAME_SAMPLE = 0.3


class Structure(Record):
    """A grouping inside which curves are more alike than their targets explain."""

    kind: Kind
    column: str
    """The column that it comes from, if any."""
    groups: Indices
    role: Role
    likeness: float
    """The correlation between curves of one group, once the target's effect is removed."""
    stated: bool = False
    """Whether the user has vouched for it."""
    order: Indices | None = None
    """For runs: each curve's place along them."""

    @property
    def key(self) -> str:
        return answer_key(self.kind, self.column)

    @property
    def inferred(self) -> bool:
        """Whether only the curves speak for it: nobody wrote it down or confirmed it."""
        return not self.stated and self.kind in ("runs", "rounds", "clusters", "drift")

    @property
    def are_replicates(self) -> bool:
        """Whether each group is one sample, and not a stretch of drift."""
        regular = not np.ptp(np.bincount(self.groups))
        return not self.inferred or regular or self.likeness >= _SAME_SAMPLE


def answer_key(kind: Kind, column: str) -> str:
    """Its name in `Dataset.answers`."""
    if kind in ("column", "within", "id", "target"):
        return column
    return "runs" if kind == "rounds" else kind


class Design(Record):
    """Except in `rows`, curves are numbered by their position in `rows`."""

    rows: Indices
    """The rows of the Dataset that were measured, excluded ones among them."""
    copies: Indices
    """Groups of identical curves."""
    samples: Indices
    """The finest groups that are known: the replicates of one sample."""
    groups: Indices
    """The independent units, which no split may part."""
    structures: tuple[Structure, ...] = ()
    """In the order in which they were found, which is the strongest first."""
    tight_classes: tuple[str, ...] = ()
    """Classes that are one tight cluster each."""

    def positions(self, rows: Indices) -> Indices:
        """Where rows of the Dataset are in `rows`."""
        return np.searchsorted(self.rows, rows)

    def are_batches(self, rows: Indices, groups: Indices) -> bool:
        """Whether these groups of the Dataset's rows hold several samples each."""
        return len(np.unique(groups)) < len(np.unique(self.samples[self.positions(rows)]))

    @property
    def sample_column(self) -> str | None:
        """The column that marks replicates, if one does."""
        held_out = self.having("held_out")
        return next((each.column for each in held_out if each.kind in ("column", "within")), None)

    def having(self, *roles: Role) -> list[Structure]:
        return [structure for structure in self.structures if structure.role in roles]
