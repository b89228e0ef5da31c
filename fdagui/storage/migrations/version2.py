"""From format version 1 to version 2."""

from contextlib import suppress
from dataclasses import replace

from fdagui.data import InputError
from fdagui.data.edits import name_axes
from fdagui.data.record import Fields, upgrade
from fdagui.plugin import CURVES, IMPORTANCE, Result, Section, Table, View
from fdagui.predict.early.decision import EarlyDecision
from fdagui.predict.explain.results import in_words, with_summary
from fdagui.predict.validated import ValidatedRecipe

# Version 1 knew these by their titles.
_KEYS = {
    "Curves": CURVES,
    "Curves as read": CURVES,
    "What matters": IMPORTANCE,
    "What the model relies on": IMPORTANCE,
}
_PICTURES = {
    "Curves": "all_curves",
    "Class means": "class_means",
    "Boxplot": "boxplot",
    "Covariance": "covariance",
    "Correlation": "correlation",
    "FPCA scores": "fpca_scores",
    "FPCA modes": "fpca_modes",
}


@upgrade("fdagui.Plan", to=2)
def _task_is_the_goal(fields: Fields) -> Fields:
    return _renamed(fields, task="goal")


@upgrade("fdagui.Result", to=2)
def _validation_is_a_result(fields: Fields) -> Result:
    shown, model, description = _shown(fields), fields.pop("model"), fields.pop("description")
    del fields["plain_description"]
    validated = ValidatedRecipe(**_renamed(fields, study="labelled", fitted="final_fit"))
    result = replace(
        in_words(validated), **shown, description=description, models={"the model": model}
    )
    with suppress(InputError):  # The summary names selected points, which needs their plugin.
        return with_summary(result)
    return result


@upgrade("fdagui.EarlyResult", to=2)
def _early_decision_is_a_result(fields: Fields) -> Result:
    shown = _shown(fields)
    return replace(EarlyDecision(**_renamed(fields, study="labelled")).in_words(), **shown)


def root(fields: Fields) -> Fields:
    """The window's picture is named by its id, and the direction of x belongs to the data."""
    state = fields.get("state", {})
    display = state.get("display", {})
    if display.get("picture") in _PICTURES:
        display["picture"] = _PICTURES[display["picture"]]
    if "reverse_x" in display:
        axes = replace(fields["data"].curves.axes, reverse_x=display.pop("reverse_x"))
        if axes.drawn_reversed != fields["data"].curves.axes.drawn_reversed:
            fields["data"] = name_axes(fields["data"], axes)
    if (candidate := state.pop("candidate", None)) is not None:
        state["beneath"] = (candidate,)
    return fields


def _shown(fields: Fields) -> Fields:
    """Takes the stored views and methods paragraph out of `fields`."""
    first, *further = (
        Section(each.title, tuple(map(_keyed, each.views)), _KEYS.get(each.title, ""))
        for each in fields.pop("sections")
    )
    words = {name: fields.pop(name) for name in ("methods_text", "references")}
    return {"views": first.views, "further": tuple(further), **words}


def _keyed(view: View) -> View:
    if isinstance(view, Table):
        shares = tuple(k for k, name in enumerate(view.header) if name.startswith("p("))
        return replace(view, probabilities=shares)
    stem, colon, _ = view.title.partition(": ")
    return replace(view, key=_KEYS.get(stem, stem if colon else ""))


def _renamed(fields: Fields, **new_names: str) -> Fields:
    return {new_names.get(name, name): value for name, value in fields.items()}
