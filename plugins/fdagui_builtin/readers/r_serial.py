"""R's serialization format, as "R Internals" (section 1.8) describes it. Nothing is evaluated."""

import struct
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdagui.plugin import InputError, Task, check_unpacked

SYMBOL, PAIRS, TEXT, LOGICAL, INTEGER, REAL, COMPLEX, STRINGS, LIST = (
    1,
    2,
    9,
    10,
    13,
    14,
    15,
    16,
    19,
)
_CLOSURE, _ENVIRONMENT, _PROMISE, _CALL, _SPECIAL, _BUILTIN, _DOTS = 3, 4, 5, 6, 7, 8, 17
_EXPRESSIONS, _BYTECODE, _POINTER, _WEAK, _RAW, _S4 = 20, 21, 22, 23, 24, 25
_COMPACT, _REFERENCE = 238, 255
_PAIR_KINDS = (PAIRS, _CLOSURE, _PROMISE, _CALL, _DOTS)
_NAMED_ENVIRONMENTS = (247, 248, 249)
_CONSTANTS = (241, 242, 250, 251, 252, 253, 254)
_HAS_ATTRIBUTES, _HAS_TAG, _LATIN1 = 1 << 9, 1 << 10, 1 << 14
_NUMBER_TYPES = {LOGICAL: ">i4", INTEGER: ">i4", REAL: ">f8", COMPLEX: ">c16", _RAW: "u1"}
_MISSING_INTEGER = -(2**31)


@dataclass
class RObject:
    kind: int
    value: Any = None
    """An array, a string, or a list of objects; for PAIRS, a list of (name, object)."""
    attributes: dict[str, "RObject"] = field(default_factory=dict)

    def attribute(self, name: str) -> Any:
        return self.attributes[name].value if name in self.attributes else None


class Unserializer:
    def __init__(self, raw: bytes, task: Task) -> None:
        self._raw, self._task = raw, task
        self._at = 5 if raw.startswith(b"RD") else 0
        self._remembered: list[RObject] = []
        self._expanded = 0
        if self._take(2) != b"X\n":
            raise InputError(
                "It is not R data in the usual binary form. Save it in R with save() or "
                "saveRDS(), and without ascii = TRUE."
            )
        version, _, _ = (self._integer() for _ in range(3))
        if version > 2:
            self._take(self._integer())

    def _take(self, size: int) -> bytes:
        if not 0 <= size <= len(self._raw) - self._at:
            raise InputError("It is cut short or damaged: its contents go on past its end.")
        self._at += size
        return self._raw[self._at - size : self._at]

    def _integer(self) -> int:
        return int(struct.unpack(">i", self._take(4))[0])

    def _length(self) -> int:
        length = self._integer()
        return int.from_bytes(self._take(8)) if length == -1 else length

    def _remember(self, item: RObject) -> RObject:
        self._remembered.append(item)
        return item

    def _attributes(self) -> dict[str, RObject]:
        pairs = self.item()
        return dict(pairs.value) if pairs.kind == PAIRS else {}

    def item(self, flags: int | None = None) -> RObject:
        flags = self._integer() if flags is None else flags
        kind = flags & 255
        if kind == TEXT:
            size = self._integer()
            raw = b"" if size == -1 else self._take(size)
            return RObject(kind, raw.decode("latin-1" if flags & _LATIN1 else "utf-8", "replace"))
        if kind in _CONSTANTS:
            return RObject(kind)
        if kind == _REFERENCE:
            return self._remembered[(flags >> 8 or self._integer()) - 1]
        if kind == SYMBOL:
            return self._remember(RObject(kind, self.item().value))
        if kind in _PAIR_KINDS:
            return self._pairs(flags)
        if kind == _COMPACT:
            return self._compact()
        item = RObject(kind)
        self._task.check()
        if kind in _NUMBER_TYPES:
            item.value = self._numbers(kind)
        elif kind == STRINGS:
            item.value = np.array([self.item().value for _ in range(self._length())], dtype=object)
        elif kind in (LIST, _EXPRESSIONS):
            item.value = [self.item() for _ in range(self._length())]
        elif kind != _S4:
            self._skip(item)
        if flags & _HAS_ATTRIBUTES:
            item.attributes = self._attributes()
        return item

    def _numbers(self, kind: int) -> NDArray[Any]:
        dtype = np.dtype(_NUMBER_TYPES[kind])
        numbers = np.frombuffer(self._take(self._length() * dtype.itemsize), dtype)
        if dtype.kind == "i" and (numbers == _MISSING_INTEGER).any():
            return np.where(numbers == _MISSING_INTEGER, np.nan, numbers)
        if dtype.kind == "f":
            # R's NA is a signalling NaN, on which arithmetic would warn.
            return np.where(np.isnan(numbers), np.nan, numbers)
        return numbers.astype(dtype.newbyteorder("="))

    def _pairs(self, flags: int) -> RObject:
        """A linked list, in a loop: it may be longer than Python's stack is deep."""
        pairs = RObject(flags & 255, [])
        while flags & 255 in _PAIR_KINDS:
            if flags & _HAS_ATTRIBUTES:
                self.item()
            name = self.item().value if flags & _HAS_TAG else ""
            pairs.value.append((str(name), self.item()))
            flags = self._integer()
        self.item(flags)
        return pairs

    def _compact(self) -> RObject:
        """A vector in one of R's shorter forms (ALTREP), such as 1:100."""
        form, state, attributes = self.item().value[0][1].value, self.item(), self._attributes()
        if form in ("compact_intseq", "compact_realseq"):
            length, first, step = state.value
            self._expanded += int(length)
            check_unpacked(8 * self._expanded, len(self._raw))
            return RObject(REAL, first + step * np.arange(int(length)), attributes)
        if form.startswith("wrap_") or form == "deferred_string":
            inner = state.value[0][1] if state.kind == PAIRS else state.value[0]
            if form == "deferred_string":
                texts = np.array([f"{number:.15g}" for number in inner.value], dtype=object)
                return RObject(STRINGS, texts, attributes)
            return RObject(inner.kind, inner.value, attributes)
        return RObject(_COMPACT)

    def _skip(self, item: RObject) -> None:
        """Pass over what belongs to R's functions, and holds no data."""
        if item.kind in (_SPECIAL, _BUILTIN):
            self._take(self._integer())
        elif item.kind in _NAMED_ENVIRONMENTS:
            self._take(4)
            for _ in range(self._integer()):
                self.item()
            self._remember(item)
        elif item.kind in (_ENVIRONMENT, _POINTER, _WEAK):
            self._remember(item)
            self._take(4 if item.kind == _ENVIRONMENT else 0)
            for _ in range({_ENVIRONMENT: 4, _POINTER: 2, _WEAK: 0}[item.kind]):
                self.item()
        elif item.kind == _BYTECODE:
            raise InputError(
                "It holds compiled R functions. Save the curves alone, with saveRDS(curves, file)."
            )
        else:
            raise InputError(f"It is damaged: it holds an object of the unknown type {item.kind}.")
