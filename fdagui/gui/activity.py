"""Long work that the user can watch and cancel in the status bar."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QProgressBar, QWidget

from fdagui.gui.dialogs.messages import show_error
from fdagui.gui.widgets import Elided, button, label, named, row
from fdagui.gui.worker import Job
from fdagui.plugin.task import Monitor, Progress
from fdagui.workspace.jobs import Answer

_STEPS = 1_000


@dataclass(eq=False)
class Activity:
    title: str
    cancel: Callable[[], object]
    progress: Progress | None = None
    cancelled: bool = False


class ActivityBar(QWidget):
    """Shows the newest activity, or else the last piece of news."""

    def __init__(self) -> None:
        super().__init__()
        self._activities: list[Activity] = []
        self._news = ""
        self._file: Path | None = None
        self._open = button(
            "Open it", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._file)))
        )
        self.text, self._time = Elided(role="muted"), label(role="muted")
        self._bar = named(QProgressBar(textVisible=False), "Progress")
        self._bar.setFixedWidth(200)
        self.cancel_button = button("Cancel", self.cancel, "Stop. Auto keeps what it has done.")
        self.setStyleSheet("QPushButton { padding: 1px 10px }")
        self.setLayout(
            row(self._bar, self.cancel_button, self._time, self.text, self._open, None, spacing=10)
        )
        self.setContentsMargins(8, 0, 8, 0)
        self.setMinimumHeight(self.cancel_button.sizeHint().height() + 2)
        self._show()

    @property
    def busy(self) -> bool:
        return bool(self._activities)

    @property
    def under_way(self) -> list[str]:
        return [activity.title for activity in self._activities if not activity.cancelled]

    def start(
        self,
        title: str,
        work: Callable[[Monitor], Answer],
        on_done: Callable[[Answer], object],
        on_failure: Callable[[Exception], object] | None = None,
        on_end: Callable[[], object] = lambda: None,
    ) -> Job[Answer]:
        def ended() -> None:
            self.end(activity)
            on_end()

        job = Job(
            self,
            work,
            on_done,
            on_failure or (lambda error: show_error(self.window(), error)),
            lambda progress: self.advance(activity, progress),
            ended,
        )
        activity = self.begin(title, job.cancel)
        return job

    def begin(self, title: str, cancel: Callable[[], object]) -> Activity:
        """For work that runs its own jobs."""
        self._activities.append(Activity(title, cancel))
        self.announce("")
        return self._activities[-1]

    def advance(self, activity: Activity, progress: Progress) -> None:
        activity.progress = progress
        self._show()

    def end(self, activity: Activity) -> None:
        self._activities.remove(activity)
        self._show()

    def announce(self, news: str, file: Path | None = None) -> None:
        """With a file, a button offers to open it."""
        self._news, self._file = news, file
        self._show()

    def cancel(self) -> None:
        if self._activities:
            activity = self._activities[-1]
            activity.cancelled = True
            activity.cancel()
            self._show()

    def _show(self) -> None:
        for widget in (self._bar, self.cancel_button):
            widget.setVisible(self.busy)
        self._open.setVisible(bool(self._file) and not self.busy)
        activity = self._activities[-1] if self.busy else None
        progress = activity.progress if activity else None
        self._time.setText(time_left(progress.seconds_left) if progress else "")
        self._time.setVisible(bool(self._time.text()))
        if not activity:
            self.text.setText(self._news)
            return
        detail = "Stopping…" if activity.cancelled else progress.message if progress else ""
        self.text.setText("  ·  ".join(filter(None, (activity.title, detail))))
        self.cancel_button.setEnabled(not activity.cancelled)
        fraction = progress.fraction if progress else 0
        self._bar.setRange(0, _STEPS if fraction else 0)
        self._bar.setValue(round(fraction * _STEPS))


def time_left(seconds: float | None) -> str:
    if seconds is None or seconds < 1:
        return ""
    for size, unit in ((3_600, "h"), (60, "min")):
        if seconds >= 1.5 * size:
            return f"about {seconds / size:.0f} {unit} left"
    return f"about {seconds:.0f} s left"
