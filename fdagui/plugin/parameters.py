"""Declaring a method's parameters, and reading the declarations back for forms and help."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeAlias, get_args, get_origin

from pydantic import Field
from pydantic.fields import FieldInfo

from fdagui.data import Goal, Record

Value: TypeAlias = bool | int | float | str | None
Conditions: TypeAlias = Mapping[str, tuple[Value, ...]]
Role: TypeAlias = Literal[
    "value", "column", "class", "condition", "recipe", "steps", "data", "model"
]
Place: TypeAlias = Literal["form", "more", "shared", "command"]
"""Where the window offers an analysis's field: in its form; folded away under it; as the setting
of that name which all questions share, such as `target` or `group`; or nowhere."""


class Relative(float):
    """A tuning candidate that is a multiple of a scale which `fit` takes from the data."""


def absolute(value: float, scale: float) -> float:
    """A Relative times its scale; any other value as it is."""
    return float(value) * scale if isinstance(value, Relative) else value


def option(
    default: Value,
    *,
    help: str,
    only_if: Conditions | None = None,
    place: Place = "form",
    caption: str = "",
    for_task: Goal | None = None,
    **limits: Any,
) -> Any:
    """A parameter with a fixed default; None means that `fit` chooses from the data.

    `only_if` names the values of other parameters under which this one matters.
    `caption` names it in a form, where its own name would puzzle.
    `for_task` keeps it out of a question's form unless the target is of that kind.
    `limits` are pydantic's: ge, gt, le, lt.
    """
    extra: dict[str, Any] = {
        "only_if": dict(only_if or {}),
        "place": place,
        "caption": caption,
        "for_task": for_task,
    }
    return Field(default=default, description=help, json_schema_extra=extra, **limits)


def tuned(
    candidates: Iterable[Value],
    *,
    help: str,
    default: Value = None,
    only_if: Conditions | None = None,
    **limits: Any,
) -> Any:
    """A parameter chosen by inner cross-validation from `candidates`, simplest first.

    `default` serves where there are too few curves to tune; it is the middle candidate if left out.
    """
    values = tuple(candidates)
    if default is None and values:
        default = values[len(values) // 2]
    extra: dict[str, Any] = {"candidates": values, "only_if": dict(only_if or {})}
    return Field(default=default, description=help, json_schema_extra=extra, **limits)


class Parameter(Record):
    """One declared parameter."""

    name: str
    type: Literal["int", "float", "bool", "choice", "text"]
    default: Value
    help: str
    choices: tuple[Value, ...]
    candidates: tuple[Value, ...]
    """Empty unless it is tuned by default."""
    only_if: dict[str, tuple[Value, ...]]
    limits: dict[str, float]
    """Any of ge, gt, le and lt."""
    role: Role = "value"
    place: Place = "form"
    holds: Goal | None = None
    """What a column must hold."""
    required: bool = False
    repeated: bool = False
    flag: str = ""
    """Its option on the command line."""
    caption: str = ""
    """Its name in a form."""
    for_task: Goal | None = None

    def matters(self, settings: Mapping[str, Any]) -> bool:
        return all(settings[other] in values for other, values in self.only_if.items())


def describe(name: str, field: FieldInfo) -> Parameter:
    annotation = field.annotation
    members = (annotation,) if get_origin(annotation) is Literal else get_args(annotation)
    choices = tuple(c for m in members if get_origin(m) is Literal for c in get_args(m))
    plain = next((t.__name__ for t in (bool, float, int) if t in (annotation, *members)), "text")
    kind: Any = "choice" if choices else plain
    extra: Any = field.json_schema_extra or {}
    limits = {
        bound: getattr(constraint, bound)
        for constraint in field.metadata
        for bound in ("ge", "gt", "le", "lt")
        if hasattr(constraint, bound)
    }
    return Parameter(
        name,
        kind,
        None if field.is_required() else field.default,
        field.description or "",
        choices,
        extra.get("candidates", ()),
        extra.get("only_if", {}),
        limits,
        extra.get("role", "value"),
        extra.get("place", "form"),
        extra.get("holds"),
        field.is_required(),
        get_origin(annotation) is tuple,
        "--" + (extra.get("flag") or name).replace("_", "-"),
        extra.get("caption") or name.replace("_", " ").capitalize(),
        extra.get("for_task"),
    )
