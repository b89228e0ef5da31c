"""What an analysis can leave behind to use on new curves: a data set in, named columns out."""

import datetime
import os
from dataclasses import KW_ONLY, field, replace
from typing import Any

import numpy as np

import fdagui
from fdagui.data import Array, Caution, Dataset, Mask, Record, counted
from fdagui.data.columns import Column, is_missing
from fdagui.data.remarks import coded
from fdagui.plugin.view_helpers import table_of
from fdagui.plugin.views import Cell, Section, Table

_MOST_WORDINGS = 4


class Card(Record):
    """What someone who did not make a model must know about it."""

    predicts: str
    verdict: str = "This model was not validated."
    evidence: str | None = None
    """'clear', 'unclear' or 'doubtful'; None without validation."""
    score: str = ""
    cautions: tuple[Caution, ...] = ()
    curves: int | None = None
    """How many it learned from."""
    range: tuple[float, float] | None = None
    """Of the training curves' target."""
    classes: tuple[str, ...] = ()
    reads: str = ""
    """What it needs of a curve, such as '850 to 1050 nm'."""
    date: str = field(default_factory=lambda: datetime.date.today().isoformat())

    @property
    def facts(self) -> str:
        """One line with all but the verdict."""
        values = "{:.6g} to {:.6g}".format(*self.range) if self.range else ", ".join(self.classes)
        parts = (
            self.predicts and f"predicts {self.predicts}" + (f" ({values})" if values else ""),
            self.reads and f"reads {self.reads}",
            self.curves and f"trained on {counted(self.curves, 'curve')}",
            self.date and f"made {self.date}",
        )
        line = "; ".join(part for part in parts if part)
        return f"{line[:1].upper()}{line[1:]}."

    @property
    def validation(self) -> str:
        return f"Validated: {self.score}." if self.score else self.verdict

    @property
    def warnings(self) -> tuple[Caution, ...]:
        """What must be read with all the model's answers."""
        if self.evidence in (None, "clear"):
            return self.cautions
        return (Caution(code=f"evidence_{self.evidence}", text=self.verdict), *self.cautions)


class Answers(Record):
    """What a model says about each of some new curves."""

    data: Dataset
    columns: dict[str, Column]
    """One value for each curve. The first column is the answer: NaN or '' where there is none."""
    _: KW_ONLY
    cautions: tuple[tuple[Caution, ...], ...] = ()
    """For each curve, why its answer is withheld or should be doubted. Left out: none has any."""
    batch_cautions: tuple[Caution, ...] = ()
    notes: tuple[str, ...] = ()
    distances: Array | None = None
    """How unlike the training curves each is, where 1 is the limit. NaN for one not measured."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "cautions", self.cautions or ((),) * len(self.data))

    @property
    def answered(self) -> Mask:
        return ~is_missing(next(iter(self.columns.values())))

    @property
    def marked(self) -> Mask:
        return np.array([bool(own) for own in self.cautions], dtype=bool)

    @property
    def verdict(self) -> str:
        return f"Assessed {counted(len(self.data), 'curve')}{self._exceptions}."

    @property
    def _exceptions(self) -> str:
        doubted, withheld = (self.marked & self.answered).sum(), (~self.answered).sum()
        words = f"; {counted(doubted, 'has', 'have')} a caution" if doubted else ""
        return words + (f"; {counted(withheld, 'has', 'have')} no answer" if withheld else "")

    @property
    def overview(self) -> list[Caution]:
        """Each kind of caution once, with the curves that have it; then those on the batch."""
        kinds: dict[str, dict[str, list[int]]] = {}
        for row, own in enumerate(self.cautions):
            for caution in own:
                kinds.setdefault(caution["code"], {}).setdefault(caution["text"], []).append(row)
        lines, answered = [], self.answered
        for code, by_text in kinds.items():
            if len(by_text) > _MOST_WORDINGS:
                every = sorted(row for rows in by_text.values() for row in rows)
                by_text = {f"{next(iter(by_text))}; and the like": every}
            for text, rows in by_text.items():
                withheld = "" if answered[rows].any() else " with no answer"
                which = f"{counted(len(rows), 'curve')}{withheld} ({self.data.named(rows, 5)})"
                lines.append(Caution(code=code, text=f"{which}: {text}."))
        skipped = [note for note in coded(self.notes, "") if note.code == "skipped_file"]
        lines += [Caution(code=note.code, text=str(note)) for note in skipped]
        return [*lines, *self.batch_cautions]

    @property
    def table(self) -> Table:
        """One row for each curve."""
        return self._table_of({})

    def _table_of(self, last: dict[str, list[Cell]]) -> Table:
        columns = {"id": list(self.data.ids)} | {n: _cells(c) for n, c in self.columns.items()}
        columns["caution"] = [". ".join(c["text"] for c in own) or None for own in self.cautions]
        table = table_of("Predictions", columns | last, np.arange(len(self.data)))
        return replace(table, marked=tuple(np.flatnonzero(self.marked).tolist()))

    @property
    def sections(self) -> tuple[Section, ...]:
        """Their `rows` are rows of the new data."""
        return (Section("Predictions", (self.table,), "predictions"),)

    @property
    def records(self) -> list[dict[str, Any]]:
        """One JSON object for each curve."""
        columns = {name: _cells(column) for name, column in self.columns.items()}
        answers = next(iter(columns.values()))
        return [
            {"id": id, "prediction": answers[row]}
            | {name: cells[row] for name, cells in columns.items()}
            | {"cautions": [caution["code"] for caution in self.cautions[row]]}
            for row, id in enumerate(self.data.ids)
        ]

    @property
    def summary(self) -> dict[str, Any]:
        """What `fdagui predict --json` prints."""
        return {"predictions": self.records, "cautions": self.overview, "notes": self.notes}


def _cells(column: Column) -> list[Any]:
    return [None if cell != cell or cell == "" else cell for cell in column.tolist()]


class Model(Record, saved_as="AnyModel"):
    """Its fields are all that a model file holds."""

    _: KW_ONLY
    card: Card | None = None
    reading: dict[str, Any] = field(default_factory=dict)
    """How the training files were read, for `read(like=...)`."""

    @property
    def description(self) -> str:
        raise NotImplementedError

    @property
    def targets(self) -> dict[str, tuple[str, ...] | None]:
        """What the first columns of its answers tell: classes, () for a number, None if unknown."""
        card = self.card or Card("")
        return {card.predicts or "answer": card.classes or (() if card.range else None)}

    @property
    def passing(self) -> tuple[str, ...]:
        """The classes that pass in routine use, until the user says otherwise."""
        return ()

    @property
    def keeps_curves(self) -> bool:
        """Whether its file holds training curves, or their features."""
        return False

    def assess(self, new: Dataset, /) -> Answers:
        """Raises InputError only if no curve at all can be used."""
        raise NotImplementedError

    def check_outputs(self) -> Array:
        """Numbers that are stored with the model, and must come out the same when it is opened."""
        return np.zeros(0)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .fdamodel file, which `fdagui.load_model` reads."""
        fdagui.save_model(self, path)
