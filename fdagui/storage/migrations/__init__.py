"""Upgrades from earlier formats: one module for each version, oldest first."""

from typing import Any

from fdagui.storage.migrations import version2

_ROOT_UPGRADES = {2: version2.root}


def upgraded_root(root: dict[str, Any], version: int) -> dict[str, Any]:
    """What a file holds beside its records, which were upgraded as they were read."""
    for to, step in _ROOT_UPGRADES.items():
        root = step(root) if version < to else root
    return root
