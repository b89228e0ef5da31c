"""A result as the command, or the Python, that gives it again."""

import os
import re
import shlex
import subprocess
from collections import Counter
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any, TypeAlias

from fdagui.data import Dataset
from fdagui.files import AnyPath
from fdagui.predict.early.decision import EarlyResult
from fdagui.predict.validated import Result
from fdagui.predict.validation.settings import Plan

AnyResult: TypeAlias = Result | EarlyResult

UNSAVED_PROJECT = "analysis.fdaproject"
_CHECKSUM_DIGITS = 12


def as_command(result: AnyResult, project: AnyPath | None = None) -> str:
    """Data that no file holds, such as edited or simulated curves, are read from `project`."""
    data = result.data
    if data.source:
        paths, reading = data.source.paths, data.source.options
    else:
        paths, reading = (_project_path(project),), {"checksum": data.checksum[:_CHECKSUM_DIGITS]}
    analysis = {"target": result.plan.target, "recipe": result.recipe, **_settings(result)}
    words = ["early" if isinstance(result, EarlyResult) else "run", *map(_quoted, paths)]
    for name, given in {**reading, **_exclusions(data), **analysis}.items():
        words += (_option(name, v) for v in (given if isinstance(given, list | tuple) else [given]))
    return " ".join(["fdagui", *words])


def as_python(result: AnyResult, project: AnyPath | None = None) -> str:
    """A script that leaves the same result in `result`."""
    data = result.data
    if data.source:
        opened = _call("fdagui.read", *data.source.paths, **data.source.options)
    else:
        version = _call("data_with", data.checksum[:_CHECKSUM_DIGITS])
        opened = f"{_call('fdagui.load_project', _project_path(project))}.{version}"
    function = "early" if isinstance(result, EarlyResult) else "evaluate"
    arguments = _arguments(result.plan.target, result.recipe, **_settings(result))
    lines = ["import fdagui", "", f"data = {opened}"]
    if data.excluded:
        lines[:0] = ["from dataclasses import replace", ""]
        lines.append(f"data = replace(data, excluded={tuple(map(int, data.excluded))})")
    lines += [f"result = fdagui.{function}(data, {arguments})", "print(result.verdict)", ""]
    return "\n".join(lines)


def _settings(result: AnyResult) -> dict[str, Any]:
    """The keywords of `evaluate` or `early`, which are also the options of their commands."""
    plan = result.plan
    always = ("cv", "seed")
    settings = {
        field.name.replace("goal", "task"): value
        for field in fields(Plan)
        if field.default is not MISSING
        and ((value := getattr(plan, field.name)) != field.default or field.name in always)
    }
    if plan.test:
        settings = {name: v for name, v in settings.items() if name not in ("cv", "repeats")}
    if isinstance(result, EarlyResult):
        margin = {"margin": result.margin} if result.rule == "margin" else {}
        return {**settings, "repeats": plan.repeats, "rule": result.rule, **margin}
    # Another recipe in the same comparison may have settled the task.
    if result.task != result.data.target(plan.target).goal:
        settings["task"] = result.task
    return settings


def _exclusions(data: Dataset) -> dict[str, str]:
    """By id where ids say it without doubt, and by position where they do not."""
    if not data.excluded:
        return {}
    uses, ids = Counter(data.ids), [data.ids[row] for row in data.excluded]
    if all(uses[id] == 1 and "," not in id and id == id.strip() for id in ids):
        return {"exclude": ",".join(ids)}
    return {"exclude_rows": ",".join(str(row + 1) for row in data.excluded)}


def _option(name: str, value: object) -> str:
    flag = f"--{name.replace('_', '-')}"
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
