"""Opening data through the installed readers."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from fdagui.analysis.registry import registry
from fdagui.data import Dataset, InputError, Source
from fdagui.plugin import Reader, Task
from fdagui.plugin.task import Monitor


def read(
    *paths: str | Path | Iterable[str | Path],
    where: str | list[str] | None = None,
    monitor: Monitor | None = None,
    **options: object,
) -> Dataset:
    """Open files or folders as one Dataset."""
    [path] = [
        Path(p) for given in paths for p in ([given] if isinstance(given, str | Path) else given)
    ]
    try:
        data = registry().find("table", Reader)().read(path, Task(monitor=monitor or Monitor()))
    except (OSError, InputError) as error:
        raise InputError(f"{path.name}: {error}") from error
    for condition in [where] if isinstance(where, str) else where or []:
        data = data.take(np.flatnonzero(data.matching(condition)))
    source = Source((str(path.absolute()),), {"where": where} if where else {})
    return replace(data, name=path.name, source=source)
