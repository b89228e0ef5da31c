"""Writing users' files so that a failure, or a crash, never harms the file that was there."""

import os
import secrets
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from fdagui.data import InputError

AnyPath: TypeAlias = str | os.PathLike[str]


def suffix_of(path: AnyPath, suffixes: Collection[str]) -> str:
    """Which of `suffixes` the file's name ends in, whatever its letter case."""
    suffix = Path(path).suffix.lower()
    if suffix not in suffixes:
        *others, last = suffixes
        wanted = f"{', '.join(others)} or {last}" if others else last
        raise InputError(f"Cannot write '{path}': the name must end in {wanted}.")
    return suffix


def check_output(path: AnyPath, suffixes: Collection[str], inputs: Iterable[AnyPath] = ()) -> None:
    """Refuse now what could not, or must not, be written after long work."""
    suffix_of(path, suffixes)
    with _explained(path):
        target = _target(path)
        if target.exists() and any(Path(p).exists() and target.samefile(p) for p in inputs):
            raise InputError(f"Cannot write '{path}': it is one of the inputs. Use another name.")
        trial = _beside(target)
        trial.touch()
        trial.unlink()


@contextmanager
def replacing(path: AnyPath) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` only once it is whole and on the disk."""
    with _explained(path):
        target = _target(path)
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


def _target(path: AnyPath) -> Path:
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise InputError(f"Cannot write '{path}': there is no folder '{target.parent}'.")
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write '{path}': it is a folder or a device, not a file.")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"Cannot write '{path}': the file is read-only.")
    return target


def _beside(target: Path) -> Path:
    return target.with_name(f".fdagui-{secrets.token_hex(6)}.part")


@contextmanager
def _explained(path: AnyPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write '{path}': {error.strerror or error}. Nothing was changed."
        ) from error
