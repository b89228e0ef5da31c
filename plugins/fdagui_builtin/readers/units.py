"""Names and units of axes, from the labels that files give them."""

import re
from collections.abc import Iterable

from fdagui.plugin import Axes

_X_UNITS = {
    ("wavelength", "nm"): "nm nanometer nanometers nanometre nanometres",
    ("wavelength", "µm"): "µm μm um micrometer micrometers micron microns",
    ("wavenumber", "cm⁻¹"): "cm-1 cm⁻¹ 1/cm cm^-1 cm−1 cm.1 cm_1 /cm",
    ("time", "s"): "s sec secs second seconds",
    ("time", "ms"): "ms msec milliseconds",
    ("time", "min"): "min mins minute minutes",
    ("time", "h"): "h hr hrs hour hours",
    ("time", "days"): "days",
    ("frequency", "Hz"): "hz",
    ("frequency", "kHz"): "khz",
    ("chemical shift", "ppm"): "ppm",
    ("energy", "eV"): "ev",
    ("energy", "keV"): "kev",
    ("temperature", "°C"): "°c ℃",
    ("mass", "m/z"): "m/z",
}
_BY_SPELLING = {word: meaning for meaning, words in _X_UNITS.items() for word in words.split()}
_Y_NAMES = {
    "a": ("absorbance", ""),
    "abs": ("absorbance", ""),
    "%t": ("transmittance", "%"),
    "%r": ("reflectance", "%"),
}
_BRACKETED = re.compile(r"(.*?)\s*[(\[]([^()\[\]]*)[)\]]")
_TRAILING = re.compile(r"(.+?)(?:\s*/\s*|\s+in\s+|[\s_.,]+)(\S+)")
_DECLARED = re.compile(r"^\W*([xy]) ?units\W+?\s*(\S.*?)[\s,;]*$", re.IGNORECASE | re.MULTILINE)
_PERKIN_ELMER = re.compile(r"^#GR\s*\n(.*)\n(.*)", re.MULTILINE)


def x_unit(word: str) -> tuple[str, str] | None:
    """The quantity and the usual spelling of a unit of x."""
    return _BY_SPELLING.get(word.strip().lower())


def name_and_unit(label: str) -> tuple[str, str]:
    """'Time (s)', 'time_s' and 's' are all a time in s."""
    label = label.strip(" .#")[:200]
    if known := x_unit(label):
        return known
    if match := _BRACKETED.fullmatch(label):
        name, unit = match.groups()
        known = x_unit(unit)
        return (name or known[0], known[1]) if known else (name, unit.strip())
    name, _, unit = label.partition("/")
    if name and (known := x_unit(unit)):
        return name.strip(" ."), known[1]
    if (match := _TRAILING.fullmatch(label)) and (known := x_unit(match[2])):
        return match[1], known[1]
    return label, ""


def axes_from(x_label: str = "", y_label: str = "", channels: Iterable[str] = ("",)) -> Axes:
    # Instruments write their labels in capitals.
    x_label, y_label = (
        text.lower() if text.isupper() and len(text) > 4 else text for text in (x_label, y_label)
    )
    x = name_and_unit(x_label)
    y = _Y_NAMES.get(y_label.strip().lower()) or name_and_unit(y_label)
    return Axes(x[0] or "x", x[1], y[0] or "value", y[1], tuple(channels))


def declared_labels(preamble: str) -> tuple[str, str]:
    """The x and y labels that the lines above an instrument's export declare."""
    if match := _PERKIN_ELMER.search(preamble):
        return match[1].strip(), match[2].strip()
    found = {axis.lower(): label for axis, label in _DECLARED.findall(preamble)}
    return found.get("x", ""), found.get("y", "")
