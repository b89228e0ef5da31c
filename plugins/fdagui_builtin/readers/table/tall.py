"""A compiled parser for files of very many short lines, which numpy's takes one by one."""

import math

import numpy as np
from numpy.typing import NDArray

from fdagui.plugin import Array, Indices, Mask, compiled

Bytes = NDArray[np.uint8]

_TENS = 10.0 ** np.arange(23)
_FIVES = 5 ** np.arange(23, dtype=np.int64)
_SLOTS = 1 << 15


def parse_tall(
    raw: bytes, separator: str, decimal: str, spelled: Mask
) -> tuple[Array, Indices, list[bytes]] | None:
    """The numbers; for other cells their place among the words, counting from 1; and the words.

    None unless all lines have as many cells as `spelled`, whose columns are taken as words.
    """
    text = np.frombuffer(raw if raw.endswith(b"\n") else raw + b"\n", np.uint8)
    numbers = np.empty((np.count_nonzero(text == 10), len(spelled)))
    codes, spans = np.zeros(numbers.shape, np.int32), np.empty((_SLOTS // 2, 2), np.int64)
    count = _split(text, ord(separator), ord(decimal), spelled, numbers, codes, spans)
    return None if count < 0 else (numbers, codes, [raw[a:b] for a, b in spans[:count].tolist()])


@compiled
def _split(
    text: Bytes,
    mark: int,
    point: int,
    spelled: Mask,
    numbers: Array,
    codes: Indices,
    spans: Indices,
) -> int:
    slots, count, at = np.zeros(_SLOTS, np.int32), 0, 0
    for row in range(len(numbers)):
        for column in range(len(spelled)):
            start, value = at, np.nan
            if not spelled[column]:
                value, at = _number(text, at, point)
            if value != value or not (text[at] == mark or text[at] == 10 or text[at] == 13):
                at, key, quoted = start, 0, False
                while text[at] != 10 and text[at] != 13 and (quoted or text[at] != mark):
                    if text[at] == 34:
                        if not quoted and at > start:
                            return -1
                        quoted = not quoted
                    key, at = (key * 131 + text[at]) % _SLOTS, at + 1
                if quoted or count == len(spans):
                    return -1
                while slots[key] and not _same(text, start, at, spans[slots[key] - 1]):
                    key = (key + 7919) % _SLOTS
                if not slots[key]:
                    spans[count, 0], spans[count, 1] = start, at
                    slots[key] = count = count + 1
                codes[row, column] = slots[key]
            numbers[row, column] = value
            at += text[at] == 13
            if text[at] != (10 if column == len(spelled) - 1 else mark):
                return -1
            at += 1
    return count


@compiled
def _same(text: Bytes, start: int, stop: int, span: Indices) -> bool:
    if stop - start != span[1] - span[0]:
        return False
    at = 0
    while at < stop - start and text[start + at] == text[span[0] + at]:
        at += 1
    return at == stop - start


@compiled
def _number(text: Bytes, at: int, point: int) -> tuple[float, int]:
    """The nearest float and the place after it; NaN where that takes more than 64-bit integers."""
    sign, whole, places = -1.0 if text[at] == 45 else 1.0, 0, 0
    start = at = at + (text[at] == 45)
    while 48 <= text[at] <= 57 and whole < 10**17:
        whole, at = whole * 10 + (text[at] - 48), at + 1
    if at == start or (text[start] == 48 and at > start + 1):  # 007 is a code.
        return np.nan, at
    if text[at] == point:
        at += 1
        while 48 <= text[at] <= 57 and whole < 10**17:
            whole, places, at = whole * 10 + (text[at] - 48), places + 1, at + 1
    if text[at] | 32 == 101:
        down, power = text[at + 1] == 45, 0
        start = at = at + 1 + (down or text[at + 1] == 43)
        while 48 <= text[at] <= 57 and power < 1000:
            power, at = power * 10 + (text[at] - 48), at + 1
        places += 99 if at == start else power if down else -power
    if abs(places) > 22:
        return np.nan, at
    value = whole / _TENS[places] if places >= 0 else whole * _TENS[-places]
    if whole < 2**53:
        return sign * value, at
    # The quotient may be a unit off. The remainder is small, so it is exact in spite of overflow.
    fraction, exponent = math.frexp(value)
    bits, shift = int(fraction * 2.0**53), 53 - exponent - places
    if places < 1 or shift < 0 or bits < 2**52 + 4:
        return np.nan, at
    rest = (whole << shift if shift < 64 else 0) - bits * _FIVES[places]
    bits += (2 * rest + _FIVES[places]) // (2 * _FIVES[places])
    return (sign * math.ldexp(float(bits), exponent - 53) if bits <= 2**53 else np.nan), at
