"""What an analysis can leave behind to use on new curves: a data set in, named columns out."""

import os
from typing import Any

import numpy as np

import fdagui
from fdagui.data import Array, Dataset, Record, counted
from fdagui.data.columns import Column
from fdagui.plugin.view_helpers import table_of
from fdagui.plugin.views import Section, Table


class Answers(Record):
    """What a model says about each of some new curves."""

    data: Dataset
    columns: dict[str, Column]
    """One value for each curve. The first column is the answer."""

    @property
    def verdict(self) -> str:
        return f"Assessed {counted(len(self.data), 'curve')}."

    @property
    def table(self) -> Table:
        columns = {name: column.tolist() for name, column in self.columns.items()}
        return table_of("Predictions", {"id": self.data.ids, **columns}, np.arange(len(self.data)))

    @property
    def sections(self) -> tuple[Section, ...]:
        return (Section("Predictions", (self.table,), "predictions"),)

    @property
    def summary(self) -> dict[str, Any]:
        """What `fdagui predict --json` prints."""
        table = self.table
        return {"predictions": [dict(zip(table.header, row, strict=True)) for row in table.cells]}


class Model(Record, saved_as="AnyModel"):
    """Its fields are all that a model file holds."""

    @property
    def description(self) -> str:
        raise NotImplementedError

    def assess(self, new: Dataset, /) -> Answers:
        raise NotImplementedError

    def check_outputs(self) -> Array:
        """Numbers that are stored with the model, and must come out the same when it is opened."""
        return np.zeros(0)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .fdamodel file, which `fdagui.load_model` reads."""
        fdagui.save_model(self, path)  # type: ignore[arg-type]
