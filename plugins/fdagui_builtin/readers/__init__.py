"""Readers for tables and instrument files."""

from fdagui.plugin import Method, hookimpl
from fdagui_builtin.readers.table import TableReader


@hookimpl
def fdagui_methods() -> list[type[Method]]:
    return [TableReader]
