import numpy as np
import pytest


@pytest.fixture(scope="session")
def wiggles():
    """Smooth random curves of 40 points, with a little noise."""
    shapes = np.sin(np.outer(np.arange(1, 6), np.linspace(0.1, 3, 40))) / np.arange(1, 6)[:, None]
    return lambda rng, count: (
        rng.normal(size=(count, 5)) @ shapes + rng.normal(0, 0.05, (count, 40))
    )


@pytest.fixture(scope="session")
def peak():
    return lambda at: np.exp(-(((np.arange(1, 41) - at) / 2) ** 2))
