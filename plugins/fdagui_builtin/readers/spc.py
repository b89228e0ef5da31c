"""Galactic SPC files, in the old and the new format."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fdagui.plugin import Array, Axes, Dataset, InputError, Reader, Task
from fdagui_builtin.readers.spectra import Binary, even_grid, spectra
from fdagui_builtin.readers.units import axes_from

_NEW, _NEW_BIG_ENDIAN, _OLD = 0x4B, 0x4C, 0x4D
_SHORT_VALUES, _MULTIPLE, _OWN_Z, _OWN_LABELS, _OWN_X, _LISTED_X = 1, 4, 8 | 16, 32, 64, 128
_FLOATS = -128
"""The exponent that stands for IEEE values."""
_SUBHEADER = 32

_X_LABELS = {
    1: "cm-1", 2: "um", 3: "nm", 4: "s", 5: "min", 6: "Hz", 7: "kHz", 8: "frequency (MHz)",
    9: "m/z", 10: "ppm", 11: "days", 12: "time (years)", 13: "Raman shift (cm-1)", 14: "eV",
    16: "diode", 17: "channel", 18: "angle (°)", 19: "temperature (°F)", 20: "°C",
    21: "temperature (K)", 22: "point", 23: "ms", 24: "time (µs)", 25: "time (ns)",
    26: "frequency (GHz)", 27: "distance (cm)", 28: "distance (m)", 29: "distance (mm)", 30: "h",
}  # fmt: skip
_Y_LABELS = {
    0: "intensity", 1: "interferogram", 2: "absorbance", 3: "Kubelka-Munk", 4: "counts",
    5: "voltage (V)", 6: "angle (°)", 7: "current (mA)", 8: "distance (mm)", 9: "voltage (mV)",
    10: "log 1/R", 11: "value (%)", 12: "intensity", 13: "relative intensity", 14: "energy",
    16: "level (dB)", 22: "refractive index", 23: "extinction coefficient", 128: "transmittance",
    129: "reflectance", 130: "single beam", 131: "emission",
}  # fmt: skip


@dataclass(frozen=True)
class _Header:
    flags: int
    exponent: int
    points: int
    first: float
    last: float
    count: int
    axes: Axes
    z_label: str
    start: int
    order: str = "<"
    old: bool = False
    z_step: float = 0
    planes: int = 0
    """A map's curves lie in this many planes of equal size, at different values of w."""
    w_step: float = 0
    w_label: str = "w"


class SpcReader(Reader):
    """Galactic (Thermo GRAMS) SPC files."""

    id = "spc"
    title = "Galactic SPC"
    extensions = (".spc",)

    def read(self, path: Path, task: Task, /) -> Dataset:
        file = Binary(path)
        header = _header(file)
        own_x, at = header.flags & _OWN_X, header.start
        width = 2 if header.flags & _SHORT_VALUES else 4
        file.need(at, header.count * (_SUBHEADER + (0 if own_x else header.points * width)))
        if header.flags & _LISTED_X and not own_x:
            x, at = file.numbers(f"{header.order}f4", at, header.points), at + 4 * header.points
        elif not own_x:
            x = even_grid(header.first, header.last, header.points)
        blocks, z = [], []
        for _ in range(header.count):
            task.check()
            exponent, z_first, z_next, points, w = file.fields(f"{header.order}xb2xff4xI4xf", at)
            at += _SUBHEADER
            if own_x:
                x, at = file.numbers(f"{header.order}f4", at, points), at + 4 * points
            if header.exponent == _FLOATS or not header.flags & _MULTIPLE:
                exponent = header.exponent
            values, at = _values(file, header, exponent, at, len(x))
            blocks.append((x, values))
            z.append((z_first, z_next, w))
        if not own_x:
            blocks = [(x, np.array([values for _, values in blocks]))]
        return spectra(blocks, header.axes, _positions(header, z) if z[1:] else {})


