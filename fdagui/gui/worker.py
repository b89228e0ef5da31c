"""Work on other threads, with every answer delivered on the window's thread."""

import threading
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from fdagui.plugin.task import Cancelled, Monitor, Progress

Answer = TypeVar("Answer")

_running: set["Job[Any]"] = set()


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


def post(owner: QObject, call: Callable[[], object]) -> None:
    """From a job's thread: make a call on the window's, unless `owner` is gone by then."""
    _courier().posted.emit(lambda: isValid(owner) and call())


def _reraise(error: Exception) -> None:
    raise error


class Job(Generic[Answer]):
    """Starts `work(monitor)` at once. `work` must not touch Qt.

    Nothing is delivered once `owner` is deleted or the job is abandoned. Work that raises
    Cancelled gets `on_end` alone, which otherwise follows `on_done` or `on_failure`.
    """

    def __init__(
        self,
        owner: QObject,
        work: Callable[[Monitor], Answer],
        on_done: Callable[[Answer], object],
        on_failure: Callable[[Exception], object] = _reraise,
        on_progress: Callable[[Progress], object] | None = None,
        on_end: Callable[[], object] | None = None,
    ) -> None:
        # The job holds these until it has ended, so that no widget is freed on the worker thread.
        self._owner, self._work = owner, work
        self._on_done, self._on_failure, self._on_end = on_done, on_failure, on_end
        self._courier = _courier()
        self._abandoned = False
        self.monitor = Monitor(partial(self._post, on_progress) if on_progress else None)
        self._thread = threading.Thread(target=self._run, name="fdagui job", daemon=True)
        _running.add(self)
        self._thread.start()

    def cancel(self) -> None:
        """Ask the work to stop. Whatever it still returns is delivered."""
        self.monitor.cancel()

    def abandon(self) -> None:
        """Ask the work to stop, and drop its answer."""
        self._abandoned = True
        self.cancel()

    def _post(self, callback: Callable[..., object], *arguments: object) -> None:
        self._courier.posted.emit(partial(self._call, callback, *arguments))

    def _call(self, callback: Callable[..., object] | None, *arguments: object) -> None:
        if callback and not self._abandoned and isValid(self._owner):
            callback(*arguments)

    def _run(self) -> None:
        outcome: partial[None] = partial(self._end, None)
        try:
            outcome = partial(self._end, self._on_done, self._work(self.monitor))
        except Cancelled:
            pass
        except Exception as error:
            outcome = partial(self._end, self._on_failure, error)
        finally:
            self._courier.posted.emit(outcome)

    def _end(self, callback: Callable[..., object] | None, *arguments: object) -> None:
        self._thread.join()
        _running.discard(self)
        try:
            self._call(callback, *arguments)
        finally:
            self._call(self._on_end)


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
        on_failure: Callable[[Exception], object] = _reraise,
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
        if not self._cancel_running:
            self._next()

    def drop(self) -> None:
        """Nothing that was started so far is delivered."""
        self._turn += 1
        self._waiting = None
        if self._cancel_running:
            self._cancel_running()

    def _next(self) -> None:
        begin, self._waiting, self._cancel_running = self._waiting, None, None
        if begin:
            begin()


def idle() -> bool:
    return not _running


def stop_all(seconds: float) -> bool:
    """Abandon every job, and say whether they all ended in time."""
    deadline = time.monotonic() + seconds
    for job in _running:
        job.abandon()
    for job in _running:
        job._thread.join(max(0, deadline - time.monotonic()))
    return not any(job._thread.is_alive() for job in _running)
