"""The licence notices of all that is installed with the program."""

import re
import sys
from collections.abc import Callable, Iterable
from functools import partial
from importlib import metadata
from pathlib import Path

_NOTICE = re.compile(r"licen[cs]e|copying|notice|copyright", re.IGNORECASE)
_CODE = (".py", ".pyc", ".pyi", ".json")


def notices() -> dict[str, Callable[[], str]]:
    """What reads the notices of each part, by the part's name and version."""
    parts: dict[str, Callable[[], str]] = {}
    for package in metadata.distributions():
        fields = package.metadata
        if "Name" in fields:
            parts[f"{fields['Name']} {fields['Version']}"] = partial(_of_package, package)
    # The Windows build keeps here the notices of what is not a Python package.
    for folder in (Path(sys.prefix) / "licences").glob("*"):
        parts[folder.name] = partial(_joined, sorted(folder.rglob("*")))
    return dict(sorted(parts.items(), key=lambda part: part[0].casefold()))


def _of_package(package: metadata.Distribution) -> str:
    fields = package.metadata
    classes = [each for each in fields.get_all("Classifier") or () if each.startswith("License")]
    stated = [
        *(fields.get_all("License-Expression") or fields.get_all("License") or ()),
        *(each.rpartition(":: ")[2] for each in classes),
    ]
    files = (
        Path(str(file.locate()))
        for file in package.files or ()
        if _NOTICE.search(str(file)) and file.suffix not in _CODE
    )
    heading = f"Licence: {stated[0]}\n\n" if stated else ""
    return (heading + _joined(files)).strip()


def _joined(files: Iterable[Path]) -> str:
    return "\n\n".join(
        f"[{file.name}]\n\n{file.read_text(encoding='utf-8', errors='replace').strip()}"
        for file in files
        if file.is_file()
    )
