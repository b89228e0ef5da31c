"""The installed plugins and their methods."""

import threading
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar

import platformdirs
import pluggy

from fdagui.data import InputError, Record, listing, unknown
from fdagui.plugin import CONTRACT_VERSION, Candidate, Defaults, Method, Preset, Shape
from fdagui.plugin.folders import added_plugins, put_on_path
from fdagui.plugin.hooks import Hooks, check_identity

Kind = TypeVar("Kind", bound=Method)


class PluginInfo(Record):
    name: str
    """The module that the entry point names."""
    package: str
    version: str
    methods: tuple[str, ...] = ()
    error: str = ""
    enabled: bool = True


class Registry:
    """Each plugin is loaded on its own, so a broken one is listed and stops nothing else."""

    def __init__(self) -> None:
        self._manager = pluggy.PluginManager("fdagui")
        self._manager.add_hookspecs(Hooks)
        self.methods: dict[str, type[Method]] = {}
        self.plugins: list[PluginInfo] = []

    @classmethod
    def installed(cls) -> "Registry":
        put_on_path(added_plugins().values())
        return cls.on_path()

    @classmethod
    def on_path(cls) -> "Registry":
        registry, off = cls(), turned_off()
        points = [
            (point.dist.name if point.dist else "", point)
            for point in metadata.entry_points(group="fdagui")
        ]
        # Built-in methods come first, so that no other plugin can take over their ids.
        for package, point in sorted(points, key=lambda pair: (pair[0] != "fdagui", pair[0])):
            version = point.dist.version if point.dist else ""
            methods: tuple[str, ...] = ()
            error = ""
            if point.value not in off:
                try:
                    methods = registry.add(point.load(), point.value)
                except (Exception, SystemExit) as fault:
                    error = f"{type(fault).__name__}: {fault}"
            enabled = point.value not in off
            registry.plugins.append(
                PluginInfo(point.value, package, version, methods, error, enabled)
            )
        return registry

    def add(self, plugin: object, name: str) -> tuple[str, ...]:
        """Register a module or object that has hooks, and return the ids of its methods."""
        wanted = getattr(plugin, "CONTRACT_VERSION", CONTRACT_VERSION)
        if wanted != CONTRACT_VERSION:
            raise InputError(
                f"{name} was written for version {wanted} of the plugin contract; "
                f"this fdagui has version {CONTRACT_VERSION}."
            )
        self._check_hooks(plugin)
        added: dict[str, type[Method]] = {}
        for method in getattr(plugin, "fdagui_methods", tuple)():
            check_identity(method)
            if rival := self.methods.get(method.id) or added.get(method.id):
                raise InputError(f"The id '{method.id}' is already taken by {rival.__module__}.")
            added[method.id] = method
        try:
            self._manager.register(plugin, name)
        except pluggy.PluginValidationError:
            # pluggy may keep the hooks that came before the faulty one.
            self._manager.unregister(name=name)
            raise
        self.methods.update(added)
        return tuple(added)

    def _check_hooks(self, plugin: object) -> None:
        """pluggy passes over a misspelt hook, and one that lacks its mark."""
        known = [name for name in vars(Hooks) if not name.startswith("_")]
        for name in dir(plugin):
            marks = self._manager.parse_hookimpl_opts(plugin, name)
            if marks is not None and (marks.get("specname") or name) not in known:
                raise unknown("hook", name, known)
            if marks is None and name in known and name != "fdagui_methods":
                raise InputError(f"The hook {name} needs the mark @hookimpl.")

    def remove(self, name: str) -> None:
        """Undo `add`."""
        for method in getattr(self._manager.unregister(name=name), "fdagui_methods", tuple)():
            del self.methods[method.id]

    @property
    def failed(self) -> list[PluginInfo]:
        return [plugin for plugin in self.plugins if plugin.error]

    def of_kind(self, kind: type[Kind]) -> dict[str, type[Kind]]:
        return {id: method for id, method in self.methods.items() if issubclass(method, kind)}

    def find(self, id: str, kind: type[Kind], what: str = "method") -> type[Kind]:
        methods = self.of_kind(kind)
        if found := methods.get(id) or methods.get(id.lower()):
            return found
        error = unknown(what, id, methods)
        if absent := [plugin.name for plugin in self.plugins if plugin.error or not plugin.enabled]:
            raise InputError(f"{error} These plugins are off or failed to load: {listing(absent)}.")
        raise error

    def candidates(self, shape: Shape) -> tuple[list[Candidate], list[str]]:
        """Auto's candidates, and a note for each plugin that failed to give its own."""
        return self._gather(self._manager.hook.fdagui_candidates, shape=shape)

    def presets(self) -> list[Preset]:
        return self._gather(self._manager.hook.fdagui_presets)[0]

    def defaults(self) -> Defaults:
        defaults: Defaults | None = self._manager.hook.fdagui_defaults()
        if defaults is None:
            raise InputError("No plugin supplies the default steps: turn the built-in ones on.")
        return defaults

    @staticmethod
    def _gather(hook: pluggy.HookCaller, **offered: Any) -> tuple[list[Any], list[str]]:
        items: list[Any] = []
        faults = []
        for implementation in hook.get_hookimpls():
            function: Any = implementation.function
            try:
                items += list(function(*(offered[name] for name in implementation.argnames)))
            except Exception as fault:
                faults.append(f"The plugin {implementation.plugin_name} failed: {fault}")
        return items, faults


_current: Registry | None = None
_loading = threading.Lock()


def registry() -> Registry:
    """The installed plugins, loaded at the first call."""
    global _current
    with _loading:
        _current = _current or Registry.installed()
        return _current


def _turned_off_file() -> Path:
    return platformdirs.user_config_path("fdagui", appauthor=False) / "plugins-off.txt"


def turned_off() -> set[str]:
    file = _turned_off_file()
    return set(file.read_text(encoding="utf-8").split()) if file.is_file() else set()


def turn_off(names: Iterable[str]) -> None:
    """Remember which plugins are off, in every interface, and load the others afresh."""
    global _current
    file = _turned_off_file()
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\n".join(sorted(names)), encoding="utf-8")
    _current = None
