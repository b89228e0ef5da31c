"""Finding the files that were meant, and the reader for each."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fdagui.data import InputError, listing, unknown
from fdagui.plugin import Reader, Value
from fdagui.plugin.registry import registry
from fdagui.plugin.task import Monitor
from fdagui.recipes.text import validated
from fdagui.storage.reading.unpacking import OPENERS, unpacked
from fdagui.storage.reading.unread import unread_format

MOST_FILES = 200_000
_HEAD = 4096
_DIGITS = re.compile(r"(\d+)")
_HOUSEKEEPING = ("thumbs.db", "desktop.ini", "__macosx")


@dataclass(frozen=True)
class File:
    stored: Path
    in_folder: bool
    """Whether it was found in a folder, rather than named."""
    shown: Path
    """Where users would say that it is: a ZIP archive counts as a folder, and .gz is left off."""
    monitor: Monitor

    @property
    def path(self) -> Path:
        """Where its plain content can be read. A failure to unpack shows when it is read."""
        if self.stored.suffix.lower() in OPENERS:
            with suppress(InputError, OSError):
                return unpacked(self.stored, self.monitor)
        return self.stored


def find_files(paths: list[Path], monitor: Monitor) -> list[File]:
    """Each file once: in the order given, and in natural order within a folder."""
    found: dict[str, File] = {}
    for path in paths:
        if not path.exists():
            siblings = (
                [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
            )
            advice = str(unknown("file", path.name, siblings)).partition("Did you mean")
            raise InputError(f"There is no file or folder '{path}'. {''.join(advice[1:])}".strip())
        for file in _files(path.absolute(), monitor):
            monitor.check()
            found.setdefault(str(file.shown), file)
            if len(found) > MOST_FILES:
                raise InputError(f"There are more than {MOST_FILES:,} files in {path}.")
    return list(found.values())


def _files(path: Path, monitor: Monitor) -> Iterator[File]:
    def file(stored: Path, in_folder: bool, shown: Path) -> File:
        plain = shown.with_suffix("") if shown.suffix.lower() in OPENERS else shown
        return File(stored, in_folder, plain, monitor)

    if path.is_dir():
        yield from (file(own, True, own) for own in _walk(path, set()))
        return
    if path.suffix.lower() not in (".zip", *OPENERS):
        yield file(path, False, path)
        return
    try:
        inside = unpacked(path, monitor)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    if not inside.is_dir():
        yield file(path, False, path)
        return
    members = list(_walk(inside, set()))
    if not members:
        raise InputError(f"{path.name}: It holds no files.")
    for own in members:
        yield file(own, len(members) > 1, path.with_suffix("") / own.relative_to(inside))


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """Follows links, but never in a circle."""
    visited.add(folder.resolve())
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: _natural(entry.name))
    except OSError as error:
        raise InputError(f"The folder {folder} cannot be opened: {error.strerror}.") from error
    for entry in entries:
        if entry.name.startswith((".", "~$")) or entry.name.lower() in _HOUSEKEEPING:
            continue
        path = folder / entry.name
        if entry.is_file() or not path.exists():
            yield path
        elif entry.is_dir() and path.resolve() not in visited:
            yield from _walk(path, visited)


def _natural(name: str) -> list[str]:
    """S-2 comes before S-10."""
    parts = _DIGITS.split(name.casefold())
    parts[1::2] = [digits.zfill(30) for digits in parts[1::2]]
    return [*parts, name]


class Readers:
    """The installed readers, each with those of the options that it has."""

    def __init__(self, options: Mapping[str, Value]) -> None:
        kinds = reversed(registry().of_kind(Reader).values())
        # A third party's reader comes before a built-in one for the same files.
        self._kinds = sorted(kinds, key=lambda kind: kind.general)
        self._options = options
        self._made: dict[type[Reader], Reader] = {}
        known = {name for kind in self._kinds for name in kind.parameters()}
        for name in options.keys() - known:
            raise unknown("option for reading", name, known)

    def claiming(self, path: Path) -> Reader | None:
        head = _head(path)
        kind = next((kind for kind in self._kinds if kind.claims(path, head)), None)
        if kind is None or (kind.general and unread_format(path, head)):
            return None
        return self._reader(kind)

    def for_file(self, path: Path) -> Reader:
        """A file that no reader claims may still be a table under another name."""
        if reader := self.claiming(path):
            return reader
        if advice := unread_advice(path):
            raise InputError(advice)
        if general := [kind for kind in self._kinds if kind.general]:
            return self._reader(general[-1])
        raise InputError(f"No installed reader opens it. They open {listing(file_patterns(), 40)}.")

    def _reader(self, kind: type[Reader]) -> Reader:
        if kind not in self._made:
            own = {n: value for n, value in self._options.items() if n in kind.parameters()}
            self._made[kind] = validated(kind, own)
        return self._made[kind]


def _head(path: Path) -> bytes:
    if path.suffix.lower() in OPENERS:
        unpacked(path, Monitor())  # Says why it is still packed.
    with path.open("rb", buffering=0) as file:
        return file.read(_HEAD)


def unread_advice(path: Path) -> str:
    return unread_format(path, _head(path))


def file_patterns() -> list[str]:
    """Such as '*.csv', for every kind of file that can be opened."""
    readers = registry().of_kind(Reader).values()
    ends = [*(end for reader in readers for end in reader.extensions), ".zip", *OPENERS]
    return list(dict.fromkeys(f"*{end}" for end in ends))
