"""How running work reports progress and learns that it was cancelled."""

import contextvars
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from fdagui.data import Indices, Note, Record

Answer = TypeVar("Answer")

_WORKER = "fdagui work"
_POLL_SECONDS = 0.05


def work_is_left() -> bool:
    """Whether cancelled work still runs. Python would wait for it before leaving."""
    return any(thread.name == _WORKER for thread in threading.enumerate())


class Cancelled(Exception):
    """Raised inside work that the user has cancelled."""


class Progress(Record):
    message: str
    fraction: float
    seconds_left: float | None


class Monitor:
    """The caller's handle on running work. Safe to use from any thread."""

    def __init__(self, on_progress: Callable[[Progress], None] | None = None) -> None:
        self._on_progress = on_progress
        self._lock = threading.Lock()
        self._started = time.monotonic()
        self._reported = 0.0
        self._done = self._total = 0.0
        self._message = ""
        self._heard: set[threading.Thread] = set()
        self.cancelled = False

    def __reduce__(self) -> tuple[type["Monitor"], tuple[()]]:
        # Work that is sent to another machine gets a silent monitor.
        return Monitor, ()

    def cancel(self) -> None:
        self.cancelled = True

    def check(self) -> None:
        if self.cancelled:
            self._heard.add(threading.current_thread())
            raise Cancelled

    def run(self, work: Callable[[], Answer], patience: float = 1.0) -> Answer:
        """Do the work on another thread, so that Cancel and Ctrl-C need not wait for it.

        Work that has not noticed a cancellation within `patience` seconds is left to end alone. So
        it must change nothing that others can see.
        """
        answer: Future[Answer] = Future()

        def attempt() -> None:
            try:
                answer.set_result(work())
            except BaseException as fault:
                answer.set_exception(fault)

        context = contextvars.copy_context()
        thread = threading.Thread(target=context.run, args=(attempt,), name=_WORKER)
        try:
            thread.start()
            # Windows cannot interrupt a wait that has no time limit.
            while not wait([answer], _POLL_SECONDS).done:
                if self.cancelled and thread not in self._heard:
                    self._heard.add(threading.current_thread())
                    if (patience := patience - _POLL_SECONDS) < 0:
                        raise Cancelled
        except KeyboardInterrupt:
            self.cancel()
            raise
        return answer.result()

    def expect(self, units: float) -> None:
        """Announce more work, in any unit that `advance` then uses too."""
        with self._lock:
            self._total += units

    def advance(self, units: float = 0, message: str = "") -> None:
        """Record finished work, and raise Cancelled if the user has asked to stop."""
        self.check()
        now = time.monotonic()
        with self._lock:
            self._done += units
            self._message = message or self._message
            if self._on_progress is None or now - self._reported < 0.05:
                return
            self._reported = now
            fraction = min(self._done / self._total, 1.0) if self._total else 0.0
        left = (now - self._started) * (1 - fraction) / fraction if fraction else None
        self._on_progress(Progress(self._message, fraction, left))


@dataclass(frozen=True)
class Task:
    """What a method may know about the work that it is part of."""

    seed: int = 0
    groups: Indices | None = None
    """For each training curve, a number shared by curves that must never be split."""
    monitor: Monitor = field(default_factory=Monitor)
    notes: list[str] = field(default_factory=list)

    def check(self) -> None:
        """Call between steps of long work: raises Cancelled if the user has asked to stop."""
        self.monitor.check()

    def rng(self) -> np.random.Generator:
        """A fresh generator, so that a fit does not depend on what ran before it."""
        return np.random.default_rng(self.seed)

    def note(self, text: str, code: str = "method") -> None:
        """Tell the user something about this fit. It reaches the report."""
        self.notes.append(Note(code, text))
