"""Malvern Panalytical XRDML files."""

from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from fdagui.plugin import Array, Axes, Dataset, InputError, Reader, Task, counted, listing
from fdagui_builtin.readers.spectra import even_grid, file_bytes, parsing, spectra


class XrdmlReader(Reader):
    """X-ray diffraction scans, in counts."""

    id = "xrdml"
    title = "Panalytical XRDML"
    extensions = (".xrdml",)

    def read(self, path: Path, task: Task, /) -> Dataset:
        with parsing("an XRDML file"), np.errstate(all="ignore"):
            scans = ElementTree.fromstring(file_bytes(path)).findall(".//{*}scan")
            each = [_scan(scan) for scan in scans]
        if not each:
            raise InputError("It holds no scan.")
        if len(moved := dict.fromkeys(axes.x_label for _, _, axes, _ in each)) > 1:
            raise InputError(f"Its scans are along different axes: {listing(moved)}.")
        settings = [own for *_, own in each]
        columns = {name: [own.get(name, np.nan) for own in settings] for name in settings[0]}
        varying = {name: cells for name, cells in columns.items() if len(set(cells)) > 1}
        stopped = sum(scan.get("status", "Completed") != "Completed" for scan in scans)
        notes = [f"Not completed: {counted(stopped, 'scan')}."] if stopped else []
        return spectra([(x, y) for x, y, *_ in each], each[0][2], varying, notes=notes)


def _numbers(parent: Element, tag: str) -> Array:
    return np.array(parent.findtext(f".//{{*}}{tag}", "").split(), dtype=np.float64)


def _scan(scan: Element) -> tuple[Array, Array, Axes, dict[str, float]]:
    """x, the counts, their names, and where each axis stood at the start."""
    # The older <intensities> allow for the attenuator already; <counts> do not.
    if not len(counts := _numbers(scan, "intensities")):
        counts, factors = _numbers(scan, "counts"), _numbers(scan, "beamAttenuationFactors")
        factors = factors if len(factors) else _numbers(scan, "commonBeamAttenuationFactor")
        counts = counts * factors if len(factors) else counts
    if len(times := _numbers(scan, "countingTimes")):
        counts = counts / times
    moving, settings = {}, {}
    for axis in scan.iterfind(".//{*}positions"):
        name, unit = axis.get("axis", "x"), axis.get("unit", "").replace("deg", "°")
        ends = [*_numbers(axis, "startPosition"), *_numbers(axis, "endPosition")]
        own = np.r_[_numbers(axis, "listPositions"), _numbers(axis, "commonPosition")]
        if len(ends) == 2:
            own = even_grid(ends[0], ends[1], len(counts)) if ends[0] != ends[1] else np.r_[ends[0]]
        if len(own):
            settings[f"{name} ({unit})"] = float(own[0])
        if len(own) == len(counts) > 1:
            moving[name] = own, unit
    if not moving:
        raise InputError("One of its scans has no counts, or no axis that moves with them.")
    name = "2Theta" if "2Theta" in moving else next(iter(moving))
    x, unit = moving[name]
    axes = Axes(name.replace("2Theta", "2θ"), unit, "intensity", "counts" + "/s" * bool(len(times)))
    return x, counts, axes, settings
