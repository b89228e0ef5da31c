"""Compressed files and ZIP archives, unpacked into a folder that lasts as long as the program."""

import atexit
import bz2
import gzip
import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from fdagui.data import InputError
from fdagui.data.tidy import check_unpacked
from fdagui.files import protect
from fdagui.plugin.task import Monitor

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
MOST_MEMBERS = 200_000

_unpacked: dict[tuple[Path, int, int], Path] = {}
"""The import dialog reads a file again at each choice."""


def unpacked(path: Path, monitor: Monitor) -> Path:
    """The folder of a ZIP archive's files, or the one file inside another kind."""
    protect([path])
    status = path.stat()
    key = path, status.st_size, status.st_mtime_ns
    if key not in _unpacked or not _unpacked[key].exists():
        with _new_folder() as folder:
            # Messages name a file with its folder.
            (target := folder / path.parent.name / path.stem).parent.mkdir(exist_ok=True)
            if opener := OPENERS.get(path.suffix.lower()):
                with opener(path) as packed:
                    _copy(packed, target, status.st_size, monitor)
            else:
                _extract(path, target, monitor)
        _unpacked[key] = target
    return _unpacked[key]


@contextmanager
def _new_folder() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="fdagui-"))
    try:
        yield folder
    except BaseException as error:
        shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, OSError) and error.errno:
            raise InputError(f"It could not be unpacked: {error.strerror}.") from error
        if isinstance(error, OSError | EOFError | zipfile.BadZipFile | zlib.error | lzma.LZMAError):
            raise InputError(f"It is cut short or damaged ({error}).") from error
        raise
    atexit.register(shutil.rmtree, folder, ignore_errors=True)


def _copy(packed: IO[bytes], target: Path, size: int, monitor: Monitor) -> None:
    with target.open("wb") as file:
        while chunk := packed.read(1 << 20):
            monitor.check()
            check_unpacked(file.tell() + len(chunk), size)
            file.write(chunk)


def _extract(path: Path, folder: Path, monitor: Monitor) -> None:
    folder.mkdir()
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        if len(members) > MOST_MEMBERS:
            raise InputError(f"It holds more than {MOST_MEMBERS:,} files.")
        # zipfile never gives more of a member than its declared size, nor writes outside `folder`.
        check_unpacked(sum(member.file_size for member in members), path.stat().st_size)
        if any(member.flag_bits & 1 for member in members):
            raise InputError("It is protected by a password. Unpack it, and open what is inside.")
        for member in members:
            monitor.check()
            try:
                archive.extract(member, folder)
            except NotImplementedError as error:
                raise InputError(
                    "It uses an uncommon compression. Unpack it, and open what is inside."
                ) from error
