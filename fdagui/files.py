"""Writing users' files so that no input is replaced, and no failure harms what was there."""

import os
import secrets
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from fdagui.data import InputError

AnyPath: TypeAlias = str | os.PathLike[str]
Stamp: TypeAlias = tuple[int, int]

_DATA = "data"
_inputs: dict[Path, str] = {}
"""Every file that this process has read, and what it held: data, a model or a project."""


def protect(paths: Iterable[AnyPath], kind: str = _DATA) -> None:
    """These files were read. Only a model may now replace a model, and a project a project."""
    _inputs.update((Path(path).expanduser().absolute(), kind) for path in paths)


def forget_inputs() -> None:
    """For the start of a command, whose inputs are its own."""
    _inputs.clear()


def stamp_of(path: AnyPath) -> Stamp | None:
    """Differs whenever the file has been written again. None if there is no file."""
    try:
        status = Path(path).expanduser().stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def suffix_of(path: AnyPath, suffixes: Collection[str]) -> str:
    """Which of `suffixes` the file's name ends in, whatever its letter case."""
    suffix = Path(path).suffix.lower()
    if suffix not in suffixes:
        *others, last = suffixes
        wanted = f"{', '.join(others)} or {last}" if others else last
        raise InputError(f"Cannot write '{path}': the name must end in {wanted}.")
    return suffix


def check_output(path: AnyPath, suffixes: Collection[str], inputs: Iterable[AnyPath] = ()) -> None:
    """Refuse now what could not be written after long work. `inputs` are yet to be read."""
    kind = suffix_of(path, suffixes).removeprefix(".fda")
    with _explained(path):
        target = _target(path, kind, inputs)
        if target.exists():
            # On Windows this fails while a program such as Excel has the file open.
            target.open("r+b").close()
        trial = _beside(target)
        trial.touch()
        trial.unlink()


@contextmanager
def replacing(path: AnyPath, kind: str = "") -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` only once it is whole and on the disk.

    `kind` is 'model' or 'project' for those, which may be saved over their earlier selves.
    """
    with _explained(path):
        target = _target(path, kind)
        partial = _beside(target)
        try:
            with partial.open("xb") as file:
                # Not there yet, or on a drive that keeps no permissions.
                with suppress(OSError):
                    shutil.copymode(target, partial)
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def _target(path: AnyPath, kind: str, inputs: Iterable[AnyPath] = ()) -> Path:
    target = Path(os.path.realpath(Path(path).expanduser()))
    if not target.parent.is_dir():
        raise InputError(f"Cannot write '{path}': there is no folder '{target.parent}'.")
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write '{path}': it is a folder or a device, not a file.")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"Cannot write '{path}': the file is read-only.")
    read = (source for source, held in _inputs.copy().items() if held != kind)
    if target.exists() and any(_is_same(target, source) for source in (*inputs, *read)):
        raise InputError(f"Cannot write '{path}': it is one of the inputs. Use another name.")
    return target


def _is_same(target: Path, source: AnyPath) -> bool:
    """By the file's identity, which sees through links, letter case and other spellings."""
    try:
        return target.samefile(Path(source).expanduser())
    except OSError:
        return False


def _beside(target: Path) -> Path:
    return target.with_name(f".fdagui-{secrets.token_hex(6)}.part")


@contextmanager
def _explained(path: AnyPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = error.strerror or str(error)
        if os.name == "nt" and isinstance(error, PermissionError) and stamp_of(path):
            cause += ". If it is open in another program, close it there"
        raise InputError(f"Cannot write '{path}': {cause}. Nothing was changed.") from error
