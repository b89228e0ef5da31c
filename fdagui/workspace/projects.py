"""A workspace as a Project, and back."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fdagui.plugin.task import Monitor
from fdagui.predict.validation.settings import Plan
from fdagui.storage.project import Project, Run, load_project
from fdagui.workspace.run_queue import with_scores
from fdagui.workspace.runs import RunEntry, RunState, ShownRuns
from fdagui.workspace.workspace import Display, Workspace


def as_project(workspace: Workspace) -> Project:
    """A snapshot, which may be saved while work goes on."""
    entries, shown = workspace.finished, workspace.shown
    candidates = getattr(shown.entry.result, "candidates", ()) if shown.entry else ()
    state = {
        "plan": workspace.plan,
        "recipe": workspace.recipe_text,
        "display": asdict(workspace.display),
        "selected": workspace.selection.rows,
        "shown": entries.index(shown.entry) if shown.entry in entries else len(entries) - 1,
        "candidate": candidates.index(shown.candidate)
        if shown.candidate in candidates and shown.entry in entries
        else None,
    }
    return Project(workspace.data, tuple(map(_as_run, entries)), workspace.notes, state)


def _as_run(entry: RunEntry) -> Run:
    assert entry.result
    if entry.stored is None or (entry.stored.name, entry.stored.comment) != (
        entry.name,
        entry.comment,
    ):
        run = Run(entry.result, entry.name, entry.comment)
        # The check must stay as it was first saved, or a changed method would go unnoticed.
        vars(run).update(
            {k: v for k, v in vars(entry.stored or run).items() if k in Run.also_saved}
        )
        entry.stored = run
    return entry.stored


def loading(path: Path) -> Callable[[Monitor], Project]:
    def load(monitor: Monitor) -> Project:
        project = load_project(path, monitor)
        for run in project.runs:
            with_scores(run.result)
        return project

    return load


def restore(workspace: Workspace, project: Project, path: Path | None) -> None:
    """The command line saves projects too, with none of the window's state."""
    state: dict[str, Any] = project.state
    entries = [_as_entry(run) for run in project.runs]
    shown = ShownRuns(entries[state.get("shown", 0)]) if entries else ShownRuns()
    if shown.entry and state.get("candidate") is not None:
        shown = ShownRuns(
            shown.entry, getattr(shown.entry.result, "candidates", ())[state["candidate"]]
        )
    workspace.open(
        project.data,
        plan=state.get("plan") or (project.runs[0].result.plan if entries else Plan("")),
        recipe=state.get("recipe", ""),
        entries=entries,
        shown=shown,
        notes=project.notes,
        path=path,
        display=Display(**state["display"]) if "display" in state else None,
    )
    workspace.selection.choose(state.get("selected", ()))


def _as_entry(run: Run) -> RunEntry:
    result = run.result
    name = run.name or result.recipe
    return RunEntry(
        name,
        result.data,
        result.plan.target,
        result.recipe,
        RunState.DONE,
        result,
        comment=run.comment,
        stored=run,
    )
