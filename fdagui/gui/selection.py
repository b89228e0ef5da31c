from fdagui.workspace.selection import CurveSelection

__all__ = ["CurveSelection"]
