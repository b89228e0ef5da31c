"""The container of models and projects: a zip of JSON and .npy files. See docs/file-formats.md."""

import hashlib
import json
import os
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal, TypeAlias

import numpy as np
import psutil
from numpy.typing import NDArray

import fdagui
from fdagui.data import InputError
from fdagui.files import AnyPath, protect, replacing
from fdagui.plugin import Cancelled
from fdagui.plugin.registry import registry
from fdagui.plugin.state import decode, encode
from fdagui.plugin.task import Monitor
from fdagui.storage.migrations import upgraded_root

Kind: TypeAlias = Literal["model", "project"]

FORMAT_VERSION = 2
MOST_BYTES = 16_000_000_000
MOST_JSON_BYTES = 500_000_000
_FREE_BYTES, _MOST_PACKING = 8_000_000, 20
"""A file may unpack to the first figure, plus the second times its own size."""
_MOST_MANIFEST_BYTES = 100_000
_MOST_INLINE = 32
_MOST_COMPARED_BYTES = 32_000_000
_MANIFEST, _STATE = "manifest.json", "state.json"


def write_archive(path: AnyPath, kind: Kind, root: dict[str, Any], monitor: Monitor) -> None:
    document, arrays = encode(root)
    entries, members = _stored(arrays)
    lines = list(_lines(document, entries))
    monitor.expect(sum(array.nbytes for array in members.values()))
    manifest = {"format": kind, "version": FORMAT_VERSION, "fdagui": fdagui.__version__}
    with replacing(path, kind) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_MANIFEST, json.dumps(manifest))
        state = zipfile.ZipInfo(_STATE)
        if sum(map(len, lines)) < _FREE_BYTES:
            state.compress_type = zipfile.ZIP_DEFLATED
        with archive.open(state, "w") as member:
            for text in lines:
                monitor.check()
                member.write(text.encode())
        # Measurements hardly compress, so arrays are stored as they are, at the disk's speed.
        for name, array in members.items():
            with archive.open(name, "w", force_zip64=True) as member:
                stream: Any = _Watched(member, monitor, f"Saving the {kind}")
                np.save(stream, array, allow_pickle=False)
        _check_size(archive, path)


def read_archive(path: AnyPath, kind: Kind, monitor: Monitor) -> tuple[dict[str, Any], list[str]]:
    """What `write_archive` was given, and the plugins that it needs but that are missing."""

    def checked(entry: dict[str, Any]) -> dict[str, Any]:
        # Being called back also lets other threads run while a long text is parsed.
        monitor.check()
        return entry

    try:
        file = Path(path).expanduser().open("rb")
    except OSError as error:
        raise InputError(f"Cannot open '{path}': {error.strerror}.") from error
    protect([path], kind)
    with file, refusing_damage(path, kind), zipfile.ZipFile(file) as archive:
        _check_packing(archive, os.fstat(file.fileno()).st_size, path)
        version = _version_of(archive, path, kind)
        size = _check_size(archive, path)
        if size > psutil.virtual_memory().available:
            raise MemoryError
        monitor.expect(size)
        with archive.open(_STATE) as member:
            # Asked for all there is, zipfile unpacks first and cuts to the declared size after.
            document = json.loads(
                member.read(archive.getinfo(_STATE).file_size), object_hook=checked
            )
        names = dict.fromkeys(entry for entry in document["arrays"] if isinstance(entry, str))
        members = {name: _read_array(archive, name, monitor, kind) for name in names}
        arrays = [
            members[entry] if isinstance(entry, str) else np.array(entry, dtype=np.int64)
            for entry in document["arrays"]
        ]
        root, missing = decode(document, arrays, registry().methods)
        root = upgraded_root(root, version)
    if "fdagui" in missing:
        raise _newer(path)
    return root, missing


@contextmanager
def refusing_damage(path: AnyPath, kind: Kind) -> Iterator[None]:
    """Damage can surface as any exception, from the zip down to a plugin's own code."""
    try:
        yield
    except (InputError, Cancelled):
        raise
    except MemoryError:
        raise InputError(f"'{path}' is too large for the memory that is free.") from None
    except Exception as fault:
        reason = str(fault).partition("\n")[0][:200] or type(fault).__name__
        raise InputError(
            f"'{path}' is damaged, or is not an fdagui {kind} ({reason}). Use another copy."
        ) from fault


