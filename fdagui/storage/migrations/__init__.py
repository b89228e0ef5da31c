"""Upgrades from earlier formats: one module for each version, oldest first."""

from fdagui.storage.migrations import version2

__all__ = ["version2"]
