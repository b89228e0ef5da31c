"""ASD field spectrometer files, by the maker's "ASD File Format", versions 1 to 8."""

import re
from pathlib import Path

import numpy as np

from fdagui.plugin import Array, Dataset, InputError, Reader, Task
from fdagui_builtin.readers.spectra import Binary, even_grid, spectra
from fdagui_builtin.readers.units import axes_from

_SIGNATURE = re.compile(rb"ASD|as[d2-8]")
_HEADER = 484
_NUMBER_TYPES = {0: "<f4", 1: "<i4", 2: "<f8"}
_RATIOS = {1: "reflectance", 6: "transmittance", 8: "reflectance"}
_FIRST_VERSION_LABELS = _RATIOS | {2: "radiance", 4: "irradiance"}


class AsdReader(Reader):
    """ASD FieldSpec and LabSpec spectra, divided by their white reference where they have one."""

    id = "asd"
    title = "ASD"
    extensions = (".asd",)

    @classmethod
    def claims(cls, path: Path, head: bytes) -> bool:
        # Older instruments number their files in the extension.
        numbered = path.suffix[1:].isdigit() and b"\0" in head
        return super().claims(path, head) or (numbered and bool(_SIGNATURE.match(head)))

    def read(self, path: Path, task: Task, /) -> Dataset:
        file = Binary(path)
        if not _SIGNATURE.match(file.raw):
            raise InputError("It is not an ASD spectrum.")
        quantity, first, step, number_type, points = file.fields("<B4xffB4xH", 186)
        if number_type not in _NUMBER_TYPES or not points:
            raise InputError("It is damaged: its header describes no spectrum.")
        kind = _NUMBER_TYPES[number_type]
        x = even_grid(first, first + step * (points - 1), points)
        values = file.numbers(kind, _HEADER, points)
        if not file.raw[2:3].isdigit():
            label, notes = _FIRST_VERSION_LABELS.get(quantity, "counts"), []
        elif (white := _white_reference(file, kind, points)) is None:
            label, notes = "counts", ["It has no white reference, so the values are raw counts."]
        else:
            with np.errstate(all="ignore"):
                values = np.where(white == 0, np.nan, values / white)
            label = _RATIOS.get(quantity, "reflectance")
            notes = ["The counts were divided by the file's white reference."]
        return spectra([(x, values)], axes_from("nm", label), notes=notes)


def _white_reference(file: Binary, kind: str, points: int) -> Array | None:
    """From version 2 on, the spectrum is in counts, and its reference follows it."""
    start = _HEADER + points * np.dtype(kind).itemsize
    taken, description = file.fields("<H16xH", start)
    return file.numbers(kind, start + 20 + description, points) if taken else None
