"""A copy of unsaved work, offered back after a crash."""

import secrets
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer
from PySide6.QtWidgets import QWidget

from fdagui.files import Stamp
from fdagui.gui.dialogs.messages import explained, log, tell
from fdagui.gui.settings import state_folder
from fdagui.gui.worker import Job
from fdagui.storage.project import PROJECT_SUFFIX, save_project
from fdagui.workspace.projects import as_project
from fdagui.workspace.workspace import Workspace

DELAY_SECONDS = 5.0
SAVED_AS = "saved as"
"""The key, in a copy's state, of the project that it belongs to."""
RETRY_SECONDS = 30.0
STAMPS = "stamps"
"""The key of how that project was last seen on the disk."""
_BUSY_SHARE = 0.1


class Copy:
    """An autosaved file. While it is locked, no other window will offer it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = QLockFile(str(path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # Only a lock whose process has gone is stale.

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def delete(self) -> None:
        with suppress(OSError):
            self.path.unlink()
        self.release()


def orphans() -> Iterator[Copy]:
    """Copies that a window left behind, newest first, each claimed."""
    paths = (state_folder() / "autosave").glob(f"*{PROJECT_SUFFIX}")
    copies = map(Copy, sorted(paths, reverse=True))
    return (copy for copy in copies if copy.claim())


class Autosave(QObject):
    def __init__(
        self, window: QWidget, workspace: Workspace, stamps: dict[str, Stamp | None]
    ) -> None:
        super().__init__(window)
        self._window, self._workspace, self._stamps = window, workspace, stamps
        self.failing = False
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}{PROJECT_SUFFIX}"
        self.copy = Copy(state_folder() / "autosave" / name)
        self._revision = -1
        self._took = 0.0
        self._job: Job[None] | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._save)
        workspace.changed.connect(self._schedule)

    def adopt(self, copy: Copy) -> None:
        """Go on with a recovered copy, so that there is never a moment without one."""
        self.copy.delete()
        self.copy = copy

    def stop(self) -> None:
        self._timer.stop()
        if self._job:
            self._job.abandon()

    def _schedule(self) -> None:
        if self._job:
            return
        if not self._workspace.unsaved:
            self._timer.stop()
            if self._revision >= 0 or self.copy.path.exists():
                self._revision, self._took = -1, 0.0
                self.copy.delete()
        elif self._revision != self._workspace.revision and not self._timer.isActive():
            delay = RETRY_SECONDS if self.failing else DELAY_SECONDS
            self._timer.start(round(1000 * max(delay, self._took / _BUSY_SHARE)))

    def _save(self) -> None:
        project, path, started = as_project(self._workspace), self.copy.path, time.monotonic()
        origin = {SAVED_AS: str(self._workspace.path or ""), STAMPS: dict(self._stamps)}
        project = replace(project, state=project.state | origin)
        self._revision = self._workspace.revision
        with suppress(OSError):  # Saving then fails, and says why.
            path.parent.mkdir(parents=True, exist_ok=True)
        self.copy.claim()

        def ended() -> None:
            self._job, self._took = None, time.monotonic() - started
            self._schedule()

        self._job = Job(
            self,
            lambda monitor: save_project(project, path, monitor),
            lambda _: setattr(self, "failing", False),
            self._failed,
            on_end=ended,
        )

    def _failed(self, error: Exception) -> None:
        """Said once, until a copy has been made again."""
        log.warning("Autosave failed", exc_info=error)
        if not self.failing:
            tell(
                self._window,
                "The safety copy of your work could not be made, so a crash would lose it. Save "
                f"the project now, if need be on another drive.\n\n{explained(error)[0]}\n\n"
                "fdagui will keep trying.",
            )
        self._revision, self.failing = -1, True
