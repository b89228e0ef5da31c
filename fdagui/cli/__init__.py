"""Learn from curves: validated models and reports from spectra and signals.

With no command, or with only files, fdagui opens its window.
"""

import os
import re
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

import fdagui
from fdagui.cli.console import prepare_streams, typed_words
from fdagui.data import InputError, unknown
from fdagui.files import forget_inputs
from fdagui.installation.alerts import alert
from fdagui.installation.qt_libraries import advice_on_libraries

# Each is a module with add_arguments(parser) and run(args), imported only when it is used.
# Every installed analysis is a command too.
COMMANDS = (
    "inspect", "convert", "cycles", "methods", "draw", "predict", "report",
    "install-plugin", "remove-plugin", "new-plugin", "check-plugin", "add-to-menu",
)  # fmt: skip
BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 2, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, or open the window, and return the exit status."""
    prepare_streams()
    forget_inputs()
    try:
        status = _dispatch(typed_words() if argv is None else list(argv))
        print(end="", flush=True)
    except InputError as error:
        alert(str(error))
        return BAD_INPUT
    except MemoryError:
        alert("The memory ran out. Use fewer curves or points.")
        return BAD_INPUT
    except KeyboardInterrupt:
        print("fdagui: Stopped.", file=sys.stderr, flush=True)
        if argv is None and import_module("fdagui.plugin.task").work_is_left():
            os._exit(INTERRUPTED)
        return INTERRUPTED
    except BrokenPipeError:
        # A reader such as `head` has had enough. Python would complain again on leaving.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    except OSError as error:
        alert(str(error))
        return BAD_INPUT
    except SystemExit as leaving:
        # argparse leaves this way after printing help.
        if leaving.code:
            raise
        return 0
    return status


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[:1].upper()}{message[1:]}. See '{self.prog} --help'.")


def _dispatch(words: list[str]) -> int:
    first = words[0] if words else ""
    if first in COMMANDS:
        return _run(first, words[1:])
    if first in ("-h", "--help", "help"):
        print(_overview())
        return 0
    if first == "--version":
        print(f"fdagui {fdagui.__version__}")
        return 0
    # Plugins are loaded only for what could be an id, so that files open the window at once.
    if re.fullmatch(r"\w+", first) and first in _analyses():
        return _run(first, words[1:])
    return _open_window(words)


def _analyses() -> dict[str, Any]:
    from fdagui.plugin import Analysis
    from fdagui.plugin.registry import registry

    # What a plugin prints as it loads must not get among the results.
    with redirect_stdout(sys.stderr):
        return registry().of_kind(Analysis)


def _command(name: str) -> Any:
    if name not in COMMANDS:
        return import_module("fdagui.cli.analysis").AnalysisCommand(_analyses()[name])
    return import_module(f"fdagui.cli.{name.replace('-', '_')}")


def _run(name: str, words: list[str]) -> int:
    command = _command(name)
    parser = _Parser(
        prog=f"fdagui {name}",
        description=command.__doc__,
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
        conflict_handler="resolve",
    )
    # This may load plugins, and what they print must not get among the results.
    with redirect_stdout(sys.stderr):
        command.add_arguments(parser)
    # Checked first, or a mistyped --target would be reported as a missing one.
    options = [option for action in parser._actions for option in action.option_strings]
    for word in words[: words.index("--")] if "--" in words else words:
        if word.startswith("--") and (option := word.partition("=")[0]) not in options:
            raise unknown("option", option, options)
    return int(command.run(parser.parse_intermixed_args(words)) or 0)


def _overview() -> str:
    def listed(names: Iterable[str]) -> str:
        summaries = ((name, str(_command(name).__doc__).partition("\n")[0]) for name in names)
        return "\n".join(f"  {name:15} {summary}" for name, summary in summaries)

    usage = "usage: fdagui [FILE...]\n       fdagui COMMAND [--help] ...\n       fdagui --version"
    commands = f"questions:\n{listed(_analyses())}\n\nother commands:\n{listed(COMMANDS)}"
    return f"{usage}\n\n{__doc__}\n{commands}"


def _open_window(words: list[str]) -> int:
    for position, word in enumerate(words):
        if Path(word).exists():
            continue
        if word.startswith("-"):
            raise InputError(f"'{word}' needs a command before it. See 'fdagui --help'.")
        if position == 0 and not Path(word).suffix and Path(word).name == word:
            raise unknown("command", word, (*_analyses(), *COMMANDS))
        folder = Path(word).parent
        nearest = get_close_matches(word, map(str, folder.iterdir() if folder.is_dir() else ()), 1)
        advice = f" Did you mean '{nearest[0]}'?" if nearest else ""
        raise InputError(f"There is no file '{word}'.{advice}")
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform not in ("win32", "darwin") and not any(map(os.environ.get, displays)):
        raise InputError(
            "There is no display to open the window on. The commands need none: see "
            "'fdagui --help'."
        )
    try:
        from fdagui.gui.app import main as open_window
    except ImportError as error:
        raise InputError(f"The window cannot start: {error}. {advice_on_libraries()}") from error
    return int(open_window([Path(word) for word in words]) or 0)
