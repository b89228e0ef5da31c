"""The settings of a method that are worth checking."""

from itertools import product
from typing import TypeVar

from fdagui.plugin.methods import Method

Setting = TypeVar("Setting", bound=Method)

_MOST_TUNED = 8


def variants(setting: Setting) -> list[Setting]:
    """The setting with each other choice, one at a time."""
    changed = []
    for name, parameter in setting.parameters().items():
        choices = (False, True) if parameter.type == "bool" else parameter.choices
        unmet = {
            other: values[0]
            for other, values in parameter.only_if.items()
            if getattr(setting, other) not in values
        }
        changed += [
            setting.model_copy(update={**unmet, name: choice})
            for choice in choices
            if choice != getattr(setting, name)
        ]
    return changed


def candidates(setting: Setting) -> list[Setting]:
    """Some of the settings that tuning would try, in its order, the extremes among them."""
    grids = {
        name: dict.fromkeys((values[0], values[len(values) // 2], values[-1]))
        for name, parameter in setting.parameters().items()
        if (values := parameter.candidates) and parameter.matters(vars(setting))
    }
    combinations = list(product(*grids.values()))
    if len(combinations) > _MOST_TUNED:
        combinations = [
            *combinations[: -1 : len(combinations) // _MOST_TUNED + 1],
            combinations[-1],
        ]
    return [
        setting.model_copy(update=dict(zip(grids, values, strict=True))) for values in combinations
    ]
