"""Fields of an analysis that name something: a column, a recipe, other data or a model.

With no `default`, the user must give one. A field typed `tuple[str, ...]` may be repeated.
"""

from typing import Any

from pydantic import Field, GetPydanticSchema
from pydantic_core import core_schema

from fdagui.data import Goal
from fdagui.plugin.parameters import Place, Role


def column(
    default: Any = ...,
    *,
    help: str,
    holds: Goal | None = None,
    place: Place = "form",
    flag: str = "",
    caption: str = "",
) -> Any:
    """The name of an annotation. `flag` names the option, where that differs from the field."""
    return _field("column", default, help, place=place, holds=holds, flag=flag, caption=caption)


def target_class(*, help: str, place: Place = "form", caption: str = "") -> Any:
    """One of the classes of the column in `target`, or None."""
    return _field("class", None, help, place=place, caption=caption, for_task="classification")


def condition(default: Any = None, *, help: str, place: Place = "form", caption: str = "") -> Any:
    """Text such as 'class=A,B', for `Dataset.matching`."""
    return _field("condition", default, help, place=place, caption=caption)


def recipe(default: Any = ..., *, help: str) -> Any:
    """Recipe text that ends with a predictor."""
    return _field("recipe", default, help)


def steps(default: str = "", *, help: str = "Preprocessing to apply first") -> Any:
    """Recipe text with no predictor, for `Context.prepare`."""
    return _field("steps", default, help)


def dataset(default: Any = ..., *, help: str, caption: str = "") -> Any:
    """A second Dataset. Users give its files, and the engine opens them."""
    return _opened(_field("data", default, help, caption=caption))


def saved_model(default: Any = ..., *, help: str, caption: str = "") -> Any:
    """A Model. Users give its file, and the engine opens it."""
    return _opened(_field("model", default, help, caption=caption))


def _field(role: Role, default: Any, help: str, **extra: Any) -> Any:
    return Field(default, description=help, json_schema_extra={"role": role, **extra})


def _opened(field: Any) -> Any:
    # pydantic would otherwise check and copy every array in it.
    field.metadata.append(GetPydanticSchema(lambda *_: core_schema.any_schema()))
    return field
