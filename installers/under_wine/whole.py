"""Run by the installed Python: did the build leave out anything that the program loads?

Its arguments are folders of data files. The smallest few of each kind are read.
"""

import ast
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path

import fdagui
from fdagui.installation.notices import notices
from fdagui.plugin.registry import registry

PACKAGES = Path(fdagui.__file__).parent.parent
EXTRAS = {"dask", "distributed", "pandas"}


def few_of_each_kind() -> list[Path]:
    files = (file for folder in sys.argv[1:] for file in Path(folder).rglob("*") if file.is_file())
    kinds: dict[str, list[Path]] = {}
    for file in sorted(files, key=lambda file: file.stat().st_size):
        kinds.setdefault(file.suffix.lower(), []).append(file)
    return [file for kind in kinds.values() for file in kind[:3]]


def faults() -> Iterator[str]:
    yield from (f"{plugin.name}: {plugin.error}" for plugin in registry().failed)
    # Every import statement, since heavy libraries are imported inside functions.
    statements = {
        ast.unparse(node)
        for source in PACKAGES.glob("fdagui*/**/*.py")
        for node in ast.walk(ast.parse(source.read_bytes()))
        if isinstance(node, ast.Import | ast.ImportFrom)
    }
    for statement in sorted(statements):
        try:
            exec(statement, {})
        except ImportError as error:
            if error.name not in EXTRAS and error.name != "_typeshed":
                yield f"{statement}: {error}"
    # A library may load more of itself only when it is used. Some of these files are bad input.
    for file in few_of_each_kind():
        try:
            fdagui.read(file)
        except fdagui.InputError as error:
            cause: BaseException | None = error
            while cause and not isinstance(cause, ImportError):
                cause = cause.__cause__ or cause.__context__
            if cause:
                yield f"{file.name}: {cause}"
        except Exception:
            yield f"{file.name}: {traceback.format_exc()}"
    yield from (f"{name} has no licence notice" for name, read in notices().items()
                if not read() and not name.startswith("fdagui "))  # fmt: skip


sys.exit("\n".join(faults()) or 0)
