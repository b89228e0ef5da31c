"""Checks on the class alone, from which its form, help and recipe text are made."""

from typing import get_args

from pydantic import TypeAdapter

from fdagui.conformance.checking import Check, require
from fdagui.plugin.analysis import Analysis
from fdagui.plugin.hooks import check_identity
from fdagui.plugin.methods import Form, Method, Predictor, Step, Transformer


@Check
def complete(method: type[Method]) -> None:
    """Derive from a kind such as Preprocessor or Classifier, set `id = "my_method"`, and declare
    each parameter with `option(default, help=...)` or `tuned(candidates, help=...)`."""
    check_identity(method)
    for name, field in method.model_fields.items():
        given = not field.is_required() or issubclass(method, Analysis)
        require(given, f"The parameter {name} has no default.")
        require(name.islower(), f"The parameter {name} has capitals, which recipes ignore.")
    if not issubclass(method, Analysis):
        method()
    if issubclass(method, Step):
        forms = set(method.takes)
        require(forms and forms <= set(get_args(Form)), f"`takes` must list some of {Form}.")
    if issubclass(method, Predictor):
        require(method.goals, "It is neither a Classifier nor a Regressor.")
    if issubclass(method, Transformer) and method.nested:
        require(method.nested in method.model_fields, "`nested` names no parameter.")


@Check
def described(method: type[Method]) -> None:
    """Start the docstring with one plain sentence on one line, and give each parameter `help`:
    users see these in menus, forms and reports."""
    summary = method.summary()
    require(summary, "The class has no docstring.")
    require(summary.endswith("."), f"The docstring's first line is no whole sentence: {summary}")
    for name, parameter in method.parameters().items():
        require(parameter.help, f"The parameter {name} has no help.")


@Check
def valid_parameters(method: type[Method]) -> None:
    """Keep defaults and candidates within the parameter's type and limits, and name only the
    method's own parameters and their values in `only_if`."""
    parameters = method.parameters()
    for name, parameter in parameters.items():
        for other, values in parameter.only_if.items():
            require(other in parameters, f"{name} depends on {other}, which is no parameter.")
            choices = parameters[other].choices
            require(not choices or set(values) <= set(choices), f"{other} is never {values}.")
        for value in () if parameter.required else (parameter.default, *parameter.candidates):
            if issubclass(method, Analysis):  # Its other fields may have no defaults.
                TypeAdapter(method.model_fields[name].rebuild_annotation()).validate_python(value)
            else:
                method.model_validate({name: value})


CHECKS = (described, valid_parameters)
