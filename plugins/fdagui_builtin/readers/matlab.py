"""MATLAB files of every version."""

import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from fdagui.plugin import InputError, check_unpacked
from fdagui_builtin.readers.arrays import ArrayReader
from fdagui_builtin.readers.variables import Variables

_COMPRESSED = 15


class MatReader(ArrayReader):
    """MATLAB matrices, structs, struct arrays and cell arrays."""

    id = "mat"
    title = "MATLAB"
    extensions = (".mat",)

    def _load(self, path: Path, variables: Variables) -> None:
        from scipy.io.matlab import matfile_version

        with path.open("rb") as file:
            is_hdf5 = matfile_version(file)[0] == 2
        for name, value in (_version_73(path) if is_hdf5 else _earlier(path)).items():
            if not name.startswith(("__", "#")):
                variables.add(name, value)


def _earlier(path: Path) -> dict[str, object]:
    from scipy.io import loadmat
    from scipy.io.matlab import MatlabOpaque

    check_unpacked(_unpacked_size(path), path.stat().st_size)
    with path.open("rb") as file:
        loaded = loadmat(file)
    # Some versions of SciPy keep an object's name in its first field.
    if isinstance(unnamed := loaded.get("None"), MatlabOpaque):
        loaded[unnamed[0][0].decode("latin-1")] = loaded.pop("None")
    return {name: _nested(value) for name, value in loaded.items()}


def _unpacked_size(path: Path) -> int:
    """Each variable of a version 5 file states its size in its first eight bytes."""
    total = 0
    with path.open("rb") as file:
        order = {b"IM": "<", b"MI": ">"}.get(file.read(128)[126:])
        while order and len(tag := file.read(8)) == 8:
            kind, size = struct.unpack(f"{order}II", tag)
            following = file.tell() + size
            if kind == _COMPRESSED:
                tag = zlib.decompressobj().decompress(file.read(min(size, 4096)), 8)
                total += struct.unpack(f"{order}II", tag)[1]
            file.seek(following)
    return total or path.stat().st_size


def _nested(value: Any) -> object:
    """Structs as dicts and cells as lists; None for what only MATLAB can read."""
    if not isinstance(value, np.ndarray) or type(value).__name__ == "MatlabOpaque":
        return None
    if value.dtype.names:
        return {name: _nested(np.asarray(value[name])) for name in value.dtype.names}
    if value.dtype.kind != "O":
        return value
    cells = [_nested(cell) for cell in value.flat]
    arrays = [cell for cell in cells if isinstance(cell, np.ndarray) and cell.size <= 1]
    if len(arrays) == len(cells) and min(value.shape) > 1:
        return np.array([cell.item() if cell.size else "" for cell in arrays]).reshape(value.shape)
    return cells


def _version_73(path: Path) -> dict[str, object]:
    import h5py
    from pymatreader import read_mat

    with h5py.File(path, "r") as file:
        links: list[tuple[str, object]] = []
        file.visititems_links(lambda name, link: links.append((name, link)))
        items = {name: file[name] for name, link in links if isinstance(link, h5py.HardLink)}
        arrays = [item for item in items.values() if isinstance(item, h5py.Dataset)]
        if len(items) < len(links) or any(own.external or own.is_virtual for own in arrays):
            raise InputError("It refers to data elsewhere, which MATLAB's own files never do.")
        check_unpacked(sum(array.nbytes for array in arrays), path.stat().st_size)
        # A string, a table or a date is a set of references that would pass for numbers.
        objects = [name for name, item in items.items() if "MATLAB_object_decode" in item.attrs]
    skipped = [name.rpartition("/")[2] for name in objects if name[0] != "#"]
    loaded = read_mat(path, ignore_fields=["#subsystem#", *skipped])
    return dict(sorted(loaded.items())) | dict.fromkeys(skipped)
