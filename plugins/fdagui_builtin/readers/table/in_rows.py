"""For readers that have yet to follow a move."""

from fdagui_builtin.readers.table.x_values import POSITION_NOTE

__all__ = ["POSITION_NOTE"]
