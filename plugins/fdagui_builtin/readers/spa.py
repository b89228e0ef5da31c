"""Thermo OMNIC SPA files."""

from pathlib import Path

from fdagui.plugin import Dataset, InputError, Reader, Task
from fdagui_builtin.readers.spectra import Binary, even_grid, spectra
from fdagui_builtin.readers.units import axes_from

_AXES_BLOCK, _VALUES_BLOCK = 2, 3
_X_LABELS = {1: "cm-1", 2: "point", 3: "nm", 4: "um", 32: "Raman shift (cm-1)"}
_Y_LABELS = {
    11: "reflectance (%)", 12: "log 1/R", 15: "single beam", 16: "transmittance (%)",
    17: "absorbance", 20: "Kubelka-Munk", 21: "reflectance", 22: "signal (V)",
    26: "photoacoustic", 31: "Raman intensity",
}  # fmt: skip


class SpaReader(Reader):
    """Thermo OMNIC spectra."""

    id = "spa"
    title = "Thermo OMNIC"
    extensions = (".spa",)

    def read(self, path: Path, task: Task, /) -> Dataset:
        file = Binary(path)
        if not file.raw.startswith(b"Spectral Data File"):
            raise InputError("It is not a Thermo OMNIC SPA file.")
        blocks: dict[int, tuple[int, int]] = {}
        for entry in range(file.fields("<H", 294)[0]):
            kind, start, size = file.fields("<HII", 304 + 16 * entry)
            blocks.setdefault(kind, (start, size))
        if _AXES_BLOCK not in blocks or _VALUES_BLOCK not in blocks:
            raise InputError("It holds no spectrum.")
        points, x_type, y_type, first, last = file.fields("<4xIB3xB3xff", blocks[_AXES_BLOCK][0])
        start, size = blocks[_VALUES_BLOCK]
        if size != 4 * points:
            raise InputError(f"It is damaged: it declares {points:,} points but has {size // 4:,}.")
        values = file.numbers("<f4", start, points)
        axes = axes_from(_X_LABELS.get(x_type, ""), _Y_LABELS.get(y_type, ""))
        title = file.text(30, 256)
        return spectra([(even_grid(first, last, points), values)], axes, {"title": [title]})
