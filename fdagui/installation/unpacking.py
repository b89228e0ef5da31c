"""Turns a wheel, a folder or a .py file into an installed package, in a folder of its own."""

import json
import re
import shutil
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from fdagui.data import InputError
from fdagui.installation.processes import run_python
from fdagui.plugin.folders import program_path
from fdagui.plugin.task import Monitor

_VERSION = re.compile(rb"""^__version__ *= *["']([\w.+!-]+)["']""", re.MULTILINE)
_MOST_LINES = 8


def unpack(source: Path, folder: Path, scratch: Path, monitor: Monitor) -> metadata.Distribution:
    """Fill `folder` with the package alone, and return it."""
    if not source.exists():
        raise InputError("There is no such file or folder.")
    if (source / "pyproject.toml").is_file() or (source / "setup.py").is_file():
        monitor.advance(0, "Building the plugin")
        source = _build_wheel(source, scratch, monitor)
    if source.is_file() and source.suffix.lower() == ".whl":
        _install([str(source)], folder, monitor)
    elif (source / "__init__.py").is_file():
        if folder.is_relative_to(source):
            raise InputError("That folder holds the installed plugins themselves.")
        shutil.copytree(source, folder / source.name, ignore=shutil.ignore_patterns(".*"))
        _describe(folder, source.name, source / "__init__.py")
    elif source.is_file() and source.suffix.lower() == ".py":
        # Named as `new-plugin` would, so that a file called signal.py hides no module.
        name = re.sub(r"[\W_]+", "_", source.stem.lower()).strip("_").removeprefix("fdagui_")
        shutil.copyfile(source, folder / f"fdagui_{name}.py")
        _describe(folder, f"fdagui_{name}", source)
    else:
        raise InputError(
            "A plugin is a wheel (.whl), a .py file, or a folder with a pyproject.toml or an "
            "__init__.py."
        )
    return next(iter(metadata.distributions(path=[str(folder)])))


def add_dependencies(
    package: metadata.Distribution,
    folder: Path,
    near: Path,
    fixed: dict[str, str],
    scratch: Path,
    monitor: Monitor,
) -> None:
    """Put in `folder` what the package needs and the program lacks. `fixed` versions must hold.

    Wheels in the folder `near` are preferred to the network, which a lab PC may not have.
    """
    needs = _applicable(package.requires or ())
    for need in needs:
        version = fixed.get(canonicalize_name(need.name))
        if version and not need.specifier.contains(version, prereleases=True):
            raise InputError(f"It needs {need}, but fdagui is running with {need.name} {version}.")
    own = versions_in(program_path())
    if all(canonicalize_name(need.name) in own and not need.extras for need in needs):
        return
    monitor.advance(0, "Finding what the plugin needs")
    pins, report = scratch / "pins.txt", scratch / "report.json"
    pins.write_text("\n".join(f"{name}=={fixed[name]}" for name in fixed), encoding="utf-8")
    # pip splits some of its settings at spaces, which an address has none of.
    places = f"--constraint={pins.as_uri()}", f"--find-links={near.as_uri()}", f"--report={report}"
    resolve = "install", "--dry-run", "--only-binary=:all:", *places, *map(str, needs)
    try:
        _pip(*resolve, "--no-index", monitor=monitor)
    except InputError:
        try:
            _pip(*resolve, monitor=monitor)
        except InputError as error:
            raise InputError(
                "What it needs cannot be found, or does not suit fdagui's own packages. With no "
                f"network, put the wheels that it needs beside it. {error}"
            ) from None
    found = json.loads(report.read_text(encoding="utf-8"))["install"]
    if addresses := [each["download_info"]["url"] for each in found]:
        _install(addresses, folder, monitor)


def versions_in(path: list[str]) -> dict[str, str]:
    """Of each package that would be imported from these folders."""
    versions: dict[str, str] = {}
    for package in metadata.distributions(path=path):
        # Some systems' own packages have no name, or a version that pip would refuse.
        with suppress(InvalidVersion, TypeError, KeyError, AttributeError):
            versions.setdefault(canonicalize_name(package.name), str(Version(package.version)))
    return versions


def _applicable(requirements: Iterable[str]) -> list[Requirement]:
    needs = map(Requirement, requirements)
    return [need for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]


def _describe(folder: Path, module: str, source: Path) -> None:
    """Give bare code the metadata of a package, so that all else treats it as one."""
    if not re.fullmatch(r"[A-Za-z]\w*[A-Za-z0-9]", module, re.ASCII):
        raise InputError("Rename it, using only letters a to z, digits and _.")
    stated = _VERSION.search(source.read_bytes())
    version = stated[1].decode() if stated else "0"
    details = folder / f"{module}-{version}.dist-info"
    details.mkdir()
    fields = f"Metadata-Version: 2.1\nName: {canonicalize_name(module)}\nVersion: {version}\n"
    (details / "METADATA").write_text(fields, encoding="utf-8")
    (details / "entry_points.txt").write_text(f"[fdagui]\n{module} = {module}\n", encoding="utf-8")


def _build_wheel(project: Path, scratch: Path, monitor: Monitor) -> Path:
    offline = ["--no-build-isolation"] if _has_build_tools(project) else []
    _pip("wheel", "--no-deps", *offline, f"--wheel-dir={scratch}", str(project), monitor=monitor)
    return next(scratch.glob("*.whl"))


def _has_build_tools(project: Path) -> bool:
    """Whether it can be built with what is here. Otherwise pip fetches the tools."""
    try:
        settings = tomllib.loads((project / "pyproject.toml").read_text(encoding="utf-8"))
        needs = _applicable(settings["build-system"]["requires"])
    except (OSError, KeyError, TypeError, ValueError):
        needs = [Requirement("setuptools>=70.1")]  # The first that builds wheels by itself.
    own = versions_in(program_path())
    return all(
        (version := own.get(canonicalize_name(need.name))) and version in need.specifier
        for need in needs
    )


def _install(wheels: list[str], folder: Path, monitor: Monitor) -> None:
    monitor.advance(0, "Unpacking")
    options = "--no-deps", "--no-index", "--no-compile", "--no-user", f"--target={folder}"
    _pip("install", *options, *wheels, monitor=monitor)


def _pip(*arguments: str, monitor: Monitor) -> None:
    patience = "--retries=1", "--timeout=15"
    quietly = "--quiet", "--no-input", "--no-color", "--disable-pip-version-check"
    status, output = run_python("-m", "pip", *arguments, *patience, *quietly, monitor=monitor)
    if status:
        lines = [line.strip() for line in output.splitlines()]
        reasons = [line for line in lines if "error" in line.lower()] or lines
        raise InputError("\n".join(["pip says:", *reasons[-_MOST_LINES:]]))
