"""The results for several targets as one, with an overview and one model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fdagui.data import listing
from fdagui.plugin import Later, Result, Table, View
from fdagui.plugin.later import now
from fdagui.plugin.result import Evidence, Request
from fdagui.plugin.task import Monitor
from fdagui.plugin.views import Cell
from fdagui.predict.several.model import SeveralModels, by_target

_WEAKEST_FIRST: tuple[Evidence, ...] = ("unclear", "doubtful", "clear")


def joined(
    chosen: dict[str, Result], parts: Sequence[Result], views: Sequence[View], verdict: str
) -> Result:
    """`chosen` has the result whose model serves for each target. `parts` may be more."""
    results = list(chosen.values())
    found = {each.evidence for each in results}

    def made(result: Result, monitor: Monitor) -> Any:
        return now(next(iter(result.models.values())), monitor)

    def model(monitor: Monitor) -> SeveralModels:
        return SeveralModels.of([made(each, monitor) for each in results])

    return Result(
        results[0].data,
        "; ".join(f"{name}: {(each.brief or each.headline)}" for name, each in chosen.items()),
        verdict,
        tuple(views),
        cautions=by_target({name: each.cautions for name, each in chosen.items()}),
        notes=tuple(note for each in parts for note in each.notes),
        evidence=next((each for each in _WEAKEST_FIRST if each in found), None),
        question=next(filter(None, (each.question for each in results)), None),
        samples=max(each.samples or 0 for each in results) or None,
        design_text=results[0].design_text,
        methods_text=(
            f"Each of {listing(chosen, len(chosen))} had a model of its own, from the curves that "
            "had a value for it. Its chapter gives the methods."
        ),
        brief=f"{len(chosen)} targets",
        description="; ".join(f"{name}: {each.description}" for name, each in chosen.items()),
        models={"the model": Later(model)},
        parts=tuple(parts),
        request=Request(),
    )


def named(result: Result, target: str, several_recipes: bool = False) -> Result:
    return replace(result, name=f"{target}: {result.name}" if several_recipes else target)


def overview_table(title: str, rows: dict[str, dict[str, Cell]], caption: str) -> Table:
    """A row for each target, and a column for each figure that any has."""
    header = list(dict.fromkeys(name for row in rows.values() for name in row))
    cells = tuple((target, *map(row.get, header)) for target, row in rows.items())
    return Table(title, ("Target", *header), cells, caption, key="targets")
