"""Thermo OMNIC spectra (SPA) and groups of spectra (SPG)."""

from collections import defaultdict
from pathlib import Path

from fdagui.plugin import Array, Axes, Dataset, InputError, Reader, Task, check_size, listing
from fdagui_builtin.readers.spectra import Binary, even_grid, spectra
from fdagui_builtin.readers.units import axes_from

_AXES_BLOCK, _VALUES_BLOCK, _TITLE_BLOCK = 2, 3, 107
_X_LABELS = {1: "cm-1", 2: "point", 3: "nm", 4: "um", 32: "Raman shift (cm-1)"}
_Y_LABELS = {
    11: "reflectance (%)", 12: "log 1/R", 15: "single beam", 16: "transmittance (%)",
    17: "absorbance", 20: "Kubelka-Munk", 21: "reflectance", 22: "signal (V)",
    26: "photoacoustic", 31: "Raman intensity",
}  # fmt: skip


class SpaReader(Reader):
    """Thermo OMNIC spectra, and groups of them."""

    id = "spa"
    title = "Thermo OMNIC"
    extensions = (".spa", ".spg")

    def read(self, path: Path, task: Task, /) -> Dataset:
        file = Binary(path)
        if not file.raw.startswith(b"Spectral Data File"):
            raise InputError("It is not a Thermo OMNIC SPA or SPG file.")
        grouped = path.suffix.lower() == ".spg"
        members: dict[int, dict[int, tuple[int, int]]] = defaultdict(dict)
        for entry in range(file.fields("<H", 294)[0]):
            kind, start, size, member = file.fields("<HIIH", 304 + 16 * entry)
            members[member if grouped else 0].setdefault(kind, (start, size))
        found = [own for own in members.values() if _AXES_BLOCK in own and _VALUES_BLOCK in own]
        if not found:
            raise InputError("It holds no spectrum.")
        check_size(sum(own[_VALUES_BLOCK][1] for own in found) // 4)
        each = [_spectrum(file, own) for own in found]
        kinds = dict.fromkeys(f"{axes.y_label} against {axes.x_label}" for _, _, axes in each)
        if len(kinds) > 1:
            raise InputError(
                f"Its spectra are of different kinds: {listing(kinds)}. "
                "Save each kind as a group of its own."
            )
        titles = [
            file.text(own[_TITLE_BLOCK][0] if grouped and _TITLE_BLOCK in own else 30, 256)
            for own in found
        ]
        ids = titles if len(set(titles)) == len(titles) > 1 and all(titles) else []
        blocks = [(x, values) for x, values, _ in each]
        return spectra(blocks, each[0][2], {} if ids else {"title": titles}, ids)


def _spectrum(file: Binary, blocks: dict[int, tuple[int, int]]) -> tuple[Array, Array, Axes]:
    points, x_type, y_type, first, last = file.fields("<4xIB3xB3xff", blocks[_AXES_BLOCK][0])
    start, size = blocks[_VALUES_BLOCK]
    if size != 4 * points:
        raise InputError(f"It is damaged: it declares {points:,} points but has {size // 4:,}.")
    values = file.numbers("<f4", start, points)
    axes = axes_from(_X_LABELS.get(x_type, ""), _Y_LABELS.get(y_type, ""))
    return even_grid(first, last, points), values, axes
