"""Makes the process alike on every platform: its streams, its arguments and its threads."""

import glob
import io
import os
import sys
from pathlib import Path

if sys.platform == "darwin":
    # Folds run in threads, and threadpoolctl cannot hold Apple's BLAS to one thread for each.
    # This must come before numpy is loaded.
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")


def prepare_streams() -> None:
    """Under pythonw there are none, and a console's code page lacks most characters."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def typed_words() -> list[str]:
    """The arguments. No Windows shell expands wildcards, and no name there can hold * or ?."""
    if sys.platform != "win32":
        return sys.argv[1:]
    return [match for word in sys.argv[1:] for match in _matches(word) or [word]]


def _matches(word: str) -> list[str]:
    # Brackets are common in names, and are no wildcard on Windows.
    pattern = word.replace("[", "[[]")
    return sorted(glob.glob(pattern)) if {"*", "?"} & set(word) else []  # noqa: PTH207
