"""Install a plugin from a wheel, a folder or a .py file.

A plugin is a program: install it only if you trust its author.
"""

import argparse

from fdagui.cli.terminal import print_notes, progress
from fdagui.data import listing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="PATH", help="a .whl file, a folder or a .py file")


def run(args: argparse.Namespace) -> None:
    from fdagui.installation.plugins import TRUST, install_plugin

    print_notes([TRUST])
    with progress() as monitor:
        plugins = install_plugin(args.source, monitor)
    methods = listing(id for plugin in plugins for id in plugin.methods)
    print(f"Installed {plugins[0].package} {plugins[0].version}. Methods: {methods or 'none'}.")