def _stored(arrays: Sequence[NDArray[Any]]) -> tuple[list[Any], dict[str, NDArray[Any]]]:
    """For each array a member's name, or its numbers if it is a few row numbers; and the members.

    Results draw the same curves again and again, so equal arrays share one member.
    """
    entries: list[Any] = []
    names: dict[object, str] = {}
    members = {}
    for array in arrays:
        if array.dtype == np.int64 and array.ndim == 1 and len(array) <= _MOST_INLINE:
            entries.append(array.tolist())
            continue
        small = array.nbytes <= _MOST_COMPARED_BYTES
        content = hashlib.sha256(array.tobytes()).digest() if small else id(array)
        key = array.dtype, array.shape, array.strides, content
        entries.append(names.setdefault(key, f"arrays/{len(names)}.npy"))
        members[entries[-1]] = array
    return entries, members


def _lines(document: dict[str, Any], entries: list[Any]) -> Iterator[str]:
    """One JSON object, a record at a time, so that other threads are never kept waiting long."""
    yield f'{{"root": {json.dumps(document["root"])},\n"arrays": {json.dumps(entries)},\n'
    yield '"records": ['
    for position, record in enumerate(document["records"]):
        yield ("," if position else "") + "\n" + json.dumps(record, separators=(",", ":"))
    yield "\n]}\n"


def _read_array(archive: zipfile.ZipFile, name: str, monitor: Monitor, kind: Kind) -> NDArray[Any]:
    with archive.open(name) as member:
        stream: Any = _Watched(member, monitor, f"Opening the {kind}")
        npy: Any = np.lib.format  # Only some releases of numpy give it types.
        array: NDArray[Any] = npy.read_array(stream, allow_pickle=False)
        # The zip's checksum is verified only on reaching the member's end.
        if member.read(1):
            raise ValueError(f"{name} is longer than its header says")
    return array


def _version_of(archive: zipfile.ZipFile, path: AnyPath, kind: Kind) -> int:
    with archive.open(_MANIFEST) as member:
        manifest = json.loads(member.read(_MOST_MANIFEST_BYTES))
    if manifest["version"] > FORMAT_VERSION:
        raise _newer(path)
    if manifest["format"] != kind:
        raise InputError(f"'{path}' holds a {manifest['format']}, but a {kind} is needed here.")
    return int(manifest["version"])


def _newer(path: AnyPath) -> InputError:
    return InputError(
        f"'{path}' was saved by a newer version of fdagui than this one ({fdagui.__version__}). "
        "Update fdagui to open it."
    )


def _check_packing(archive: zipfile.ZipFile, packed: int, path: AnyPath) -> None:
    """Time and memory must follow the size of the file."""
    members = archive.infolist()
    if any(
        each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in members
    ):
        raise ValueError("it is packed by another method")
    if (total := sum(each.file_size for each in members)) > _FREE_BYTES + _MOST_PACKING * packed:
        raise InputError(
            f"'{path}' is too large: its {packed / 1e6:.3g} MB unpack to {total / 1e6:,.0f} MB, "
            "which is beyond reason. Use another copy."
        )


def _check_size(archive: zipfile.ZipFile, path: AnyPath) -> int:
    """The unpacked size. zipfile reads no more of a member than is declared here."""
    total = sum(member.file_size for member in archive.infolist())
    for what, size, limit in (
        ("contents", total, MOST_BYTES),
        ("results and text", archive.getinfo(_STATE).file_size, MOST_JSON_BYTES),
    ):
        if size > limit:
            raise InputError(
                f"'{path}' is too large: its {what} take {size / 1e9:.3g} GB, and the limit is "
                f"{limit / 1e9:.3g} GB."
            )
    return total


class _Watched:
    """A stream that reports progress. numpy passes arrays through it in small pieces."""

    def __init__(self, stream: IO[bytes], monitor: Monitor, message: str) -> None:
        self._stream, self._monitor, self._message = stream, monitor, message

    def read(self, size: int) -> bytes:
        piece = self._stream.read(size)
        self._monitor.advance(len(piece), self._message)
        return piece

    def write(self, piece: bytes) -> int:
        self._monitor.advance(len(piece), self._message)
        return self._stream.write(piece)
