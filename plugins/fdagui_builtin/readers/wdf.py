"""Renishaw WiRE files."""

from pathlib import Path

from fdagui.plugin import Array, Dataset, InputError, Reader, Task, counted
from fdagui_builtin.readers.spectra import Binary, spectra
from fdagui_builtin.readers.units import axes_from

_BLOCK_HEADER = 16
_X_LABELS = {1: "Raman shift (cm-1)", 2: "nm", 3: "nm", 4: "eV", 5: "um", 16: "pixel"}
_POSITIONS = {3: "X", 4: "Y", 5: "Z"}
_MICROMETRES, _COUNTS = 5, 6


class WdfReader(Reader):
    """Renishaw WiRE spectra, series and maps."""

    id = "wdf"
    title = "Renishaw WiRE"
    extensions = (".wdf",)

    def read(self, path: Path, task: Task, /) -> Dataset:
        file = Binary(path)
        if not file.raw.startswith(b"WDF1"):
            raise InputError("It is not a Renishaw WDF file.")
        points, planned, count = file.fields("<IQQ", 60)
        blocks = _blocks(file)
        for name, size in ((b"DATA", 4 * count * points), (b"XLST", 8 + 4 * points)):
            if not points or not count or blocks.get(name, (0, -1))[1] < size:
                raise InputError("It is cut short or damaged: it lacks its spectra or x values.")
        values = file.numbers("<f4", blocks[b"DATA"][0], count * points).reshape(count, points)
        x_start = blocks[b"XLST"][0]
        x_label = _X_LABELS.get(file.fields("<4xI", x_start)[0], "")
        axes = axes_from(
            x_label, "intensity (counts)" if file.fields("<I", 152)[0] == _COUNTS else ""
        )
        columns: dict[str, object] = {"title": [file.text(240, 160)] * count}
        if b"ORGN" in blocks and count > 1:
            columns |= _positions(file, *blocks[b"ORGN"], planned, count)
        notes = [
            f"The run was stopped after {counted(count, 'spectrum', 'spectra')} of {planned:,}."
        ]
        x = file.numbers("<f4", x_start + 8, points)
        return spectra([(x, values)], axes, columns, notes=notes if count < planned else [])


def _blocks(file: Binary) -> dict[bytes, tuple[int, int]]:
    """The start and the size of each block's content."""
    blocks, at = {}, 0
    while at + _BLOCK_HEADER <= len(file.raw):
        name, size = file.fields("<4s4xQ", at)
        if size < _BLOCK_HEADER or not name.isalnum():
            break
        blocks[name] = at + _BLOCK_HEADER, size - _BLOCK_HEADER
        at += size
    return blocks


def _positions(file: Binary, start: int, size: int, planned: int, count: int) -> dict[str, Array]:
    """Where on the stage each spectrum was taken."""
    positions, step = {}, 24 + 8 * planned
    for at in range(start + 4, start + size - step + 1, step):
        kind, unit = file.fields("<H2xI", at)
        if kind in _POSITIONS:
            name = _POSITIONS[kind] + (" (µm)" if unit == _MICROMETRES else "")
            positions[name] = file.numbers("<f8", at + 24, count)
    return positions
