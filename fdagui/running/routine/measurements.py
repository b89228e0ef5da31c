"""A model's answers as lines of a log, and the pass or fail of each sample."""

import hashlib
import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np

from fdagui.data import counted
from fdagui.data.columns import texts
from fdagui.data.remarks import coded
from fdagui.plugin import Answers
from fdagui.plugin.views import Cell
from fdagui.running.routine.specification import Specification

Outcome: TypeAlias = Literal["pass", "fail", "check", "no result", ""]
"""'' is a sound answer that has no limits to meet."""
Key: TypeAlias = tuple[object, ...]
OUTCOMES: tuple[Outcome, ...] = ("pass", "fail", "check", "no result")


@dataclass(frozen=True)
class Measurement:
    """One curve, or one file that gave none."""

    time: datetime
    file: str
    id: str
    caution: str
    answers: dict[str, Cell] = field(default_factory=dict)
    """By target; those that have an answer."""
    details: dict[str, Cell] = field(default_factory=dict)
    """The model's other columns, such as intervals."""
    distance: float | None = None
    columns: dict[str, str] = field(default_factory=dict)
    """The curve's own annotations."""
    digest: bytes = b""

    @property
    def key(self) -> Key:
        """The same for a curve that is read again."""
        answers = (f"{a:.6g}" if isinstance(a, float) else a for a in self.answers.values())
        return self.id, self.digest or (self.file, self.caution), *answers


@dataclass(frozen=True)
class Arrival:
    """What one file, or one drop of files, gave."""

    measurements: tuple[Measurement, ...]
    answers: Answers | None = None
    path: Path | None = None
    continues: bool = False
    """Whether the file is one that was read before, with more at its end."""

    @classmethod
    def of(cls, answers: Answers, targets: Iterable[str], file: str) -> "Arrival":
        data, table, time, names = answers.data, answers.table, _now(), list(targets)
        columns = {name: texts(column) for name, column in data.columns.items()}
        told = list(answers.columns)[: len(names)]
        places = [table.header.index(name, 1) for name in told]
        others = [k for k, name in enumerate(table.header) if k not in (0, *places)]
        others = [k for k in others if table.header[k] not in ("caution", "distance", "limit")]
        distances = answers.distances
        found = [
            Measurement(
                time,
                file,
                data.ids[row],
                ". ".join(caution["text"] for caution in answers.cautions[row]),
                {n: cells[k] for n, k in zip(names, places, strict=True) if cells[k] is not None},
                {table.header[k]: cells[k] for k in others},
                None if distances is None or math.isnan(distances[row]) else float(distances[row]),
                {name: cells[row] for name, cells in columns.items()},
                hashlib.sha256(data.curves.curve(row)[1].tobytes()).digest()[:12],
            )
            for row, cells in enumerate(table.cells)
        ]
        skipped = (note for note in coded(answers.notes, "") if note.code == "skipped_file")
        return cls((*found, *(Measurement(time, file, "", note) for note in skipped)), answers)

    @classmethod
    def failed(cls, file: str, reason: str) -> "Arrival":
        return cls((Measurement(_now(), file, Path(file).stem, reason.removeprefix(f"{file}: ")),))


@dataclass(frozen=True)
class Sample:
    name: str
    measurements: tuple[Measurement, ...]
    answers: dict[str, Cell]
    """By target: the mean, or the classes that the replicates got."""
    deviations: dict[str, float]
    """The replicates' standard deviation, where there are two or more numbers."""
    outcome: Outcome
    remark: str


def samples_of(
    measurements: Iterable[Measurement], targets: Sequence[str], specification: Specification
) -> list[Sample]:
    """In the order of their last curves."""
    groups: dict[str | int, list[Measurement]] = {}
    for position, each in enumerate(measurements):
        key = specification.sample_of(each.id, each.columns) or position
        groups[key] = groups.pop(key, [])
        groups[key].append(each)
    return [
        _sample(key if isinstance(key, str) else own[0].id, own, targets, specification)
        for key, own in groups.items()
    ]


def _sample(
    name: str, own: list[Measurement], targets: Sequence[str], specification: Specification
) -> Sample:
    answers: dict[str, Cell] = {}
    deviations, failures, doubts, notes = {}, [], [], []
    for target in targets:
        given = [answer for each in own if (answer := each.answers.get(target)) is not None]
        limit = specification.limits.get(target)
        numbers = [each for each in given if not isinstance(each, str)]
        outside = sum(not limit.admits(each) for each in given) if limit else 0
        if len(given) < len(own):
            lacking = [each for each in own if target not in each.answers and not each.caution]
            doubts += [f"No answer for {target}"] * bool(lacking)
        if not given:
            continue
        if numbers and not (limit and limit.classes):
            answers[target] = mean = statistics.fmean(numbers)
            if len(numbers) > 1:
                deviations[target] = float(np.std(numbers, ddof=1))
            fails = limit is not None and not limit.admits(mean)
            if outside and not fails:
                notes.append(f"{target}: {counted(outside, 'replicate')} outside the limits")
        else:
            kinds = list(dict.fromkeys(map(str, given)))
            answers[target], fails = " / ".join(kinds), outside == len(given)
            doubts += [f"The replicates disagree on {target}"] * (len(kinds) > 1)
        if limit and fails:
            # More digits than the list shows, where 10.604 would seem to meet a limit of 10.6.
            found = f"{answers[target]:{'' if limit.classes or not numbers else '.6g'}}"
            failures.append(f"{target} is {found}, and must be {limit}")
    if specification.replicates and not specification.sample_of(own[0].id, own[0].columns):
        doubts += [f"It has no {specification.replicates}"] * bool(answers)
    cautioned = (each for each in own if each.caution)
    doubts += [f"{each.id}: {each.caution}" if own[1:] else each.caution for each in cautioned]
    outcome: Outcome = "pass" if specification.limits else ""
    if not answers:
        outcome = "no result"
    elif failures or doubts:
        outcome = "fail" if failures else "check"
    remark = ". ".join(text.removesuffix(".") for text in (*failures, *doubts, *notes))
    return Sample(name, tuple(own), answers, deviations, outcome, remark)


def _now() -> datetime:
    return datetime.now().astimezone().replace(microsecond=0)
