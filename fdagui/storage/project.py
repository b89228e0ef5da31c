"""Projects as .fdaproject files: the data, every result with its models, and the user's notes."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from fdagui.data import Array, Dataset, InputError, Record, listing
from fdagui.figures.style import FigureStyle
from fdagui.files import AnyPath, Stamp, protect, stamp_of
from fdagui.plugin import Result
from fdagui.plugin.task import Monitor
from fdagui.storage.archive import read_archive, refusing_damage, write_archive
from fdagui.storage.model_file import still_predicts

PROJECT_SUFFIX = ".fdaproject"


class ChangedOnDisk(InputError):
    """Someone else has saved the project's file since it was opened or saved here."""


class Run(Record):
    result: Result
    name: str = ""
    comment: str = ""
    check: Array | None = None
    """What the model predicted when it was first saved. Keep it, or a change would go unnoticed."""


@dataclass(frozen=True)
class Project:
    data: Dataset
    runs: tuple[Run, ...] = ()
    notes: str = ""
    """The user's own."""
    state: dict[str, Any] = field(default_factory=dict)
    """Whatever the window needs to reopen as it was left. Lists come back as tuples."""
    missing_plugins: tuple[str, ...] = ()
    """Found on opening. Their runs can be read and saved again, but cannot predict."""
    warnings: tuple[str, ...] = ()
    """What to tell the user on opening."""
    stamps: dict[str, Stamp | None] = field(default_factory=dict)
    """The state in which this project last saw each file that it was opened from or saved to."""

    @property
    def figure_style(self) -> FigureStyle:
        return FigureStyle(**self.state.get("figure_style", {}))

    def data_with(self, checksum: str) -> Dataset:
        """The data whose checksum begins like this, with no exclusions and no answers."""
        for data in (self.data, *(run.result.data for run in self.runs)):
            if data.checksum.startswith(checksum.lower()):
                return replace(data, excluded=(), answers={})
        raise InputError(f"The project holds no data with the checksum {checksum}.")


def save_project(
    project: Project, path: AnyPath, monitor: Monitor | None = None, overwrite: bool = False
) -> None:
    """Write everything needed to reopen the work, with no refit and without the source files.

    Without `overwrite`, a file that has changed since the project last saw it raises ChangedOnDisk.
    """
    monitor = monitor or Monitor()
    runs = tuple(_ready_to_save(run, monitor) for run in project.runs)
    root = {"data": project.data, "runs": runs, "notes": project.notes, "state": project.state}
    key, now = _key(path), stamp_of(path)
    if not overwrite and now and project.stamps.get(key, now) != now:
        raise ChangedOnDisk(
            f"'{path}' has changed since it was opened here. Use another name, or overwrite=True."
        )
    write_archive(path, "project", root, monitor)
    project.stamps[key] = stamp_of(path)


def load_project(path: AnyPath, monitor: Monitor | None = None, verify: bool = True) -> Project:
    """Open a project. A missing plugin or a changed method gives `warnings`, not an error.

    Turn `verify` off to skip the models' check predictions where no model will be used.
    """
    stamps = {_key(path): stamp_of(path)}
    root, missing = read_archive(path, "project", monitor or Monitor())
    with refusing_damage(path, "project"):
        project = Project(**root, stamps=stamps)
        for data in (project.data, *(run.result.data for run in project.runs)):
            protect(_sources(data))
        warnings = [
            f"The model of '{run.name or run.result.name}' no longer gives the predictions that "
            "were stored with it, because a method has changed. Run it again before using it."
            for run in project.runs
            if verify and _has_changed(run, bool(missing))
        ]
    if missing:
        warnings.append(
            f"This project uses a plugin that is missing, off or has changed: {listing(missing)}. "
            "Its results are shown and will be saved again, but their models cannot predict."
        )
    return replace(project, missing_plugins=tuple(missing), warnings=tuple(warnings))


def _key(path: AnyPath) -> str:
    return str(Path(path).expanduser().resolve())


def _sources(data: Dataset) -> Iterable[AnyPath]:
    if data.read_from or not data.source:
        return data.read_from
    # Format 1 has only the paths as they were given.
    given = map(Path, filter(None, [*data.source.paths, data.source.options.get("labels")]))
    return [file for path in given for file in (path.rglob("*") if path.is_dir() else [path])]


def _ready_to_save(run: Run, monitor: Monitor) -> Run:
    _complete(run.result, monitor)
    if run.check is None and run.result.models:
        # A run must still be saved while its plugin is missing.
        with suppress(InputError):
            return replace(run, check=run.result.model.check_outputs())
    return run


def _complete(result: Result, monitor: Monitor) -> None:
    """Views are stored, and take a moment each: work them out where Cancel is heard."""
    result.complete(monitor)
    for each in (*result.children, *result.parts):
        _complete(each, monitor)


def _has_changed(run: Run, plugins_are_missing: bool) -> bool:
    model = run.result.model
    try:
        return model is not None and run.check is not None and not still_predicts(model, run.check)
    except Exception:
        # Whatever a plugin's code does now, the rest of the project must open.
        return not plugins_are_missing
