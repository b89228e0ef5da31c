"""What the readers of instrument files share."""

import struct
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from fdagui.plugin import (
    Array,
    Axes,
    Cancelled,
    Dataset,
    InputError,
    check_size,
    gather_curves,
    tidy_curves,
)
from fdagui_builtin.readers.text import decoded


def file_bytes(path: Path) -> bytes:
    check_size(path.stat().st_size // 8)
    return path.read_bytes()


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """Whatever a parser raises on a file's content becomes a refusal."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, Cancelled, MemoryError, ImportError):
        raise
    except Exception as error:
        raise InputError(f"It is damaged, or not {what} ({str(error)[:200]}).") from error


class Binary:
    """A file's bytes. Reading past their end is a refusal, and allocates nothing."""

    def __init__(self, path: Path) -> None:
        self.raw = file_bytes(path)

    def need(self, start: int, size: int) -> None:
        if size < 0 or not 0 <= start <= len(self.raw) - size:
            raise InputError(
                f"It is cut short or damaged: it has {len(self.raw):,} bytes, "
                f"but its contents need {start + size:,}."
            )

    def fields(self, layout: str, start: int) -> tuple[Any, ...]:
        self.need(start, struct.calcsize(layout))
        return struct.unpack_from(layout, self.raw, start)

    def numbers(self, kind: str, start: int, count: int) -> Array:
        self.need(start, count * np.dtype(kind).itemsize)
        check_size(count)
        with np.errstate(invalid="ignore"):
            return np.frombuffer(self.raw, kind, count, start).astype(np.float64)

    def text(self, start: int, size: int) -> str:
        return decoded(self.raw[start : start + size].partition(b"\0")[0]).strip()


def even_grid(first: float, last: float, points: int) -> Array:
    if not (abs(first) < 1e100 and abs(last) < 1e100) or (first == last and points > 1):
        raise InputError(f"It is damaged: its x values run from {first:g} to {last:g}.")
    return np.linspace(first, last, points)


def spectra(
    blocks: Sequence[tuple[Array, Array]],
    axes: Axes,
    columns: dict[str, Any] | None = None,
    ids: Sequence[str] = (),
    notes: Sequence[str] = (),
) -> Dataset:
    """A Dataset from pairs of x and (curves, points). Each curve keeps exactly its own points."""
    if not blocks:
        raise InputError("It holds no curves.")
    tidied = [tidy_curves(x, np.atleast_2d(values)[:, None], axes) for x, values in blocks]
    parts = [part for part, _ in tidied]
    if len({part.axes for part in parts}) > 1:
        raise InputError("In some of its curves x turns back, and in others it does not.")
    curves, more = gather_curves(parts, (), resample=False) if parts[1:] else (parts[0], [])
    repairs = list(dict.fromkeys(note for _, own in tidied for note in own))
    names = tuple(ids) or tuple(str(row + 1) for row in range(len(curves)))
    annotations = {name: np.array(cells) for name, cells in (columns or {}).items()}
    annotations = {name: own for name, own in annotations.items() if set(own.tolist()) != {""}}
    return Dataset(curves, names, annotations, (*notes, *repairs[:10], *more))
