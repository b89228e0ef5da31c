"""Immutable records of arrays and plain values: everything that can be saved is one."""

from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias, dataclass_transform

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

# Loading looks types up here, so a file can never make the program import anything.
RECORD_TYPES: dict[str, type["Record"]] = {}


@dataclass_transform(frozen_default=True, eq_default=False)
class Record:
    """Subclasses become frozen dataclasses. Their class and field names are stored in files."""

    also_saved: ClassVar[tuple[str, ...]] = ()
    """Cached properties that are stored too, so that opening a file recomputes nothing."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        dataclass(frozen=True, eq=False, repr=False)(cls)
        RECORD_TYPES[type_name(cls)] = cls


def type_name(cls: type) -> str:
    """Package and class alone, so that moving a class between modules breaks no file."""
    return f"{cls.__module__.partition('.')[0]}.{cls.__name__}"
