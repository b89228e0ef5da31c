"""The reference problems on one grid, each with a training and a test set."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from harness import data_file

import fdagui

CLASSES = (
    "basicmotions", "canadian_temperature", "coffee_origin_ftir", "coffee_ucr", "ecg200", "flours",
    "fungi", "growth", "gunpoint", "mayonnaise", "medflies", "phoneme150", "phoneme256_aa_ao",
    "tecator", "trace", "wheat",
)  # fmt: skip
NUMBERS = {
    "beer": ("y",),
    "canadian_temperature": ("latitude", "log10_annual_precip"),
    "corn": ("moisture", "oil", "protein", "starch"),
    "gasoline": ("octane",),
    "tecator": ("fat", "water", "protein"),
    "wheat": ("protein", "moisture"),
}
UNSEEN = "acsf1", "arrow_head", "italy_power_demand", "osuleaf", "unit_test"
"""Sets of the UCR archive that come with aeon, and that had no part in Auto's design."""


def with_split(name: str) -> fdagui.Dataset:
    """The set's own split, or else a seeded third of each class for testing."""
    data = fdagui.read(data_file(name))
    if "split" in data.columns:
        return data
    strata = data.columns.get("class", np.zeros(len(data)))
    order = np.lexsort((np.random.default_rng(0).random(len(data)), strata))
    split = np.full(len(data), "train")
    split[order[1::3]] = "test"
    return replace(data, columns={**data.columns, "split": split})


def problems(goal: str) -> Iterator[tuple[str, fdagui.Dataset, str]]:
    """Each problem's name, data and target."""
    targets = dict.fromkeys(CLASSES, ("class",)) if goal == "classification" else NUMBERS
    for name, columns in targets.items():
        data = with_split(name)
        for column in columns:
            yield (name if column == "class" else f"{name}, {column}"), data, column


def unseen_problems() -> Iterator[tuple[str, fdagui.Dataset, str]]:
    from aeon import datasets

    for name in UNSEEN:
        load = getattr(datasets, f"load_{name}")
        (train, known), (test, truth) = load(split="train"), load(split="test")
        columns = {
            "class": [*known, *truth],
            "split": ["train"] * len(train) + ["test"] * len(test),
        }
        values = np.concatenate([train, test])[:, 0]
        yield name, fdagui.Dataset.from_arrays(values, columns=columns), "class"
