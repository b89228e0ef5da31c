"""PerkinElmer SP files: nested blocks, each with a number and a size."""

from pathlib import Path

from fdagui.plugin import Dataset, InputError, Reader, Task
from fdagui_builtin.readers.spectra import Binary, even_grid, spectra
from fdagui_builtin.readers.units import axes_from

_FIRST_BLOCK, _DATA_SET = 44, 120
_X_RANGE, _POINTS, _X_LABEL, _Y_LABEL, _VALUES = 35698, 35701, 35703, 35704, 35708


class SpReader(Reader):
    """PerkinElmer infrared spectra."""

    id = "sp"
    title = "PerkinElmer SP"
    extensions = (".sp",)

    @classmethod
    def claims(cls, path: Path, head: bytes) -> bool:
        # UV WinLab gives this extension to text as well.
        return super().claims(path, head) and b"\0" in head

    def read(self, path: Path, task: Task, /) -> Dataset:
        file = Binary(path)
        if not file.raw.startswith(b"PEPE"):
            raise InputError(
                "It is not an SP file from PerkinElmer Spectrum. If it is from UV WinLab or "
                "FL WinLab, save it there as ASCII."
            )
        members = _members(file)
        if not members.keys() >= {_X_RANGE, _POINTS, _VALUES}:
            raise InputError("It holds no spectrum.")
        (points,), (size,) = (file.fields("<I", members[own]) for own in (_POINTS, _VALUES))
        if size != 8 * points:
            raise InputError(f"It is damaged: it declares {points:,} points but has {size // 8:,}.")
        values = file.numbers("<f8", members[_VALUES] + 4, points)
        first, last = file.fields("<dd", members[_X_RANGE])
        x_label, y_label = (
            file.text(members[own] + 2, *file.fields("<H", members[own])) if own in members else ""
            for own in (_X_LABEL, _Y_LABEL)
        )
        return spectra([(even_grid(first, last, points), values)], axes_from(x_label, y_label))


def _members(file: Binary) -> dict[int, int]:
    """Where each block's value starts, after the two bytes that give its type."""
    members: dict[int, int] = {}
    at = _FIRST_BLOCK
    while at + 6 <= len(file.raw):
        block, size = file.fields("<HI", at)
        members.setdefault(block, at + 8)
        at += 6 if block == _DATA_SET else 6 + size
    return members
