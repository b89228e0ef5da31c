"""Write a plugin package with one working method and its tests, to start from."""

import argparse
import keyword
import re
import sys
from importlib import resources
from pathlib import Path
from string import Template

from fdagui import plugin
from fdagui.cli import COMMANDS
from fdagui.data import InputError, unknown
from fdagui.plugin import CONTRACT_VERSION
from fdagui.plugin.registry import registry
from fdagui.recipes.text import AUTO

_TEMPLATES = resources.files("fdagui.cli") / "plugin_template"
_FILES = {
    "pyproject.toml.in": "pyproject.toml",
    "README.md.in": "README.md",
    "module.py.in": "src/$module/__init__.py",
    "test.py.in": "tests/test_$id.py",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, metavar="NAME", help="the folder to make; its name names the method"
    )
    parser.add_argument(
        "--kind", default="preprocessor", help=f"{', '.join(_kinds())} (default preprocessor)"
    )


def _kinds() -> list[str]:
    return sorted(each.name.removesuffix(".in") for each in (_TEMPLATES / "kinds").iterdir())


def run(args: argparse.Namespace) -> None:
    folder: Path = args.folder.resolve()
    names = _names(folder.name)
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"'{args.folder}' already exists. Choose another name.")
    if (kind := args.kind.lower()) not in _kinds():
        raise unknown("kind", args.kind, _kinds())
    example = Template((_TEMPLATES / "kinds" / f"{kind}.in").read_text(encoding="utf-8"))
    use, code, test = map(str.strip, example.substitute(names).split("\n---\n"))
    names |= {"kind": kind, "use": use, "code": code, "test": test}
    for source, destination in _FILES.items():
        path = folder / Template(destination).substitute(names)
        path.parent.mkdir(parents=True, exist_ok=True)
        text = (_TEMPLATES / source).read_text(encoding="utf-8")
        path.write_text(Template(text).substitute(names), encoding="utf-8")
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    print(
        f"Wrote the package {names['package']}, with the {kind} {names['id']}. To try it:\n"
        f'  {python} -m pip install --editable "{folder}[test]"\n'
        f'  {python} -m pytest "{folder}"\n  {use}'
    )


def _names(name: str) -> dict[str, str]:
    id = re.sub(r"[-_ ]+", "_", name.lower()).strip("_").removeprefix("fdagui_")
    if not re.fullmatch("[a-z][a-z0-9_]*", id):
        raise InputError(f"'{name}' must be letters a to z, digits, - and _, with a letter first.")
    if id in (*registry().methods, *COMMANDS, AUTO, "builtin", "help"):
        raise InputError(f"The name '{id}' is taken. Choose another.")
    cls = id.title().replace("_", "")
    if keyword.iskeyword(cls) or {cls, f"{cls}Fit"} & {*plugin.__all__, "Path"}:
        cls += "Method"
    return {
        "id": id,
        "cls": cls,
        "title": id.replace("_", " ").capitalize(),
        "module": f"fdagui_{id}",
        "package": f"fdagui-{id.replace('_', '-')}",
        "contract": str(CONTRACT_VERSION),
    }
