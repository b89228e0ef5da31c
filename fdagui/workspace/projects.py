"""A workspace as a Project, and back."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from fdagui.predict.validation.settings import Plan
from fdagui.recipes.wording import in_words
from fdagui.storage.project import Project, Run
from fdagui.workspace.runs import RunEntry, RunState, ShownRuns
from fdagui.workspace.workspace import Display, Workspace


def as_project(workspace: Workspace) -> Project:
    """A snapshot, which may be saved while work goes on."""
    entries, shown = workspace.finished, workspace.shown
    finished = shown.entry in entries
    state = {
        "plan": workspace.plan,
        **workspace.inquiry.state,
        "display": asdict(workspace.display),
        "figure_style": dict(workspace.figure_style),
        "selected": workspace.selection.rows,
        "shown": entries.index(shown.entry) if shown.entry and finished else len(entries) - 1,
        "beneath": shown.path if finished else (),
    }
    runs = tuple(Run(e.result, e.name, e.comment, e.check) for e in entries if e.result)
    return Project(workspace.data, runs, workspace.notes, state)


def restore(workspace: Workspace, project: Project, path: Path | None) -> None:
    """The command line saves projects too, with none of the window's state."""
    state: dict[str, Any] = project.state
    entries = list(map(_as_entry, project.runs))
    shown = ShownRuns(entries[state.get("shown", 0)], state.get("beneath", ())) if entries else None
    workspace.open(
        project.data,
        plan=state.get("plan") or _plan_of(project),
        inquiry=state,
        display=Display(**state.get("display", {})),
        entries=entries,
        shown=shown,
        notes=project.notes,
        figure_style=project.figure_style,
        path=path,
    )
    workspace.selection.choose(state.get("selected", ()))


def _plan_of(project: Project) -> Plan:
    """The shared settings of its first run."""
    if not project.runs:
        return Plan("")
    request = project.runs[0].result.request
    given = {**request.settings, "goal": request.settings.get("task"), "seed": request.seed}
    target = given.get("target") or ""
    given["target"] = target if isinstance(target, str) else target[0]
    shared: dict[str, Any] = {n: given[n] for n in vars(Plan("")) if given.get(n) is not None}
    return Plan(**shared)


def _as_entry(run: Run) -> RunEntry:
    result = run.result
    name = run.name or in_words(result.name)
    return RunEntry(name, result.data, RunState.DONE, result, run.comment, check=run.check)
