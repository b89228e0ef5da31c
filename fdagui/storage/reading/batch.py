"""Reading files one by one, and saying which of them are bad."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fdagui.data import Dataset, InputError, Note, counted, listing
from fdagui.data.tidy import MOST_VALUES, check_size
from fdagui.plugin import Cancelled, Task
from fdagui.plugin.task import Monitor
from fdagui.storage.reading.files import File, Readers, unread_advice
from fdagui.storage.reading.scales import misfits


class BadFiles(InputError):
    """Some files could not be read. With `skip_bad`, the others are opened without them."""

    def __init__(self, causes: dict[Path, str], good: int) -> None:
        self.causes, self.good = causes, good
        lines = [f"  {short_name(path)}: {cause}" for path, cause in list(causes.items())[:20]]
        more = [f"  and {len(causes) - 20:,} more"] if len(causes) > 20 else []
        advice = f"Use --skip-bad to open the other {counted(good, 'file')} without them."
        if len(causes) == 1 and next(iter(causes)).suffix.lower() in (".csv", ".xlsx"):
            advice += " If it is their label sheet, name it with the option --labels."
        heading = f"{len(causes):,} of {counted(len(causes) + good, 'file')} could not be read:"
        super().__init__("\n".join([heading, *lines, *more, *[advice] * bool(good)]))


class _Silent(Monitor):
    """Passes on cancellation alone: progress through many files is counted in files."""

    def __init__(self, outer: Monitor) -> None:
        super().__init__()
        self._outer = outer

    def check(self) -> None:
        self._outer.check()


def short_name(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"


def cause_of(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "It does not fit in this computer's memory."
    if isinstance(error, OSError):
        return f"It cannot be opened: {error.strerror or error}."
    return f"Its reader failed on it ({type(error).__name__}: {error})."


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Any fault becomes an InputError that starts with the file's name."""
    try:
        yield
    except Cancelled:
        raise
    except InputError as error:
        error.args = (f"{path.name}: {error}",)
        raise
    except Exception as error:
        raise InputError(f"{path.name}: {cause_of(error)}") from error


def read_files(
    files: list[File], readers: Readers, skip_bad: bool, monitor: Monitor
) -> tuple[dict[Path, Dataset], list[str]]:
    """The data of each file, and notes on the files that were not used."""
    if len(files) == 1 and not files[0].in_folder:
        path, shown = files[0].path, files[0].shown
        with naming(shown):
            monitor.advance(0, f"Reading {shown.name}")
            return {shown: readers.for_file(path).read(path, Task(monitor=monitor))}, []
    task = Task(monitor=_Silent(monitor))
    parts, causes, foreign, size = {}, {}, [], 0
    advice = about = ""
    monitor.expect(len(files))
    for at, file in enumerate(files, 1):
        monitor.advance(1, f"Reading file {at:,} of {len(files):,}")
        try:
            reader = (readers.claiming if file.in_folder else readers.for_file)(file.path)
            if reader is None:
                foreign.append(file.shown.name)
                advice = advice or unread_advice(file.path)
                about = about or (file.shown.name if advice else "")
                continue
            parts[file.shown] = part = reader.read(file.path, task)
            size += part.curves.values.size
        except Cancelled:
            raise
        except Exception as error:
            causes[file.path] = cause_of(error)
        if size > MOST_VALUES or at == 20:
            check_size(size if size > MOST_VALUES else _least_total(parts, len(files)))
    unlike = misfits({shown: part.curves.axes for shown, part in parts.items()})
    for file in (file for file in files if file.shown in unlike) if unlike else ():
        causes[file.path] = unlike[file.shown]
        del parts[file.shown]
    if causes and not (skip_bad and parts):
        raise BadFiles(causes, len(parts))
    advice = advice and f" {about}: {advice}"
    if not parts:
        held = f", only {listing(foreign)}" if foreign else ""
        raise InputError(f"There are no files of curves in the folder{held}.{advice}")
    notes: list[str] = [
        Note("skipped_file", f"Skipped {short_name(path)}: {cause}")
        for path, cause in causes.items()
    ]
    if foreign:
        notes.append(
            Note(
                "foreign_files",
                f"Not opened, as no reader knows their kind: {listing(foreign, 20)}.{advice}",
            )
        )
    return parts, notes


def _least_total(parts: dict[Path, Dataset], files: int) -> int:
    """The number of values to expect from the first few files, if they are all of one size."""
    sizes = {part.curves.values.size for part in parts.values()}
    return sizes.pop() * files // 2 if len(sizes) == 1 else 0
