"""A result as the command, or the Python, that gives it again."""

import os
import re
import shlex
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from fdagui.data import Dataset
from fdagui.files import AnyPath
from fdagui.plugin import Analysis, Result
from fdagui.plugin.registry import registry

UNSAVED_PROJECT = "analysis.fdaproject"
_CHECKSUM_DIGITS = 12


def as_command(result: Result, project: AnyPath | None = None, folders: bool = True) -> str:
    """Data that no file holds, such as edited or simulated curves, are read from `project`.

    Without `folders` it does not tell where the user keeps the files.
    """
    data = result.data
    if data.source:
        paths, reading = data.source.paths, data.source.options
    else:
        paths, reading = (_project_path(project),), {"checksum": data.checksum[:_CHECKSUM_DIGITS]}
    request = result.request
    method = registry().of_kind(Analysis).get(request.analysis)
    flags = {name: each.flag for name, each in method.parameters().items()} if method else {}
    options = [
        (flags.get(name) or f"--{name.replace('_', '-')}", value)
        for name, given in {
            **reading,
            **_exclusions(data),
            **_answers(data),
            **_settings(result),
        }.items()
        for value in (given if isinstance(given, list | tuple) else [given])
    ]
    short = {} if folders else _short_names([*paths, *(str(value) for _, value in options)])
    words = [request.analysis, *(_quoted(short.get(path, path)) for path in paths)]
    words += (_option(flag, short.get(str(value), value)) for flag, value in options)
    return " ".join(["fdagui", *words])


def _short_names(words: list[str]) -> dict[str, str]:
    """For each absolute path, as few of its last parts as tell it from the others."""
    parts = {word: Path(word).parts for word in words if Path(word).is_absolute()}
    kept = 1
    while len({each[-kept:] for each in parts.values()}) < len(set(parts.values())):
        kept += 1
    names = {word: str(Path(*each[-kept:])) for word, each in parts.items()}
    return {word: f"./{name}" if name.startswith("-") else name for word, name in names.items()}


def as_python(result: Result, project: AnyPath | None = None) -> str:
    """A script that leaves the same result in `result`."""
    data = result.data
    if data.source:
        opened = _call("fdagui.read", *data.source.paths, **data.source.options)
    else:
        version = _call("data_with", data.checksum[:_CHECKSUM_DIGITS])
        opened = f"{_call('fdagui.load_project', _project_path(project))}.{version}"
    arguments = _arguments(**_settings(result))
    lines = ["import fdagui", "", f"data = {opened}"]
    if data.excluded:
        lines[:0] = ["from dataclasses import replace", ""]
        lines.append(f"data = replace(data, excluded={tuple(map(int, data.excluded))})")
    if data.answers:
        lines.append(f"data = data.answering({data.answers!r})")
    lines.append(f"result = fdagui.analyse({result.request.analysis!r}, data, {arguments})")
    lines += ["print(result.verdict)", ""]
    return "\n".join(lines)


def _settings(result: Result) -> dict[str, Any]:
    return {**result.request.settings, "seed": result.request.seed}


def _answers(data: Dataset) -> dict[str, list[str]]:
    return {"answer": [f"{name}={'yes' if said else 'no'}" for name, said in data.answers.items()]}


def _exclusions(data: Dataset) -> dict[str, str]:
    """By id where ids say it without doubt, and by position where they do not."""
    if not data.excluded:
        return {}
    uses, ids = Counter(data.ids), [data.ids[row] for row in data.excluded]
    if all(uses[id] == 1 and "," not in id and id == id.strip() for id in ids):
        return {"exclude": ",".join(ids)}
    return {"exclude_rows": ",".join(str(row + 1) for row in data.excluded)}


def _option(flag: str, value: object) -> str:
    if value is False:
        return f"--no-{flag[2:]}"
    # A value that starts with a dash would pass for an option.
    joint = "=" if str(value).startswith("-") else " "
    return flag if value is True else f"{flag}{joint}{_quoted(str(value))}"


def _project_path(project: AnyPath | None) -> str:
    return UNSAVED_PROJECT if project is None else str(Path(project).absolute())


def _quoted(word: str) -> str:
    if os.name != "nt":
        return shlex.quote(word)
    # list2cmdline quotes for spaces alone, but the shell also acts on characters such as |.
    quoted = subprocess.list2cmdline([word])
    return quoted if quoted.startswith('"') or re.fullmatch(r"[\w.:\\-]+", word) else f'"{quoted}"'


def _arguments(*values: object, **keywords: object) -> str:
    return ", ".join([*map(repr, values), *(f"{k}={value!r}" for k, value in keywords.items())])


def _call(function: str, *values: object, **keywords: object) -> str:
    return f"{function}({_arguments(*values, **keywords)})"
