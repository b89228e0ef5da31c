"""Work on other threads, with every answer delivered on the window's thread."""

from collections.abc import Callable
from functools import cache

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from shiboken6 import isValid

from fdagui.plugin.task import Monitor, Progress
from fdagui.workspace.jobs import Answer, BackgroundJob, Deliver, reraise


class _Courier(QObject):
    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def _deliver(self, call: Callable[[], object]) -> None:
        call()


@cache
def _courier() -> _Courier:
    return _Courier()


def window_thread() -> Deliver:
    """Call this on the window's thread. What it returns then works on any."""
    return _courier().posted.emit


class Job(BackgroundJob[Answer]):
    """Work for a widget, which hears nothing once it is deleted. `work` must not touch Qt."""

    def __init__(
        self,
        owner: QObject,
        work: Callable[[Monitor], Answer],
        on_done: Callable[[Answer], object],
        on_failure: Callable[[Exception], object] = reraise,
        on_progress: Callable[[Progress], object] | None = None,
        on_end: Callable[[], object] | None = None,
    ) -> None:
        self._owner = owner
        super().__init__(window_thread(), work, on_done, on_failure, on_progress, on_end)

    @property
    def wanted(self) -> bool:
        return super().wanted and isValid(self._owner)


class Latest:
    """Jobs of which only the newest matters. One runs at a time, so they never pile up."""

    def __init__(self, owner: QObject) -> None:
        self._owner = owner
        self._cancel_running: Callable[[], None] | None = None
        self._waiting: Callable[[], None] | None = None
        self._turn = 0

    def start(
        self,
        work: Callable[[Monitor], Answer],
        on_done: Callable[[Answer], object],
        on_failure: Callable[[Exception], object] = reraise,
    ) -> None:
        self.drop()
        turn = self._turn

        def begin() -> None:
            self._cancel_running = Job(
                self._owner,
                work,
                lambda answer: turn == self._turn and on_done(answer),
                lambda error: turn == self._turn and on_failure(error),
                on_end=self._next,
            ).cancel

        self._waiting = begin
        # Begun at once, it would compete with the other panels that follow the same change.
        QTimer.singleShot(0, self._owner, self._next_if_idle)

    def drop(self) -> None:
        """Nothing that was started so far is delivered."""
        self._turn += 1
        self._waiting = None
        if self._cancel_running:
            self._cancel_running()

    def _next_if_idle(self) -> None:
        if not self._cancel_running:
            self._next()

    def _next(self) -> None:
        begin, self._waiting, self._cancel_running = self._waiting, None, None
        if begin:
            begin()
