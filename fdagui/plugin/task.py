"""How running work reports progress and learns that it was cancelled."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from fdagui.data import Indices, Note, Record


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
        self.cancelled = False

    def __reduce__(self) -> tuple[type["Monitor"], tuple[()]]:
        # Work that is sent to another machine gets a silent monitor.
        return Monitor, ()

    def cancel(self) -> None:
        self.cancelled = True

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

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
