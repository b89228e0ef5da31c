"""A value that takes a while, and that a caller may never need."""

import threading
from collections.abc import Callable
from typing import Any, Generic, TypeAlias, TypeVar

from fdagui.plugin.task import Monitor

Kept = TypeVar("Kept")


class Later(Generic[Kept]):
    """`work(monitor)` runs once, when the value is first asked for. Files hold the value."""

    def __init__(self, work: Callable[[Monitor], Kept]) -> None:
        self._work: Callable[[Monitor], Kept] | None = work
        self._lock = threading.RLock()

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Kept]]:
        return now, (self.get(),)

    @property
    def ready(self) -> bool:
        return self._work is None

    def get(self, monitor: Monitor | None = None) -> Kept:
        with self._lock:
            if self._work:
                self._value, self._work = self._work(monitor or Monitor()), None
        return self._value


MaybeLater: TypeAlias = Kept | Later[Kept]


def now(value: MaybeLater[Kept], monitor: Monitor | None = None) -> Kept:
    return value.get(monitor) if isinstance(value, Later) else value
