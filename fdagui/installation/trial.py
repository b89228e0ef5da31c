"""Loads a new plugin in a process of its own, where a crash or a hang harms nothing."""

import json
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from fdagui.data import InputError
from fdagui.installation.processes import run_python
from fdagui.plugin.registry import Registry
from fdagui.plugin.task import Monitor

_PATIENCE_SECONDS = 120


def try_loading(module_path: Iterable[str], scratch: Path, monitor: Monitor) -> None:
    """Raise InputError unless the plugin in the path's last folder loads beside all the others."""
    monitor.advance(0, "Trying the plugin")
    answer = scratch / "fault.txt"
    code = (
        "import json, sys; sys.path[:] = json.loads(sys.argv[1]);"
        f"from {__name__} import _write_fault; _write_fault(sys.argv[2])"
    )
    arguments = "-c", code, json.dumps(list(module_path)), answer
    try:
        status, output = run_python(*arguments, monitor=monitor, seconds=_PATIENCE_SECONDS)
    except TimeoutError:
        raise InputError(f"It was still loading after {_PATIENCE_SECONDS} s.") from None
    if not answer.exists():
        raise InputError(f"Loading it ended Python, with status {status}. {output[-300:]}".strip())
    if fault := answer.read_text(encoding="utf-8"):
        raise InputError(fault)


def _write_fault(answer: str) -> None:
    Path(answer).write_text(_fault(), encoding="utf-8", errors="replace")


def _fault() -> str:
    folder = sys.path.pop()
    others = Registry.on_path()
    sys.path.append(folder)
    for package in metadata.distributions(path=[folder]):
        for point in package.entry_points.select(group="fdagui"):
            try:
                plugin = point.load()
                if not any(name.startswith("fdagui_") for name in dir(plugin)):
                    return "It has no hook, such as fdagui_methods, so it would add nothing."
                others.add(plugin, point.value)
            except (Exception, SystemExit) as fault:
                return f"It fails to load. {type(fault).__name__}: {fault}"
    return ""
