"""Work on another thread, whose answers come back on the thread that owns the workspace."""

import queue
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeAlias, TypeVar

from fdagui.plugin.task import Cancelled, Monitor, Progress, work_is_left

Answer = TypeVar("Answer")
Deliver: TypeAlias = Callable[[Callable[[], object]], None]
"""Called on any thread, it has the owning thread make a call. The window uses its event loop."""

_running: set["BackgroundJob[Any]"] = set()


def reraise(error: Exception) -> None:
    raise error


class BackgroundJob(Generic[Answer]):
    """Starts `work(monitor)` at once. Nothing is delivered once the job is abandoned.

    Work that raises Cancelled gets `on_end` alone, which otherwise follows `on_done` or
    `on_failure`.
    """

    def __init__(
        self,
        deliver: Deliver,
        work: Callable[[Monitor], Answer],
        on_done: Callable[[Answer], object],
        on_failure: Callable[[Exception], object] = reraise,
        on_progress: Callable[[Progress], object] | None = None,
        on_end: Callable[[], object] | None = None,
    ) -> None:
        # The job holds these until it has ended, so that no widget is freed on the worker thread.
        self._deliver, self._work = deliver, work
        self._on_done, self._on_failure, self._on_end = on_done, on_failure, on_end
        self._abandoned = False
        self.monitor = Monitor(partial(self._post, on_progress) if on_progress else None)
        self._thread = threading.Thread(target=self._run, name="fdagui job", daemon=True)
        _running.add(self)
        self._thread.start()

    @property
    def wanted(self) -> bool:
        return not self._abandoned

    def cancel(self) -> None:
        """Ask the work to stop. Whatever it still returns is delivered."""
        self.monitor.cancel()

    def abandon(self) -> None:
        """Ask the work to stop, and drop its answer."""
        self._abandoned = True
        self.cancel()

    def _post(self, callback: Callable[..., object], *arguments: object) -> None:
        self._deliver(partial(self._call, callback, *arguments))

    def _call(self, callback: Callable[..., object] | None, *arguments: object) -> None:
        if callback and self.wanted:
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
            self._deliver(outcome)

    def _end(self, callback: Callable[..., object] | None, *arguments: object) -> None:
        self._thread.join()
        _running.discard(self)
        try:
            self._call(callback, *arguments)
        finally:
            self._call(self._on_end)


class Inbox:
    """Stands in for an event loop where there is no window."""

    def __init__(self) -> None:
        self._calls: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()

    def deliver(self, call: Callable[[], object]) -> None:
        self._calls.put(call)

    def wait(self) -> None:
        """Make the delivered calls until every job has ended."""
        while not idle():
            self._calls.get()()


def idle() -> bool:
    return not _running


def stop_all(seconds: float) -> bool:
    """Abandon every job, and say whether they all ended in time."""
    deadline = time.monotonic() + seconds
    for job in _running:
        job.abandon()
    for job in _running:
        job._thread.join(max(0, deadline - time.monotonic()))
    return not (any(job._thread.is_alive() for job in _running) or work_is_left())
