"""A session as a Project, and back."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from fdagui.gui.runner import with_scores
from fdagui.gui.session import Display, Entry, Session, Shown, State
from fdagui.plugin.task import Monitor
from fdagui.predict.validation.settings import Plan
from fdagui.recipes.building import recipe_of
from fdagui.recipes.text import Recipe
from fdagui.storage.project import Project, Run, load_project


def as_project(session: Session) -> Project:
    """A snapshot, which may be saved while work goes on."""
    entries, shown = session.finished, session.shown
    candidates = getattr(shown.entry.result, "candidates", ()) if shown.entry else ()
    state = {
        "plan": session.plan,
        "recipe": str(session.recipe) or session.unreadable_recipe,
        "display": vars(session.display),
        "selected": session.selection.rows,
        "shown": entries.index(shown.entry) if shown.entry in entries else len(entries) - 1,
        "candidate": candidates.index(shown.candidate)
        if shown.candidate in candidates and shown.entry in entries
        else None,
    }
    return Project(session.data, tuple(map(_as_run, entries)), session.notes, state)


def _as_run(entry: Entry) -> Run:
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


def restore(session: Session, project: Project, path: Path | None) -> None:
    """The command line saves projects too, with none of the window's state."""
    state: dict[str, Any] = project.state
    entries = [_as_entry(run) for run in project.runs]
    shown = Shown(entries[state.get("shown", 0)]) if entries else Shown()
    if shown.entry and state.get("candidate") is not None:
        shown = Shown(
            shown.entry, getattr(shown.entry.result, "candidates", ())[state["candidate"]]
        )
    text = state.get("recipe", "")
    recipe = recipe_of(text)
    session.open(
        project.data,
        plan=state.get("plan") or (project.runs[0].result.plan if entries else Plan("")),
        recipe=recipe or Recipe(()),
        unreadable_recipe="" if recipe else text,
        entries=entries,
        shown=shown,
        notes=project.notes,
        path=path,
        **({"display": Display(**state["display"])} if "display" in state else {}),
    )
    session.selection.choose(state.get("selected", ()))


def _as_entry(run: Run) -> Entry:
    result = run.result
    name = run.name or result.recipe
    return Entry(
        name,
        result.data,
        result.plan.target,
        result.recipe,
        State.DONE,
        result,
        comment=run.comment,
        stored=run,
    )
