"""Remove a plugin that install-plugin or the window added."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the name of its package or its module")


def run(args: argparse.Namespace) -> None:
    from fdagui.installation.plugins import remove_plugin

    print(f"Removed {remove_plugin(args.name)}.")
