"""The analyses `run` and `early` as Python functions of their own."""

from collections.abc import Sequence
from typing import Any

from fdagui.data import Dataset
from fdagui.plugin import Result
from fdagui.plugin.task import Monitor
from fdagui.predict.analyses import Early, Validate
from fdagui.recipes.text import AUTO
from fdagui.running.analyses import OnUpdate, analyse, checked_fields, filled_in, new_context


def evaluate(
    data: Dataset, target: str | Sequence[str], recipe: str = AUTO, **options: Any
) -> Result:
    """Validate one recipe, or Auto. The options are those of `compare`.

    Several targets give one result, with one model for all, and each target's among its `parts`.
    """
    if not isinstance(target, str) and len(target) > 1:
        return analyse(Validate, data, target=list(target), recipe=recipe, **options)
    return compare(data, target, [recipe], **options)[0]


def compare(
    data: Dataset,
    target: str | Sequence[str],
    recipes: Sequence[str],
    *,
    seed: int = 0,
    monitor: Monitor | None = None,
    on_update: OnUpdate | None = None,
    **options: Any,
) -> list[Result]:
    """Validate several recipes on the same splits. The options are those of `fdagui run`.

    `on_update` gets Auto's result so far after each candidate. Cancelling `monitor` raises
    Cancelled, except that Auto returns what it has once any candidate is done.
    """
    given = checked_fields(Validate, {"target": target, "recipe": list(recipes), **options})
    analysis = filled_in(Validate, given, data)
    assert isinstance(analysis, Validate)
    return analysis.results(data, new_context(data, seed, monitor, on_update))


def early(data: Dataset, target: str, recipe: str | None = None, **options: Any) -> Result:
    """The earliest x at which the class can be told about as well as from the whole curve.

    The options are those of `fdagui early`, and `monitor`.
    """
    return analyse(Early, data, target=target, recipe=recipe, **options)
