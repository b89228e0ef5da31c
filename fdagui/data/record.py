"""Immutable records of arrays and plain values: everything that can be saved is one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeAlias, dataclass_transform

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

Fields: TypeAlias = dict[str, Any]
Upgrade: TypeAlias = Callable[[Fields], "Fields | Record"]

# Loading looks types up here, so a file can never make the program import anything.
RECORD_TYPES: dict[str, type["Record"]] = {}
UPGRADES: dict[tuple[str, int], Upgrade] = {}


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
class Record:
    """Subclasses become frozen dataclasses, which files store under `saved_as` and `version`.

    To rename a class, give its earlier name as `saved_as`. To change its fields, other than by
    adding one with a default, raise `version` and write an `upgrade`.
    """

    saved_as: ClassVar[str]
    saved_version: ClassVar[int]

    def __init_subclass__(cls, saved_as: str = "", version: int = 1) -> None:
        super().__init_subclass__()
        dataclass(frozen=True, eq=False, repr=False)(cls)
        cls.saved_as = f"{package_of(cls)}.{saved_as or cls.__name__}"
        cls.saved_version = version
        # The same class may be defined again, as in a notebook.
        if _home(rival := RECORD_TYPES.get(cls.saved_as, cls)) != _home(cls):
            raise TypeError(
                f"{_home(cls)} and {_home(rival)} would both be saved as {cls.saved_as}. Rename "
                "one, or give it another `saved_as`."
            )
        RECORD_TYPES[cls.saved_as] = cls


def upgrade(saved_as: str, *, to: int) -> Callable[[Upgrade], Upgrade]:
    """Marks a function that turns a stored record's fields into those of the next version.

    `saved_as` is 'package.Name' for a record, or a method's id. Where another class has taken the
    record's place, the function returns an instance of that class.
    """

    def register(function: Upgrade) -> Upgrade:
        UPGRADES[saved_as, to] = function
        return function

    return register


def package_of(cls: type) -> str:
    return cls.__module__.partition(".")[0]


def _home(cls: type) -> str:
    return f"{cls.__module__}.{cls.__qualname__}"
