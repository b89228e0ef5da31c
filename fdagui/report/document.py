"""The report's contents, in reading order, built from results."""

import hashlib
import platform
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from importlib import metadata
from itertools import accumulate

import numpy as np

from fdagui.data import counted, listing
from fdagui.files import AnyPath
from fdagui.plugin import CURVES, IMPORTANCE, Plot, Result, Table, Text, View
from fdagui.plugin.registry import registry
from fdagui.plugin.state import encode
from fdagui.plugin.task import Monitor
from fdagui.plugin.views import METHODS, printable
from fdagui.plugin.writer import Block, Exhibit, Paragraph, Style
from fdagui.predict.ranking import compared, rival_groups
from fdagui.recipes.wording import in_words
from fdagui.report.reproduce import UNSAVED_PROJECT, as_command

_LIBRARIES = ("fdagui", "numpy", "scipy", "scikit-learn", "numba")
_LINES_ON_PAGE_ONE = 24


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
    groups = [[entries[k] for k in each] for each in rival_groups([e.result for e in entries])]
    ordered, draft = [entry for group in groups for entry in group], _Draft()
    one_question = len(groups) == 1 or len(ordered) == 1 + len(ordered[0].result.parts)
    if one_question:
        _page_one(draft, ordered[0], len(groups[0]))
        _analysis(draft, ordered[0], draft.chapter, project, _comparison(groups[0]))
    else:
        starts = accumulate(map(len, groups), initial=1)
        _page_one_of_several(draft, {n: group[0] for group, n in zip(groups, starts, strict=False)})
    for position, entry in enumerate(ordered):
        if position or not one_question:
            leads = next((group for group in groups if group[0] is entry), ())
            draft.chapter(_heading(entry) if leads else f"Other run: {entry.name}")
            _answer(draft, entry, len(leads))
            _analysis(draft, entry, partial(draft.say, "section"), project, _comparison(leads))
    if notes.strip():
        draft.chapter("Notes")
        draft.say("body", notes)
    draft.say("label", "Software")
    draft.say("body", f"This report was written with {_versions()}.")
    return draft.blocks


class _Draft:
    """Numbers the chapters, figures and tables, and shows nothing twice."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._counts: Counter[str] = Counter()
        self._shown: set[object] = set()

    def say(self, style: Style, *texts: str) -> None:
        self.blocks += (Paragraph(style, printable(t.strip())) for t in texts if t.strip())

    def chapter(self, title: str) -> None:
        self.say("chapter", f"{self._next('chapter')}. {title}")

    def is_new(self, *facts: str) -> bool:
        new = facts not in self._shown
        self._shown.add(facts)
        return new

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


def _heading(entry: ReportedRun) -> str:
    own = entry.name not in (entry.result.name, in_words(entry.result.name))
    return f"{entry.result.title} ({entry.name})" if own else entry.result.title


def _page_one(draft: _Draft, entry: ReportedRun, rivals: int) -> None:
    """For a reader who will see nothing else."""
    result = entry.result
    draft.say("title", result.title)
    name = entry.name if entry.name != result.name else ""
    draft.say("subtitle", " · ".join(filter(None, (name, result.data.summary, str(date.today())))))
    _answer(draft, entry, rivals)
    draft.show(_key_figure(result))
    room: float = _LINES_ON_PAGE_ONE
    for view in draft.unseen(result.sections[0].views):
        if (room := room - _lines(view)) >= 0:
            draft.show([view])


def _lines(view: View) -> float:
    """About how much of a page the view fills."""
    if isinstance(view, Text):
        return 2 + sum(1 + len(line) // 100 for line in view.text.splitlines())
    return 4 + len(view.cells) if isinstance(view, Table) else np.inf


def _page_one_of_several(draft: _Draft, entries: dict[int, ReportedRun]) -> None:
    """The entries are by chapter. A caution that several share is said once."""
    first = entries[1].result
    draft.say("title", f"{len(entries)} analyses of {first.data.name}")
    draft.say("subtitle", f"{first.data.summary} · {date.today()}")
    concerned = defaultdict(list)
    for number, entry in entries.items():
        for caution in entry.result.cautions:
            concerned[caution["text"]].append(number)
    for number, entry in entries.items():
        draft.say("label", f"{number}. {_heading(entry)}")
        draft.say("body", entry.result.verdict)
        for text, (earliest, *others) in concerned.items():
            if earliest == number:
                also = f" (Also in {listing(others)}.)" if others else ""
                draft.say("caution", text + also)
    draft.say("body", _design(first))
    draft.show(_key_figure(first))


def _answer(draft: _Draft, entry: ReportedRun, rivals: int) -> None:
    result = entry.result
    draft.say("headline", result.headline)
    draft.say("answer", result.verdict)
    draft.say("caution", *(caution["text"] for caution in result.cautions))
    if rivals > 1:
        lucky = (
            f"This is the best of {rivals} runs on the same splits, so it may be a little lucky."
        )
        draft.say("caution", lucky)
    draft.say("body", _design(result), entry.comment)


def _design(result: Result) -> str:
    if result.design_text:
        return f"Design: {result.design_text}."
    return f"Design: {counted(result.samples, 'independent sample')}." if result.samples else ""


def _key_figure(result: Result) -> list[Plot]:
    """The first plot beside the verdict, or else of what matters, or else of any kind."""
    first, *further = result.sections
    # Without evidence, what a model relies on is no finding, and comes last.
    shown = result.evidence in (None, "clear")
    sections = first, *sorted(further, key=lambda section: (section.key == IMPORTANCE) != shown)
    return [view for section in sections for view in section.views if isinstance(view, Plot)][:1]


def _comparison(rivals: Sequence[ReportedRun]) -> Sequence[View]:
    results, names = [each.result for each in rivals], [each.name for each in rivals]
    return compared(results, names) if len(rivals) > 1 else ()


def _analysis(
    draft: _Draft,
    entry: ReportedRun,
    heading: Callable[[str], None],
    project: AnyPath | None,
    comparison: Sequence[View],
) -> None:
    """All that follows the answer, with nothing that was shown before."""
    result = entry.result
    first, *further = result.sections
    settings = [view for section in further for view in section.views if view.key == METHODS]

    def part(title: str, views: Sequence[View]) -> None:
        if new := [view for view in draft.unseen(views) if view not in settings]:
            heading(title)
            draft.show(new)

    part("The result in detail", first.views)
    if draft.is_new(result.data.checksum, *result.notes):
        heading("Data")
        draft.say("body", f"The data ({result.data.name}) are {result.data.summary}.")
        draft.say("label", "Repairs, exclusions and notes")
        draft.say("bullet", *result.notes or ["Nothing had to be repaired or left out."])
        draft.show(draft.unseen(v for each in further if each.key == CURVES for v in each.views))
    part("Comparison of the runs", comparison)
    for section in further:
        part(section.title, section.views)
    heading("Methods")
    draft.say("body", f"{result.methods_text} The analysis was carried out with fdagui.")
    draft.show(settings)
    if result.references:
        draft.say("label", "References")
        draft.say("reference", *(f"[{n}] {text}" for n, text in enumerate(result.references, 1)))
    heading("Reproducing this analysis")
    _reproduction(draft, result, project)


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
