"""A folder into which an instrument writes, and whose files are taken once they are whole."""

import hashlib
import time
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from fdagui.data import Dataset, InputError
from fdagui.files import AnyPath, Stamp, stamp_of
from fdagui.plugin import Cancelled, Model
from fdagui.plugin.task import Monitor
from fdagui.running.routine.measurements import Arrival
from fdagui.storage.reading import read
from fdagui.storage.reading.batch import cause_of
from fdagui.storage.reading.files import File, Readers, find_files

LOG_MARK = "model checksum"
"""A column by which any log is known, whoever wrote it and when."""
SETTLE_SECONDS = 2.0
_PATIENCE = 5
"""A file that gives no answer may be half written, so it gets this many times as long."""
_BUSY_SECONDS = 1.0
_UNFINISHED = (".tmp", ".part", ".partial", ".crdownload", ".filepart")
_HEAD = 1 << 16


@dataclass
class _Seen:
    stamp: Stamp
    due: float | None
    """When to read it; None once that is done."""
    tried: bool = False


class WatchedFolder:
    """Call `poll` again and again. Files that are there already count too, as do subfolders."""

    def __init__(
        self,
        folder: AnyPath,
        model: Model,
        reader: Callable[[Path], Dataset] | None = None,
        ignored: Iterable[AnyPath] = (),
        settle: float | None = None,
    ) -> None:
        self.folder = Path(folder).expanduser().resolve()
        if not self.folder.is_dir():
            raise InputError(f"There is no folder '{folder}' to watch.")
        self._model = model
        self._read = reader or (lambda path: read(path, like=model.reading, keep_grids=True))
        self._ignored = {Path(path).expanduser().resolve() for path in ignored}
        self._settle = SETTLE_SECONDS if settle is None else settle
        self._seen: dict[Path, _Seen] = {}
        self._contents: dict[Path, tuple[int, bytes]] = {}
        self.waiting: tuple[str, ...] = ()
        """Files that may still be being written."""
        self.foreign: tuple[str, ...] = ()
        """Files of a kind that no reader knows."""
        self.fault = ""
        """Why the folder cannot be seen just now."""

    def poll(self, monitor: Monitor | None = None) -> list[Arrival]:
        """The files that have come to rest, oldest first: as many as take about a second."""
        monitor = monitor or Monitor()
        files = self._look(monitor)
        now, arrivals = time.monotonic(), []
        due = [p for p in files if (when := self._seen[p].due) is not None and when <= now]
        for path in sorted(due, key=lambda path: self._seen[path].stamp[0]):
            monitor.check()
            if arrival := self._take(files[path]):
                arrivals.append(arrival)
            if time.monotonic() > now + _BUSY_SECONDS:
                break
        self.waiting = tuple(self._name(p) for p in files if self._seen[p].due is not None)
        return arrivals

    def _look(self, monitor: Monitor) -> dict[Path, File]:
        """The clocks of a network drive may differ, so rest is timed here."""
        try:
            found, self.fault = find_files([self.folder], monitor), ""
        except (InputError, OSError) as error:
            found, self.fault = [], cause_of(error)
        files = {}
        for file in found:
            path = file.stored
            if path in self._ignored or path.suffix.lower() in _UNFINISHED:
                continue
            if stamp := stamp_of(path):
                files[path] = file
                if path not in self._seen or self._seen[path].stamp != stamp:
                    self._seen[path] = _Seen(stamp, time.monotonic() + self._settle)
        return files

    def _take(self, file: File) -> Arrival | None:
        path, name = file.stored, self._name(file.stored)
        seen, locked, continues, content = self._seen[path], False, False, None
        try:
            if not self._holds_curves(file):
                seen.due = None
                return None
            size, digest = self._contents.get(path, (0, b""))
            continues = _digest(path, size) == digest
            content = seen.stamp[1], _digest(path, seen.stamp[1])
            arrival = Arrival.of(self._model.assess(self._read(path)), self._model.targets, name)
        except Cancelled:
            raise
        except Exception as error:
            # On Windows, the program that writes a file may lock it for any length of time.
            locked = isinstance(error, PermissionError)
            arrival = Arrival.failed(name, cause_of(error))
        if stamp_of(path) != seen.stamp:
            return None
        first_try, seen.tried = not seen.tried, True
        unsure = first_try and not any(each.answers for each in arrival.measurements)
        seen.due = time.monotonic() + _PATIENCE * self._settle if unsure or locked else None
        if unsure:
            return None
        if content:
            self._contents[path] = content
        return replace(arrival, path=path, continues=continues)

    def _holds_curves(self, file: File) -> bool:
        if _is_log(file.stored):
            return False
        packed = file.stored.suffix.lower() == ".zip"
        if packed or Readers({}).claiming(file.path):
            return True
        self.foreign = tuple(dict.fromkeys([*self.foreign, self._name(file.stored)]))
        return False

    def _name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()


def _digest(path: Path, size: int) -> bytes:
    """Of the file's first `size` bytes."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(min(size, 1 << 20)):
            digest.update(chunk)
            size -= len(chunk)
    return digest.digest()


def _is_log(path: Path) -> bool:
    mark = LOG_MARK.encode()
    if path.suffix.lower() == ".xlsx" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as book:
            parts = {"xl/sharedStrings.xml", "xl/worksheets/sheet1.xml"} & set(book.namelist())
            return any(mark in book.open(part).read(_HEAD) for part in parts)
    with path.open("rb") as file:
        return mark in file.readline(_HEAD)
