"""The growing list of a model's answers, with the pass or fail of each sample."""

import copy
import hashlib
import math
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from fdagui.data import Dataset, counted
from fdagui.files import AnyPath
from fdagui.plugin import Line, Model, Plot, Points, Table
from fdagui.plugin.views import Cell
from fdagui.report import write_table
from fdagui.running.routine.measurements import (
    OUTCOMES,
    Arrival,
    Key,
    Measurement,
    Sample,
    samples_of,
)
from fdagui.running.routine.specification import Specification
from fdagui.running.routine.watching import LOG_MARK, WatchedFolder
from fdagui.storage.model_file import load_model
from fdagui.storage.reading import read

POLL_SECONDS = 0.5
_LEAST_DRAWN = 0.1
_INTERVAL = ("95% from", "95% to")


class Log:
    """`model` is a model or its file. `limits` and `replicates` are as on the command line."""

    def __init__(
        self,
        model: Model | AnyPath,
        limits: str | Iterable[str] = (),
        replicates: str = "",
        name: str = "",
    ) -> None:
        self.model = model if isinstance(model, Model) else load_model(model)
        self.name = name or (model.description if isinstance(model, Model) else Path(model).name)
        self.checksum = _checksum(self.model)
        self.specification = Specification.parse(self.model, limits, replicates)
        self._targets = list(self.model.targets)
        self._measurements: dict[Key, Measurement] = {}
        self._by_file: dict[Path, list[Key]] = {}
        self._judged: tuple[Specification, list[Sample]] | None = None

    def __len__(self) -> int:
        return len(self._measurements)

    def add(self, new: Dataset | AnyPath) -> list[Measurement]:
        """Predict a data set, a file or a folder, and return what was not in the log yet."""
        if not isinstance(new, Dataset):
            new = read(Path(new), like=self.model.reading, keep_grids=True, skip_bad=True)
        return self.record(Arrival.of(self.model.assess(new), self._targets, new.name))

    def record(self, arrival: Arrival) -> list[Measurement]:
        """A curve is listed once. What a file gave while it was unfinished is taken back."""
        new = {each.key: each for each in arrival.measurements}
        for key in self._by_file.pop(arrival.path, ()) if arrival.path else ():
            old = self._measurements.get(key)
            if old and key not in new and (arrival.continues or not old.answers):
                del self._measurements[key]
        if arrival.path:
            self._by_file[arrival.path] = list(new)
        added = {key: each for key, each in new.items() if key not in self._measurements}
        self._measurements.update(added)
        self._judged = None
        return list(added.values())

    def watch(self, folder: AnyPath | WatchedFolder) -> Iterator[list[Sample]]:
        """Never ends. After each look at the folder, it gives the samples that have changed."""
        watched = folder if isinstance(folder, WatchedFolder) else WatchedFolder(folder, self.model)
        while True:
            new = {each.key for arrival in watched.poll() for each in self.record(arrival)}
            samples = self.samples if new else []
            yield [s for s in samples if any(each.key in new for each in s.measurements)]
            if not new:
                time.sleep(POLL_SECONDS)

    def snapshot(self) -> "Log":
        """A copy for another thread to read while this one grows."""
        other = copy.copy(self)
        other._measurements, other._by_file = dict(self._measurements), dict(self._by_file)
        return other

    def save(self, path: AnyPath) -> None:
        """As .csv or .xlsx."""
        write_table(self.table, path)

    @property
    def measurements(self) -> list[Measurement]:
        return list(self._measurements.values())

    @property
    def samples(self) -> list[Sample]:
        if not self._judged or self._judged[0] is not self.specification:
            found = samples_of(self.measurements, self._targets, self.specification)
            self._judged = self.specification, found
        return self._judged[1]

    @property
    def verdict(self) -> str:
        counts = Counter(sample.outcome for sample in self.samples)
        words = {"check": "to check", "no result": "with no result"}
        parts = [f"{counts[each]:,} {words.get(each, each)}" for each in OUTCOMES if counts[each]]
        return f"{counted(len(self.samples), 'sample')}{': ' * bool(parts)}{', '.join(parts)}."

    @property
    def summary(self) -> dict[str, Any]:
        samples = [
            {"sample": s.name, "curves": [each.id for each in s.measurements]}
            | {"answers": s.answers, "sd": s.deviations, "result": s.outcome or None}
            | {"remark": s.remark, "time": s.measurements[-1].time.isoformat()}
            for s in self.samples
        ]
        limits = {name: asdict(limit) for name, limit in self.specification.limits.items()}
        return {"samples": samples, "limits": limits, "model_checksum": self.checksum}

    @property
    def table(self) -> Table:
        """The whole log: a row for each curve that can be read with no other."""
        samples = {each.key: sample for sample in self.samples for each in sample.measurements}
        rows = [(each, samples[key]) for key, each in self._measurements.items()]
        details = dict.fromkeys(name for each, _ in rows for name in each.details)
        columns: list[tuple[str, list[Cell]]] = [
            ("time", [each.time.isoformat(" ") for each, _ in rows]),
            ("file", [each.file for each, _ in rows]),
            ("id", [each.id for each, _ in rows]),
            *((name, [each.answers.get(name) for each, _ in rows]) for name in self._targets),
            *((name, [each.details.get(name) for each, _ in rows]) for name in details),
            ("distance / limit", [each.distance for each, _ in rows]),
            ("caution", [each.caution or None for each, _ in rows]),
        ]
        own = [sample for _, sample in rows]
        if self.specification.replicates:
            columns += [
                ("sample", [sample.name for sample in own]),
                *self._answers(own, whole=True),
            ]
        warnings = self.model.card.warnings if self.model.card else ()
        constants: dict[str, Cell] = {
            "limits": self.specification.limits_text,
            "model": self.name,
            LOG_MARK: self.checksum,
            "model's cautions": " ".join(caution["text"] for caution in warnings),
        }
        columns += [
            ("result", [sample.outcome or None for sample in own]),
            ("remark", [sample.remark or None for sample in own]),
            *((name, [text or None] * len(rows)) for name, text in constants.items()),
        ]
        return _table(f"Log of {self.name}", columns)

    def listed(self, samples: list[Sample]) -> Table:
        """For reading on a screen: a row for each of these samples."""
        last = [sample.measurements[-1] for sample in samples]
        single = not self.specification.replicates
        ends = [name for name in _INTERVAL if single and any(name in m.details for m in last)]
        days = {each.time.date() for each in last} | {date.today()}
        clock = "%Y-%m-%d %H:%M" if len(days) > 1 else "%H:%M:%S"
        telling = any(not m.file.startswith(s.name) for m, s in zip(last, samples, strict=True))
        files: list[Cell] = [each.file for each in last]
        columns: list[tuple[str, list[Cell]]] = [
            ("time", [each.time.strftime(clock) for each in last]),
            ("sample", [sample.name for sample in samples]),
            ("result", [sample.outcome for sample in samples]),
            *self._answers(samples, whole=False),
            *((name, [each.details.get(name) for each in last]) for name in ends),
            *[("file", files)] * telling,
            ("remark", [sample.remark for sample in samples]),
        ]
        return _table("Samples", columns)

    @property
    def chart(self) -> Plot | None:
        """A control chart of the distances; None for a model that measures none."""
        every = self.measurements
        places = [k for k, each in enumerate(every) if each.distance is not None]
        if not places:
            return None
        x, y = np.array(places) + 1.0, np.array([every[k].distance for k in places], dtype=float)
        wide = bool(y.max() > 10)
        raised = wide and y.min() < _LEAST_DRAWN
        y = np.clip(y, _LEAST_DRAWN if wide else -np.inf, 1e12)
        sides = ((y <= 1, "within it", 0), (y > 1, "beyond it", 4))
        points = (
            Points(x[side], y[side], name, colour, np.array(places)[side])
            for side, name, colour in sides
            if side.any()
        )
        limit = Line(np.array([0.5, len(every) + 0.5]), np.ones(2), "limit", None, dashed=True)
        first, last = (f"{every[k].time:%Y-%m-%d %H:%M}" for k in (0, -1))
        when = first if first == last else f"{first} to {last}"
        return Plot(
            "Distance from the training curves",
            f"curves in the order that they came, {when}",
            "distance / limit",
            (limit, *points),
            f"Those under {_LEAST_DRAWN} are drawn there." if raised else "",
            log_y=wide,
            key="distances",
        )

    def _answers(self, samples: list[Sample], whole: bool) -> list[tuple[str, list[Cell]]]:
        """`whole` is for the file, where names are in full and nothing is rounded."""
        several = bool(self.specification.replicates)
        columns: list[tuple[str, list[Cell]]] = []
        if several:
            columns.append(
                ("replicates" if whole else "n", [len(sample.measurements) for sample in samples])
            )
        for name, classes in self.model.targets.items():
            means = [sample.answers.get(name) for sample in samples]
            columns.append((f"sample {name}" if whole else name, means))
            if several and not classes:
                spreads: list[Cell] = [sample.deviations.get(name) for sample in samples]
                columns.append(
                    (f"{name} SD", spreads) if whole else ("SD", _plus_minus(spreads, means))
                )
        return columns


def _plus_minus(spreads: list[Cell], means: list[Cell]) -> list[Cell]:
    """To the place of the means' fourth digit."""
    size = max((abs(mean) for mean in means if isinstance(mean, float)), default=0) or 1
    places = 3 - math.floor(math.log10(size)) if math.isfinite(size) else 0
    return [None if each is None else f"± {each:.{max(places, 0)}f}" for each in spreads]


def _table(title: str, columns: list[tuple[str, list[Cell]]]) -> Table:
    header, cells = zip(*columns, strict=True)
    return Table(title, header, tuple(zip(*cells, strict=True)))


def _checksum(model: Model) -> str:
    """Of what it predicts, so it is the same before and after saving, under any file name."""
    outputs = [f"{number:.4g}" for number in model.check_outputs().ravel().tolist()]
    card = [model.card.facts, model.card.validation] if model.card else []
    text = "\n".join([model.description, *model.targets, *card, *outputs])
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
