"""Adding and removing plugins for one user. The program's own packages are never touched."""

import secrets
import shutil
import sys
import time
from importlib import metadata
from importlib.machinery import PathFinder
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.utils import canonicalize_name

from fdagui.data import InputError, unknown
from fdagui.files import AnyPath, replacing
from fdagui.installation.trial import try_loading
from fdagui.installation.unpacking import add_dependencies, unpack, versions_in
from fdagui.plugin.folders import added_plugins, plugins_home, pointer_of, program_path
from fdagui.plugin.registry import PluginInfo, registry, turn_off, turned_off
from fdagui.plugin.task import Monitor

TRUST = (
    "A plugin is a program. It can read, change and send anything that you can, so install it "
    "only if you trust its author."
)
_ABANDONED_SECONDS = 24 * 3600


def install_plugin(source: AnyPath, monitor: Monitor | None = None) -> list[PluginInfo]:
    """Install from a wheel, a folder or a .py file, in place of any earlier version.

    This runs the plugin's code. If anything fails, all stays as it was.
    """
    folder = plugins_home() / secrets.token_hex(4)
    try:
        folder.mkdir(parents=True)
        try:
            package = _prepare(Path(source).expanduser().resolve(), folder, monitor or Monitor())
            name = canonicalize_name(package.name)
            earlier = added_plugins().get(name)
            with replacing(pointer_of(name)) as pointer:
                pointer.write(folder.name.encode())
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
    except (ValueError, OSError) as error:
        raise InputError(
            f"'{source}' was not installed, and nothing has changed. {error}"
        ) from None
    modules = {point.value for point in package.entry_points.select(group="fdagui")}
    turn_off(turned_off() - modules)
    _delete_unused(earlier)
    return [plugin for plugin in registry().plugins if plugin.name in modules]


def remove_plugin(name: str) -> str:
    """Remove what `install_plugin` added, by its package's or its module's name. Return that."""
    added = added_plugins()
    packages = {canonicalize_name(p.name): p.package for p in registry().plugins}
    package = canonicalize_name(packages.get(canonicalize_name(name), name))
    if package not in added:
        if package in map(canonicalize_name, packages.values()):
            raise InputError(
                f"{name} came with fdagui or was installed with pip, so it cannot be removed "
                "here. It can be turned off in the window's Plugins dialog."
            )
        raise unknown("added plugin", name, added)
    modules = {p.name for p in registry().plugins if canonicalize_name(p.package) == package}
    pointer_of(package).unlink()
    turn_off(turned_off() - modules)
    _delete_unused(added[package])
    return package


def is_removable(plugin: PluginInfo) -> bool:
    return canonicalize_name(plugin.package) in added_plugins()


def _prepare(source: Path, folder: Path, monitor: Monitor) -> metadata.Distribution:
    with TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        scratch = Path(temporary)
        package = unpack(source, folder, scratch, monitor)
        name = canonicalize_name(package.name)
        others = [str(other) for each, other in added_plugins().items() if each != name]
        path = [*program_path(), *others]
        # A script may install what lies beside it, and that is then on the path by chance.
        settled = [entry for entry in path if Path(entry).resolve() not in (source, source.parent)]
        versions = versions_in(settled)
        if name in versions:
            raise InputError(f"A package named {name} is already part of this installation.")
        _check_modules(package, settled)
        add_dependencies(package, folder, source.parent, versions, scratch, monitor)
        try_loading([*path, str(folder)], scratch, monitor)
    return package


def _check_modules(package: metadata.Distribution, path: list[str]) -> None:
    points = package.entry_points.select(group="fdagui")
    if not points:
        raise InputError(f"{package.name} is no plugin: it has no entry point in the group fdagui.")
    for module in (point.module.partition(".")[0] for point in points):
        found = PathFinder.find_spec(module, path)
        if module in sys.stdlib_module_names or (found and found.origin):
            raise InputError(f"The name of its module, {module}, is taken. Rename it.")


def _delete_unused(retired: Path | None) -> None:
    """Also what an interrupted install left, or Windows would not delete while it was loaded."""
    used = added_plugins().values()
    for folder in plugins_home().iterdir():
        old = folder == retired or time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS
        if old and folder.is_dir() and folder not in used:
            shutil.rmtree(folder, ignore_errors=True)
