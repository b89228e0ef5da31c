"""Made-up curves whose truth is known."""

from typing import Any

from fdagui.data import Dataset
from fdagui.plugin import Simulator
from fdagui.plugin.registry import registry
from fdagui.recipes.text import validated


def simulate(id: str, seed: int = 0, **parameters: Any) -> Dataset:
    """Curves from an installed simulator, such as `simulate("brownian", curves=1000)`."""
    return validated(registry().find(id, Simulator, "simulator"), parameters).simulate(seed)
