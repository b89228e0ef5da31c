"""What commands print. Results go to standard output; notes and progress to standard error."""

import json
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout

from fdagui.plugin import Table
from fdagui.plugin.result import plain
from fdagui.plugin.task import Monitor, Progress
from fdagui.plugin.views import shown


def print_json(content: object) -> None:
    print(json.dumps(plain(content), allow_nan=False))


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)


def print_table(table: Table, titled: bool = True) -> None:
    """Columns that line up, with numbers to the right."""
    columns = []
    for name, *cells in zip(table.header, *table.cells, strict=True):
        texts = [str(name), *map(shown, cells)]
        width = max(map(len, texts))
        pad = str.rjust if any(isinstance(cell, int | float) for cell in cells) else str.ljust
        columns.append([pad(text, width) for text in texts])
    if titled:
        print(f"\n{table.title}")
    for row in zip(*columns, strict=True):
        print(("  " * titled + "  ".join(row)).rstrip())


@contextmanager
def progress() -> Iterator[Monitor]:
    """A monitor that draws one line if standard error is a terminal, and stops work on Ctrl-C."""
    live = sys.stderr.isatty()
    monitor = Monitor(_draw if live else None)
    try:
        # Whatever a plugin prints must not get among the results.
        with redirect_stdout(sys.stderr):
            yield monitor
    finally:
        monitor.cancel()
        if live:
            _overwrite("")


def _draw(progress: Progress) -> None:
    left = progress.seconds_left
    wait = "" if left is None else f"{left:.0f} s" if left < 120 else f"{left / 60:.0f} min"
    _overwrite(f"{progress.fraction:4.0%}  {wait and f'about {wait} left  '}{progress.message}")


def _overwrite(line: str) -> None:
    width = shutil.get_terminal_size().columns - 1
    print(f"\r{line[:width]:{width}}\r", end="", file=sys.stderr, flush=True)
