"""Agilent ASP files: a number on each line, of which the first six are a header."""

from pathlib import Path

import numpy as np

from fdagui.plugin import Dataset, InputError, Reader, Task
from fdagui_builtin.readers.spectra import even_grid, file_bytes, parsing, spectra
from fdagui_builtin.readers.text import decoded
from fdagui_builtin.readers.units import axes_from

_HEADER = 6


class AspReader(Reader):
    """Spectra from Agilent's portable infrared instruments."""

    id = "asp"
    title = "Agilent ASP"
    extensions = (".asp",)

    def read(self, path: Path, task: Task, /) -> Dataset:
        with parsing("an Agilent ASP spectrum"):
            words = decoded(file_bytes(path)).replace(",", ".").split()
            numbers = np.array(words, dtype=np.float64)
            points, first, last = numbers[:3]
        values = numbers[_HEADER:]
        if points != len(values):
            raise InputError(f"It declares {points:,g} points, but has {len(values):,}.")
        return spectra([(even_grid(first, last, len(values)), values)], axes_from("cm-1"))
