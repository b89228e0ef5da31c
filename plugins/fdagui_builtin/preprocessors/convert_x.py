"""Wavelength and wavenumber: cm⁻¹ = 10⁷ / nm."""

import unicodedata
from dataclasses import replace
from typing import Literal

import numpy as np

from fdagui.plugin import (
    Array,
    Curves,
    InputError,
    Preprocessor,
    Target,
    Task,
    TransformerFit,
    option,
)

_NANOMETRES_IN = {"nm": 1.0, "μm": 1e3, "um": 1e3, "å": 0.1}
_WAVENUMBER_UNITS = ("cm-1", "cm^-1", "1/cm", "/cm")


class ConvertX(Preprocessor):
    """Turns wavelengths in nm into wavenumbers in cm⁻¹, or back.

    The values stay as they are, so the new x is unevenly spaced: follow it with `resample` for an
    even one. With `laser`, the wavenumbers are Raman shifts.
    """

    id = "convert_x"
    title = "Convert nm and cm⁻¹"

    to: Literal["cm-1", "nm"] | None = option(
        None, help="The new unit; if left out, the one that x is not in"
    )
    laser: float | None = option(None, gt=0, help="The laser's wavelength in nm, for Raman shifts")

    def fit(self, curves: Curves, target: Target, task: Task, /) -> TransformerFit:
        if not curves.axes.x_unit and not self.to:
            task.note("convert_x took x, which has no unit, to be in nm. If it is not, set to=nm.")
        return super().fit(curves, target, task)

    def apply(self, curves: Curves, /) -> Curves:
        unit = unicodedata.normalize("NFKC", curves.axes.x_unit).replace("−", "-")
        unit = unit.replace(" ", "").casefold()
        if not unit:
            unit = "cm-1" if self.to == "nm" else "nm"
        from_wavenumbers = unit in _WAVENUMBER_UNITS
        if not from_wavenumbers and unit not in _NANOMETRES_IN:
            raise InputError(f"convert_x needs x in nm, µm or cm⁻¹, not in {curves.axes.x_unit}.")
        to_wavenumbers = self.to == "cm-1" if self.to else not from_wavenumbers
        if from_wavenumbers and to_wavenumbers:
            return curves
        if from_wavenumbers:
            x = _reciprocal(1e7 / self.laser - curves.x if self.laser else curves.x)
        else:
            x = curves.x * _NANOMETRES_IN[unit]
        axes = replace(curves.axes, x_name="wavelength", x_unit="nm")
        if to_wavenumbers:
            x = 1e7 / self.laser - _reciprocal(x) if self.laser else _reciprocal(x)
            axes = replace(
                axes, x_name="Raman shift" if self.laser else "wavenumber", x_unit="cm⁻¹"
            )
        if x[0] <= x[-1]:
            return replace(curves, x=x, axes=axes)
        breaks = tuple(len(x) - point for point in reversed(curves.breaks))
        return Curves(x[::-1].copy(), np.ascontiguousarray(curves.values[..., ::-1]), axes, breaks)


def _reciprocal(x: Array) -> Array:
    if x.min() <= 0:
        raise InputError("convert_x needs x above zero. Crop the rest, or give the right laser.")
    return 1e7 / x
