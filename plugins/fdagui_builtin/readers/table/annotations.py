"""For readers that have yet to follow a move."""

from fdagui_builtin.readers.table.names import unused as unused_name

__all__ = ["unused_name"]
