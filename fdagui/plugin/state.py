"""Records to and from JSON values and arrays, with no pickle and no import by name."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from fdagui.data import InputError, Record
from fdagui.data.record import RECORD_TYPES, UPGRADES, Fields, package_of
from fdagui.data.remarks import Note
from fdagui.plugin.later import now
from fdagui.plugin.methods import Method
from fdagui.plugin.registry import registry


class Missing:
    """Stands for state whose plugin is absent. It saves again unchanged, and refuses any use."""

    def __init__(self, header: dict[str, Any], fields: dict[str, Any]) -> None:
        self.header, self.fields = header, fields

    @property
    def plugin(self) -> str:
        """What to install. Files of version 1 name only the module."""
        module = str(self.header["type"]).partition(".")[0]
        package = self.header.get("package")
        return f"{package} (module {module})" if package else module

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        raise InputError(
            f"This needs the plugin '{self.plugin}', which is not installed or is off."
        )


def encode(root: object) -> tuple[dict[str, Any], list[NDArray[Any]]]:
    """A JSON document and the arrays that it refers to. What is shared is stored once."""
    records: list[dict[str, Any]] = []
    arrays: list[NDArray[Any]] = []
    # Holding each object keeps its id from being reused.
    seen: dict[int, tuple[object, dict[str, int]]] = {}
    packages = {
        plugin.name.partition(".")[0]: {"package": f"{plugin.package} {plugin.version}"}
        for plugin in registry().plugins
        if plugin.package != "fdagui"
    }

    def visit(value: Any) -> Any:
        value = now(value)
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, Note):
            return {"note": [value.code, value]}
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": repr(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, tuple | list):
            return [visit(item) for item in value]
        if isinstance(value, dict) and all(isinstance(key, str) for key in value):
            return {"dict": {key: visit(item) for key, item in value.items()}}
        if id(value) not in seen:
            if isinstance(value, np.ndarray) and value.dtype.kind in "biufU":
                arrays.append(value)
                seen[id(value)] = value, {"array": len(arrays) - 1}
            else:
                header, fields = _parts(value)
                header = header | packages.get(package_of(type(value)), {})
                entry = {**header, "fields": {name: visit(item) for name, item in fields.items()}}
                records.append(entry)
                seen[id(value)] = value, {"record": len(records) - 1}
        return seen[id(value)][1]

    return {"root": visit(root), "records": records}, arrays


def _parts(value: Any) -> tuple[dict[str, Any], Fields]:
    if isinstance(value, Missing):
        return value.header, value.fields
    if isinstance(value, Method):
        name = f"{package_of(type(value))}.{value.id}"
        return {"type": name, "version": value.saved_version, "method": value.id}, dict(value)
    if isinstance(value, Record) and dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        header = {"type": value.saved_as, "version": value.saved_version}
        return header, {name: getattr(value, name) for name in names}
    raise TypeError(f"A {type(value).__name__} cannot be saved: keep arrays and plain values only.")


def decode(
    document: Mapping[str, Any],
    arrays: Sequence[NDArray[Any]],
    methods: Mapping[str, type[Method]],
) -> tuple[Any, list[str]]:
    """What `encode` was given, with lists as tuples, and the plugins that were missing."""
    records: list[Any] = []

    def visit(value: Any) -> Any:
        if isinstance(value, list):
            return tuple(visit(item) for item in value)
        if not isinstance(value, dict):
            return value
        ((tag, content),) = value.items()
        if tag == "dict":
            return {key: visit(item) for key, item in content.items()}
        if tag == "note":
            return Note(*content)
        return (
            float(content) if tag == "float" else {"array": arrays, "record": records}[tag][content]
        )

    # A record refers only to earlier ones, so one pass builds them all.
    for entry in document["records"]:
        header = {key: text for key, text in entry.items() if key != "fields"}
        fields = {name: visit(item) for name, item in entry["fields"].items()}
        try:
            records.append(_build(header, dict(fields), methods))
        except (TypeError, ValueError):
            # Its plugin is absent, or is of another version: keep it as it is.
            records.append(Missing(header, fields))
    missing = sorted({record.plugin for record in records if isinstance(record, Missing)})
    return visit(document["root"]), missing


def _build(header: dict[str, Any], fields: Fields, methods: Mapping[str, type[Method]]) -> Any:
    name = header.get("method") or header["type"]
    version = header.get("version", 1)
    while step := UPGRADES.get((name, version + 1)):
        upgraded = step(fields)
        if isinstance(upgraded, Record):
            return upgraded
        fields, version = upgraded, version + 1
    kind = methods.get(name) if "method" in header else RECORD_TYPES.get(name)
    if kind is None or kind.saved_version != version:
        raise ValueError(f"There is no version {version} of {name}.")
    return kind(**fields)
