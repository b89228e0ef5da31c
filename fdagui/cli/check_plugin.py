"""Check that a plugin's methods keep the contract, and say how to fix those that do not."""

import argparse

from fdagui.data import InputError, counted, unknown
from fdagui.plugin.registry import PluginInfo, registry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="an installed package, plugin module or method id; with none, all are checked",
    )


def run(args: argparse.Namespace) -> int:
    from fdagui.conformance import check_method

    chosen = [pair for name in args.names for pair in _named(name)]
    checked = failed = 0
    for plugin, ids in chosen or [(p, p.methods) for p in registry().plugins if p.enabled]:
        if plugin.error:
            failed += 1
            print(f"FAILED  {plugin.name} could not be loaded: {plugin.error}")
        for id in ids:
            failures = check_method(registry().methods[id])
            checked += 1
            failed += bool(failures)
            print(f"{'FAILED' if failures else 'ok':8}{id}", flush=True)
            for failure in failures:
                print(f"  {failure}")
    print(f"{counted(checked, 'method')} checked, {counted(failed, 'failure')}.")
    return 1 if failed else 0


def _named(name: str) -> list[tuple[PluginInfo, tuple[str, ...]]]:
    """The plugins that a name means, each with the methods to check."""
    plugins = registry().plugins
    spelled = name.lower().replace("-", "_")
    whole = [
        plugin
        for plugin in plugins
        if spelled in (plugin.name.lower(), plugin.package.lower().replace("-", "_"))
    ]
    if any(not plugin.enabled for plugin in whole):
        raise InputError(f"{name} is turned off. Turn it on in the window's Plugins dialog.")
    found = [(plugin, plugin.methods) for plugin in whole]
    found = found or [(plugin, (spelled,)) for plugin in plugins if spelled in plugin.methods]
    if not found:
        names = [each for p in plugins for each in (p.package, p.name, *p.methods)]
        raise unknown("installed plugin or method", name, names)
    return found
