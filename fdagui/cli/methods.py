"""List the installed methods and any failed plugins, or describe one method.

fdagui methods fpca
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any

from fdagui.cli.terminal import print_json, print_table, progress
from fdagui.plugin import Method, Table
from fdagui.plugin.parameters import Parameter
from fdagui.plugin.registry import PluginInfo, registry
from fdagui.recipes.text import value_text, values_text

_KINDS = "analysis reader preprocessor representation selector classifier regressor"
_BOUNDS = {"ge": "at least", "gt": "over", "le": "at most", "lt": "under"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="a method, to see its parameters")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: Namespace) -> None:
    with progress():
        installed = registry()
    methods = [installed.find(args.id, Method)] if args.id else list(installed.methods.values())
    if args.json:
        failed = [
            {"name": plugin.name, "package": plugin.package, "error": plugin.error}
            for plugin in installed.failed
        ]
        print_json({"methods": [_as_json(method) for method in methods], "failed": failed})
    elif args.id:
        _describe(methods[0])
    else:
        _list(methods, installed.plugins)


def _as_json(method: type[Method]) -> dict[str, Any]:
    return {
        "id": method.id,
        "kind": method.kind,
        "title": method.name(),
        "summary": method.summary(),
        "tasks": getattr(method, "goals", ()),
        "citation": method.citation,
        "parameters": [vars(parameter) for parameter in method.parameters().values()],
    }


def _kinds(method: type[Method]) -> list[str]:
    """A predictor that does both tasks is of both kinds."""
    both = len(getattr(method, "goals", ())) > 1
    return ["classifier", "regressor"] if both else [method.kind]


def _list(methods: Sequence[type[Method]], plugins: Sequence[PluginInfo]) -> None:
    print("'fdagui methods ID' describes a method and its parameters.")
    width = max((len(method.id) for method in methods), default=0) + 2
    for kind in dict.fromkeys((*_KINDS.split(), *(method.kind for method in methods))):
        if among := [method for method in methods if kind in _kinds(method)]:
            print("\nAnalyses" if kind == "analysis" else f"\n{kind.capitalize()}s")
        for method in among:
            print(f"  {method.id:{width}}{method.summary()}")
    idle = tuple((p.name, p.error or "turned off") for p in plugins if p.error or not p.enabled)
    if idle:
        print_table(Table("Plugins that failed or are off", ("Plugin", "Why"), idle))


def _describe(method: type[Method]) -> None:
    print(f"{method.id}: {method.name()} ({' and '.join(_kinds(method))})\n\n{method.help()}")
    for parameter in method.parameters().values():
        print(f"\n  {parameter.name}: {'; '.join(_facts(parameter))}\n      {parameter.help}")
    if method.citation:
        print(f"\n{method.citation}")


def _facts(parameter: Parameter) -> list[str]:
    if parameter.candidates:
        facts = [f"tuned over {values_text(parameter.candidates)}"]
    elif parameter.required:
        facts = ["required"]
    else:
        default: Any = parameter.default
        facts = [f"default {values_text(default if parameter.repeated else [default])}"]
    if parameter.choices:
        facts.append(f"one of {', '.join(map(value_text, parameter.choices))}")
    facts += (f"{_BOUNDS[bound]} {value:g}" for bound, value in parameter.limits.items())
    facts += (f"only if {name}={values_text(v)}" for name, v in parameter.only_if.items())
    return facts
