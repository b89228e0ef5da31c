"""New curves in the model's channels and units: matched, converted or asked about."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fdagui.data import AnyCurves, Array, Axes, Curves, InputError, listing, unknown
from fdagui.data.remarks import Note

_PREFIXES = {"n": 1e-9, "µ": 1e-6, "μ": 1e-6, "u": 1e-6, "m": 1e-3, "": 1.0, "k": 1e3, "M": 1e6}
_UNITS = {
    prefix + base: (base, size)
    for base in ("m", "s", "Hz", "eV", "V", "A", "N", "Pa", "g", "W", "AU")
    for prefix, size in _PREFIXES.items()
} | {"min": ("s", 60.0), "h": ("s", 3600.0), "days": ("s", 86400.0), "cm⁻¹": ("1/m", 100.0)}
_ABSORBANCE, _SHARES_OF_LIGHT = "absorbance", ("transmittance", "reflectance")
_DARKEST = 1e-6


class UnmatchedChannels(InputError):
    """Only the user knows which of the `given` channels stands for each `wanted` one."""

    def __init__(self, wanted: tuple[str, ...], given: tuple[str, ...]) -> None:
        self.wanted, self.given = wanted, given
        example = f"{wanted[0] or 'value'}={given[0]}"
        advice = f" Say which is which, as in --channel {example}." * (len(given) >= len(wanted))
        super().__init__(
            f"The model needs {_channel_words(wanted)}, but the new curves have "
            f"{_channel_words(given)}.{advice}"
        )


def with_channels(curves: AnyCurves, chosen: Mapping[str, str]) -> AnyCurves:
    """Only the chosen channels, each under its key: {the model's name: the data's name}."""
    given = curves.axes.channels
    for name in chosen.values():
        if name not in given:
            raise unknown("channel", name, given)
    if len(set(chosen.values())) < len(chosen):
        raise InputError("One channel cannot stand for two of the model's.")
    values = curves.values.take([given.index(name) for name in chosen.values()], axis=-2)
    return replace(curves, values=values, axes=replace(curves.axes, channels=tuple(chosen)))


def in_channels_of(axes: Axes, curves: AnyCurves) -> tuple[AnyCurves, list[Note]]:
    wanted, given = axes.channels, curves.axes.channels
    if wanted == given or len(wanted) == len(given) == 1:
        return curves, []
    for spelling in (str, _plain):
        by_name = {spelling(name): name for name in given}
        if len(by_name) == len(given) and all(spelling(name) in by_name for name in wanted):
            return with_channels(curves, {name: by_name[spelling(name)] for name in wanted}), []
    if len(wanted) == len(given) and (_is_unnamed(wanted) or _is_unnamed(given)):
        note = Note("channels_in_order", "Channels with no names were taken in order.")
        return replace(curves, axes=replace(curves.axes, channels=wanted)), [note]
    raise UnmatchedChannels(wanted, given)


def _plain(name: str) -> str:
    return re.sub(r"[\s_]", "", name).casefold()


def _is_unnamed(channels: tuple[str, ...]) -> bool:
    """As `Dataset.from_arrays` numbers them."""
    return channels == tuple(f"channel {i + 1}" for i in range(len(channels)))


def _channel_words(channels: tuple[str, ...]) -> str:
    return "one channel" if len(channels) == 1 else f"the channels {listing(channels)}"


def in_x_unit(unit: str, curves: AnyCurves) -> AnyCurves | None:
    """None if the curves' unit cannot be turned into this one."""
    if unit not in _UNITS or curves.axes.x_unit not in _UNITS:
        return None
    (base, size), (own_base, own_size) = _UNITS[unit], _UNITS[curves.axes.x_unit]
    axes = replace(curves.axes, x_unit=unit)
    if base == own_base:
        return replace(curves, x=_rounded(curves.x * own_size / size), axes=axes)
    if {base, own_base} != {"m", "1/m"} or curves.x.min() <= 0:
        return None
    x, values = _rounded(1 / (curves.x * own_size) / size)[::-1], curves.values[..., ::-1]
    if isinstance(curves, Curves):
        return Curves(x, values, axes)
    # Reversing them end to end also reverses the order of the curves.
    offsets = curves.offsets[-1] - curves.offsets[::-1]
    return replace(curves, x=x, values=values, offsets=offsets, axes=axes)[::-1]


def _rounded(x: Array) -> Array:
    """So that 0.85 µm is 850 nm, and not a hair short of it."""
    return np.round(x, 12 - int(np.log10(np.abs(x).max() or 1)))


def in_y_unit(axes: Axes, curves: AnyCurves, usual_peak: float) -> AnyCurves | None:
    """The same curves if nothing says that they differ; None if they cannot be converted."""
    own = curves.axes
    light, own_light = _light(axes), _light(own)
    if light and own_light:
        peaks = np.fmax.reduce(curves.values, axis=-1)
        full, own_full = (
            _full_scale(axes, usual_peak),
            _full_scale(own, np.fmax.reduce(peaks, None)),
        )
        if (light, full) != (own_light, own_full):
            if light != own_light and _ABSORBANCE not in (light, own_light):
                return None
            share = 10**-curves.values if own_light == _ABSORBANCE else curves.values / own_full
            values = (
                -np.log10(np.maximum(share, _DARKEST)) if light == _ABSORBANCE else share * full
            )
            return replace(curves, values=values)
    if not (axes.y_unit and own.y_unit) or axes.y_unit == own.y_unit:
        return curves
    (base, size), (own_base, own_size) = (
        _UNITS.get(unit, (unit.casefold(), 1.0)) for unit in (axes.y_unit, own.y_unit)
    )
    if base != own_base:
        return None
    return curves if size == own_size else replace(curves, values=curves.values * own_size / size)


def _light(axes: Axes) -> str | None:
    name = axes.y_name.casefold()
    return next((word for word in (_ABSORBANCE, *_SHARES_OF_LIGHT) if word in name), None)


def _full_scale(axes: Axes, peak: float) -> float:
    """What a share of light is when none is lost. Many files leave out the percent sign."""
    return 100.0 if _light(axes) != _ABSORBANCE and ("%" in axes.y_label or peak > 2) else 1.0
