"""Undo and redo. Data sets are immutable, so each step keeps the whole of the one before."""

from typing import NamedTuple

from fdagui.data import Dataset

_MOST_STEPS = 200


class Edit(NamedTuple):
    name: str
    """Follows 'Undo' or 'Redo' in the menu."""
    data: Dataset
    """What undoing or redoing it gives."""


class History:
    def __init__(self) -> None:
        self.done: list[Edit] = []
        self.undone: list[Edit] = []

    def record(self, name: str, before: Dataset) -> None:
        self.done = [*self.done[1 - _MOST_STEPS :], Edit(name, before)]
        self.undone = []

    def undo(self, present: Dataset) -> Dataset:
        return _move(self.done, self.undone, present)

    def redo(self, present: Dataset) -> Dataset:
        return _move(self.undone, self.done, present)


def _move(source: list[Edit], sink: list[Edit], present: Dataset) -> Dataset:
    if not source:
        return present
    name, data = source.pop()
    sink.append(Edit(name, present))
    return data
