"""One try at reading, with all that the dialog shows of it. Runs off the window's thread."""

import re
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from fdagui.data import Dataset, InputError, Target
from fdagui.data.target import evident_goal
from fdagui.gui.importing.memory import Choices
from fdagui.plugin import Ambiguous, Bundle, Note, Plot, Preview, Reader, Reading, Task
from fdagui.plugin.task import Monitor
from fdagui.storage.reading import BadFiles, read, readings
from fdagui.storage.reading.batch import naming
from fdagui.storage.reading.files import Readers, find_files
from fdagui.storage.reading.labels import UNMATCHED

_MOST_CURVES_DRAWN = 200
_MOST_FILES_OFFERED = 300
_MOST_COLOURS = 12
_QUICK = 5_000_000
"""Up to this many bytes, a file's shape is looked up even where its reading is beyond doubt."""
_REMEMBERED = Note(
    "remembered_reading",
    "Read as was last chosen for files of this shape. File ▸ Import with options changes that.",
)


class Scratch:
    """A folder that lasts as long as this object."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="fdagui-"))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


@dataclass(frozen=True)
class Request:
    paths: tuple[Path, ...]
    options: dict[str, Any]
    shown: Path | None = None
    """The file to preview, if the user has chosen one."""
    scratch: Scratch | None = None
    """Holds pasted text for as long as the request lives."""


@dataclass(frozen=True)
class Attempted:
    files: list[Path] = field(default_factory=list)
    file: Path | None = None
    reader: type[Reader] | None = None
    preview: Preview = field(default_factory=Preview)
    plot: Plot | None = None
    readings: list[Reading] = field(default_factory=list)


@dataclass(frozen=True)
class Attempt:
    request: Request
    data: Dataset | None
    error: InputError | None
    shown: Attempted | None
    """None where there is nothing for the user to decide."""
    shape: str = ""
    """Of the file as it is found with no options."""


def first_attempt(request: Request, monitor: Monitor, review: bool, choices: Choices) -> Attempt:
    """With the user's earlier choice for such files, and the readings where there is a dialog."""
    outcome = attempt(request, monitor, review)
    shown = outcome.shown
    if shown is None and choices and outcome.data is not None:
        first = find_files(list(request.paths), monitor)[0].path
        shown = _shown(request, None, None, monitor) if first.stat().st_size < _QUICK else None
    if shown is None or shown.reader is None or shown.file is None:
        return outcome
    preview, stated = shown.preview, own_options(request.options, shown.reader)
    followed = outcome.data is not None and request.options.get("like")
    if not stated and not followed and (chosen := choices.get(preview.shape)):
        again = attempt(replace(request, options=request.options | chosen), monitor, review)
        if again.data is not None:
            outcome = replace(again, data=again.data.noting(_REMEMBERED))
    if outcome.shown is None:
        return outcome
    found = []
    with suppress(InputError):
        found = readings(shown.file, monitor, **stated)
    found = found if found[1:] or isinstance(outcome.error, Ambiguous) else []
    return replace(outcome, shown=replace(outcome.shown, readings=found), shape=preview.shape)


def own_options(options: dict[str, Any], reader: type[Reader] | None) -> dict[str, Any]:
    """Those that say how a file is laid out."""
    own = reader.parameters().keys() - {"keep_grids"} if reader else ()
    return {name: value for name, value in options.items() if name in own}


def attempt(request: Request, monitor: Monitor, review: bool) -> Attempt:
    data = error = None
    try:
        data = read(request.paths, monitor=monitor, **request.options)
        data = replace(data, source=None) if request.scratch else data
    except InputError as refusal:
        # The traceback would keep a large file's arrays alive.
        error = refusal.with_traceback(None)
    if data is not None and not review and not unmatched(data.notes):
        return Attempt(request, data, None, None)
    shown = _shown(request, data, error, monitor)
    decidable = isinstance(error, Ambiguous | BadFiles) or shown.preview.cells or not error
    return Attempt(request, data, error, shown if review or decidable else None)


def unmatched(notes: Iterable[str]) -> list[str]:
    return [note for note in notes if note.startswith(UNMATCHED)]


def field_name(option: str) -> str:
    words = re.sub(r"[-_]", " ", option)
    return words if words.startswith("x ") else words.capitalize()


def in_window_words(message: str) -> str:
    """Messages name options as the command line spells them."""
    return re.sub(
        r"(?:the option |(?<= ))--([a-z][-a-z]+)", lambda m: f"“{field_name(m[1])}”", message
    )


def _shown(
    request: Request, data: Dataset | None, error: InputError | None, monitor: Monitor
) -> Attempted:
    shown = Attempted(plot=None if data is None else _plot(data))
    with suppress(InputError):
        bad = list(error.causes) if isinstance(error, BadFiles) else []
        found = find_files(list(request.paths), monitor)[:_MOST_FILES_OFFERED]
        labels = request.options.get("labels")
        files = [*bad[:_MOST_FILES_OFFERED], *(f.path for f in found if str(f.path) != labels)]
        shown = replace(shown, files=list(dict.fromkeys(files)))
        for file in [request.shown] if request.shown else shown.files:
            with naming(file):
                reader = Readers({}).claiming(file) if files[1:] else Readers({}).for_file(file)
                if reader:
                    kind = type(reader)
                    shown = replace(shown, file=file, reader=kind)
                    own = own_options(request.options, kind)
                    return replace(shown, preview=kind(**own).preview(file, Task(monitor=monitor)))
    return shown


def _plot(data: Dataset) -> Plot:
    rows = np.arange(0, len(data), len(data) // _MOST_CURVES_DRAWN + 1)
    classes = (
        data.target(name, "classification")
        for name, column in data.columns.items()
        if evident_goal(column) == "classification" and 1 < len(np.unique(column)) <= _MOST_COLOURS
    )
    target: Target | None = next(classes, None)
    axes = data.curves.axes
    title = f"{len(rows)} of the curves" if len(rows) < len(data) else ""
    y_label = axes.channels[0] if len(axes.channels) > 1 else axes.y_label
    bundle = Bundle(data.curves[rows], colour=0 if target is None else target[rows])
    return Plot(title, axes.x_label, y_label, (bundle,))
