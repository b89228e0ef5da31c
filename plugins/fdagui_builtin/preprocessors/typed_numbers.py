"""Several x values in one text parameter."""

import re

from fdagui.plugin import InputError

# A dash straight after a digit joins two numbers, as in 1600-1700.
_NUMBER = re.compile(r"(?:(?<!\d)-)?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")
_BETWEEN = re.compile(r"(?:[\s,;:–-]|\.\.|to|and)*")


def numbers_in(text: str, parameter: str, example: str) -> list[float]:
    if not all(map(_BETWEEN.fullmatch, _NUMBER.split(text))):
        raise InputError(f"Cannot read {parameter}='{text}'. Write it like \"{example}\".")
    return [float(word) for word in _NUMBER.findall(text)]
