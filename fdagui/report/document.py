"""The report's contents, in reading order, built from results."""

import hashlib
import platform
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from importlib import metadata

import numpy as np

from fdagui.data import counted
from fdagui.files import AnyPath
from fdagui.plugin import CURVES, IMPORTANCE, Plot, Result, Table, Text, View
from fdagui.plugin.registry import registry
from fdagui.plugin.state import encode
from fdagui.plugin.task import Monitor
from fdagui.plugin.views import printable
from fdagui.plugin.writer import Block, Exhibit, Paragraph, Style
from fdagui.predict.ranking import compared, rival_groups
from fdagui.report.reproduce import UNSAVED_PROJECT, as_command

_LIBRARIES = ("fdagui", "numpy", "scipy", "scikit-learn", "numba")
_LINES_BESIDE_A_FIGURE = 17


@dataclass(frozen=True)
class ReportedRun:
    result: Result
    name: str
    comment: str


def compose(
    entries: Sequence[ReportedRun], notes: str, project: AnyPath | None, monitor: Monitor
) -> list[Block]:
    for entry in entries:
        entry.result.complete(monitor)
    groups = rival_groups([entry.result for entry in entries])
    main, *others = (entries[position] for group in groups for position in group)
    draft = _Draft()
    _page_one(draft, main, len(groups[0]))
    draft.chapter("Data")
    _data(draft, main.result)
    sections = main.result.sections[1:]
    for section in sections:
        if section.key == CURVES:
            draft.show(section.views)
    if others:
        draft.chapter("Comparison of the runs")
        draft.show(compared([each.result for each in entries], [each.name for each in entries]))
    for section in sections:
        if views := draft.unseen(section.views):
            draft.chapter(section.title)
            if section.key == IMPORTANCE and len(views) < len(section.views):
                draft.say("body", "The figure on page one shows what the model relies on.")
            draft.show(views)
    if notes.strip():
        draft.chapter("Notes")
        draft.say("body", notes)
    draft.chapter("Methods")
    _methods(draft, main.result)
    draft.chapter("Reproducing this analysis")
    _reproduction(draft, main.result, project)
    draft.say("label", "Software")
    draft.say("body", f"This report was written with {_versions()}.")
    for entry in others:
        _other_run(draft, entry, main.result, project)
    return draft.blocks


class _Draft:
    """Numbers the chapters, figures and tables, and shows nothing twice."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._counts: Counter[str] = Counter()
        self._shown: set[bytes] = set()

    def say(self, style: Style, *texts: str) -> None:
        self.blocks += (Paragraph(style, printable(t.strip())) for t in texts if t.strip())

    def chapter(self, title: str) -> None:
        self.say("chapter", f"{self._next('chapter')}. {title}")

    def unseen(self, views: Iterable[View]) -> list[View]:
        return [view for view in views if _fingerprint(view) not in self._shown]

    def show(self, views: Iterable[View]) -> None:
        for view in views:
            self._shown.add(_fingerprint(view))
            if isinstance(view, Text):
                self.say("label", view.title)
                self.say("detail", view.text)
            else:
                kind = "Figure" if isinstance(view, Plot) else "Table"
                self.blocks.append(Exhibit(f"{kind} {self._next(kind)}", view))

    def _next(self, kind: str) -> int:
        self._counts[kind] += 1
        return self._counts[kind]


def _fingerprint(view: View) -> bytes:
    if isinstance(view, Table):
        return hashlib.sha256(ascii((view.title, view.header, view.cells)).encode()).digest()
    document, arrays = encode(view)
    digest = hashlib.sha256(ascii(document).encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.digest()


def _page_one(draft: _Draft, entry: ReportedRun, rivals: int) -> None:
    result = entry.result
    draft.say("title", result.title)
    name = entry.name if entry.name != result.name else ""
    draft.say("subtitle", " · ".join(filter(None, (name, result.data.summary, str(date.today())))))
    draft.say("headline", result.headline)
    draft.say("answer", result.verdict)
    draft.say("caution", *(caution["text"] for caution in result.cautions))
    cautions = []
    if rivals > 1:
        cautions.append(
            f"This is the best of {rivals} runs on the same splits, so its score may be a little "
            "lucky; chapter 2 compares them."
        )
    if result.notes:
        cautions.append(
            f"Chapter 1 gives {counted(len(result.notes), 'note')} on the data and the run."
        )
    draft.say("body", " ".join(cautions), entry.comment)
    summary = result.sections[0].views
    draft.show(summary)
    # A small confusion matrix leaves room to show where on the curve the answer lies.
    if sum(map(_lines, summary)) <= _LINES_BESIDE_A_FIGURE:
        draft.show(each.views[0] for each in result.sections if each.key == IMPORTANCE)


def _lines(view: View) -> float:
    """About how much of a page the view fills."""
    if isinstance(view, Text):
        return sum(1 + len(line) // 100 for line in view.text.splitlines())
    return len(view.cells) if isinstance(view, Table) else np.inf


def _data(draft: _Draft, result: Result) -> None:
    draft.say("body", f"The data ({result.data.name}) are {result.data.summary}.")
    draft.say("label", "Repairs, exclusions and notes")
    draft.say("bullet", *result.notes or ["Nothing had to be repaired or left out."])


def _methods(draft: _Draft, result: Result) -> None:
    draft.say("body", f"{result.methods_text} The analysis was carried out with fdagui.")
    if result.references:
        draft.say("label", "References")
        draft.say("reference", *(f"[{n}] {text}" for n, text in enumerate(result.references, 1)))


def _reproduction(draft: _Draft, result: Result, project: AnyPath | None) -> None:
    where = ""
    if not result.data.source:
        saved = "" if project else f", once that is saved as {UNSAVED_PROJECT}"
        where = f" No file holds these data as they were used, so it reads the project{saved}."
    seed = result.request.seed
    repeats = f"This command repeats the analysis, with seed {seed}, in the folder of its files."
    draft.say("body", repeats + where)
    draft.say("code", as_command(result, project, folders=False))
    draft.say("body", "The data's SHA-256 checksum, over x, values, ids and annotations, is:")
    draft.say("code", result.data.checksum)


def _versions() -> str:
    plugins = [plugin.package for plugin in registry().plugins if plugin.methods and plugin.package]
    named = [f"{name} {metadata.version(name)}" for name in dict.fromkeys((*_LIBRARIES, *plugins))]
    return f"{', '.join(named)} and Python {platform.python_version()} on {platform.system()}"


def _other_run(draft: _Draft, entry: ReportedRun, main: Result, project: AnyPath | None) -> None:
    result = entry.result
    draft.chapter(f"Other run: {entry.name}")
    draft.say("body", result.verdict, entry.comment)
    draft.say("caution", *(caution["text"] for caution in result.cautions))
    draft.show(result.sections[0].views)
    if (result.notes, result.data.checksum) != (main.notes, main.data.checksum):
        draft.say("section", "Data")
        _data(draft, result)
    for section in result.sections[1:]:
        if views := draft.unseen(section.views):
            draft.say("section", section.title)
            draft.show(views)
    draft.say("section", "Methods")
    _methods(draft, result)
    draft.say("section", "Reproducing this run")
    _reproduction(draft, result, project)
