"""How the workspace tells its observers of a change."""

from collections.abc import Callable
from typing import Generic, ParamSpec

Arguments = ParamSpec("Arguments")


class Event(Generic[Arguments]):
    """Observers are called at once, in the order in which they connected."""

    def __init__(self) -> None:
        self._observers: list[Callable[Arguments, object]] = []

    def connect(self, observer: Callable[Arguments, object]) -> None:
        self._observers.append(observer)

    def disconnect(self, observer: Callable[Arguments, object]) -> None:
        self._observers.remove(observer)

    def emit(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        for observer in tuple(self._observers):
            observer(*args, **kwargs)