def _header(file: Binary) -> _Header:
    if file.raw.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            "It is not a Galactic SPC file but an OLE2 container, as Shimadzu's UVProbe writes "
            "them. Export it from that program as text."
        )
    flags, version = file.fields("BB", 0)
    if version not in (_NEW, _NEW_BIG_ENDIAN, _OLD) or file.raw.startswith(b"PK\x03\x04"):
        raise InputError("It is not a Galactic SPC file. Export it from its program as text.")
    order = ">" if version == _NEW_BIG_ENDIAN else "<"
    if version == _OLD:
        exponent, points, first, last, x_type, y_type = file.fields("<2xhfffBB", 0)
        points, z_type, start, labels_at = int(points) if 0 < points < 1e9 else 0, 0, 224, 194
        size = _SUBHEADER + points * (2 if flags & _SHORT_VALUES else 4)
        count, rest = divmod(len(file.raw) - start, size) if flags & _MULTIPLE else (1, 0)
        count += rest > _SUBHEADER
    else:
        fields = file.fields(f"{order}3xbIddIBBB", 0)
        exponent, points, first, last, count, x_type, y_type, z_type = fields
        count, start, labels_at = count if flags & _MULTIPLE else 1, 512, 218
    if count < 1 or not (points or flags & _OWN_X) or abs(exponent) > 128:
        raise InputError("It is damaged: its header describes no curves.")
    labels = [_X_LABELS.get(x_type, ""), _Y_LABELS.get(y_type, ""), _X_LABELS.get(z_type, "z")]
    if flags & _OWN_LABELS:
        own = file.raw[labels_at : labels_at + 30].decode("latin-1").split("\0")
        labels = [
            given.strip() or usual for given, usual in zip([*own, "", ""], labels, strict=False)
        ]
    axes, z_label = axes_from(*labels[:2]), axes_from(labels[2]).x_label
    header = _Header(flags, exponent, points, first, last, count, axes, z_label, start, order)
    if version == _OLD:
        return replace(header, old=True)
    z_step, planes, w_step, w_type = file.fields(f"{order}fIfB", 312)
    w_label = axes_from(_X_LABELS.get(w_type, "w")).x_label
    w_label = f"w: {w_label}" if w_label == z_label else w_label
    planes = planes if planes and count % planes == 0 else 0
    return replace(header, z_step=z_step, planes=planes, w_step=w_step, w_label=w_label)


def _values(
    file: Binary, header: _Header, exponent: int, at: int, points: int
) -> tuple[Array, int]:
    """One curve, and the position after it."""
    if exponent == _FLOATS:
        return file.numbers(f"{header.order}f4", at, points), at + 4 * points
    if header.flags & _SHORT_VALUES:
        short = file.numbers(f"{header.order}i2", at, points)
        return short * 2.0 ** (exponent - 16), at + 2 * points
    if header.old:
        # The old format stores the high word of each number first.
        high, low = (file.numbers(kind, at, 2 * points) for kind in ("<i2", "<u2"))
        whole: Array = high[::2] * 65536 + low[1::2]
    else:
        whole = file.numbers(f"{header.order}i4", at, points)
    return whole * 2.0 ** (exponent - 32), at + 4 * points


def _positions(header: _Header, stated: list[tuple[float, float, float]]) -> dict[str, Array]:
    """Each curve's time or place. Evenly spaced ones are given by the first curve alone."""
    z, z_next, w = np.nan_to_num(np.array(stated).T, posinf=0, neginf=0)
    plane, within = np.divmod(np.arange(len(z)), len(z) // (header.planes or 1))
    z_step, w_step = np.nan_to_num([header.z_step, header.w_step], posinf=0, neginf=0)
    if not header.flags & _OWN_Z:
        z = z[0] + (z_step or z_next[0] - z[0]) * within
    if header.planes < 2:
        return {header.z_label: z}
    w = w[0] + w_step * plane if w_step else w[np.arange(len(z)) - within]
    return {header.z_label: z, header.w_label: w}
