"""A reader."""

import json
from pathlib import Path
from typing import Any

from fdagui.plugin import Dataset, InputError, Reader, Task


class JsonLines(Reader):
    """Reads one curve from each line of JSON.

    A line looks like {"id": "a", "x": [1, 2], "y": [0.5, 0.7], "kind": "pure"}. Every line has the
    same x. Other keys become annotations.
    """

    id = "json_lines"
    title = "JSON Lines"
    extensions = (".jsonl",)

    def read(self, path: Path, task: Task, /) -> Dataset:
        curves: list[dict[str, Any]] = []
        for number, line in enumerate(path.read_bytes().splitlines(), 1):
            task.check()
            if not line.strip():
                continue
            where = f"Line {number} of {path.name}"
            try:
                curve = json.loads(line)
            except ValueError as error:
                raise InputError(f"{where} is not JSON.") from error
            if not isinstance(curve, dict) or not {"id", "x", "y"} <= curve.keys():
                raise InputError(f"{where} needs the keys id, x and y.")
            curves.append(curve)
            if curve["x"] != curves[0]["x"]:
                raise InputError(f"{where} has other x values than the first line.")
        if not curves:
            raise InputError(f"{path.name} is empty.")
        names = dict.fromkeys(key for curve in curves for key in curve)
        columns: dict[str, Any] = {name: [curve.get(name) for curve in curves] for name in names}
        ids, x, values = columns.pop("id"), columns.pop("x")[0], columns.pop("y")
        # This sorts x, and notes gaps and repeats for the report.
        return Dataset.from_arrays(values, x, columns, ids)
