"""Add fdagui and its file types to the desktop's menu, or on macOS to Applications."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--remove", action="store_true", help="take it out again")


def run(args: argparse.Namespace) -> None:
    from fdagui.installation.desktop import add_to_menu, remove_from_menu

    if args.remove:
        remove_from_menu()
        print("fdagui is no longer in the menu.")
    else:
        print(f"Wrote {add_to_menu()}")
