"""What a check is, and how it says that it has failed."""

import inspect
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fdagui.data import InputError


class Broken(Exception):
    """Raised by a check, with what it found."""


class Check:
    """Decorates a function that raises where a method is at fault. Its docstring is the fix."""

    def __init__(self, run: Callable[[Any], None]) -> None:
        self.run = run
        self.name = run.__name__.replace("_", " ")
        self.fix = " ".join((inspect.getdoc(run) or "").split())

    @staticmethod
    @contextmanager
    def on(what: str) -> Iterator[None]:
        """Adds what was being tried to any fault other than a refusal."""
        try:
            yield
        except InputError:
            raise
        except Exception as fault:
            raise Broken(f"{explained(fault)} [{what}]") from fault


def require(condition: object, problem: str) -> None:
    if not condition:
        raise Broken(problem)


def explained(fault: Exception) -> str:
    """A check's own words; for any other error, its type and the line that raised it."""
    if isinstance(fault, Broken):
        return str(fault)
    frames = traceback.extract_tb(fault.__traceback__)
    # A line of the method says more than one deep inside numpy.
    own = [frame for frame in frames if "site-packages" not in Path(frame.filename).parts]
    frame = (own or frames)[-1]
    return f"{type(fault).__name__} at {Path(frame.filename).name}:{frame.lineno}: {fault}"
