import numpy as np
import pytest

from fdagui.plugin import Target


@pytest.fixture(scope="session")
def blobs():
    """Makes training features, their target and test features. No classes means numbers."""

    def make(classes, curves=60, width=5, seed=0):
        rng = np.random.default_rng(seed)
        features = rng.normal(size=(curves + 20, width)) * np.linspace(2, 0.5, width) + 3
        if not classes:
            y = np.sin(features[:, 0]) + features[:, -1] + 0.2 * rng.normal(size=len(features))
            return features[:curves], Target("y", y[:curves]), features[curves:]
        codes = np.arange(len(features)) % (classes + 1) % classes
        features += rng.normal(size=(classes, width))[codes]
        names = tuple(f"c{k}" for k in range(classes))
        return features[:curves], Target("class", codes[:curves], names), features[curves:]

    return make


@pytest.fixture(scope="session")
def scaled():
    """Centres features and divides them by the root of the first ones' total variance."""
    return lambda train, *others: [
        (each - train.mean(axis=0)) / np.sqrt(train.var(axis=0).sum()) for each in (train, *others)
    ]
