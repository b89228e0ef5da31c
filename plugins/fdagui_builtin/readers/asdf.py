"""The number tables of JCAMP-DX, plain or compressed ('ASCII squeezed difference form')."""

import re

import numpy as np

from fdagui.plugin import Array, InputError, Task

_VALUE, _DIFFERENCE, _REPEAT = range(3)
# Each letter stands for a kind of token and its signed first digit.
_LETTERS = {
    letter: (kind, f"{sign}{digit}")
    for kind, sign, first, letters in (
        (_VALUE, "", 0, "@ABCDEFGHI"),
        (_VALUE, "-", 1, "abcdefghi"),
        (_DIFFERENCE, "", 0, "%JKLMNOPQR"),
        (_DIFFERENCE, "-", 1, "jklmnopqr"),
        (_REPEAT, "", 1, "STUVWXYZs"),
    )
    for digit, letter in enumerate(letters, first)
}
_PLAIN_TOKEN = re.compile(r"[-+]?[\d.]+(?:[eE][-+]?\d+)?|[^\s,;()]")
_SQUEEZED_TOKEN = re.compile(r"[-+]?\d*\.\d*[eE][-+]\d\d|[-+@%A-Za-s]?[\d.]+|[^\s,;]")
_SQUEEZED = re.compile(r"[@%A-DF-Za-df-s]|[eE](?![-+]?\d)|[eE]\d*[eE]|^\s*[-+]?[\d.]+[eE]\d+\s*$")


def plain_numbers(text: str) -> Array:
    return np.array([_number(token) for token in _PLAIN_TOKEN.findall(text)])


def decode_table(lines: list[str], points: int, task: Task) -> Array:
    """The y values of lines that each begin with an x value. Gives up soon after `points`."""
    squeezed = any(map(_SQUEEZED.search, lines))
    values: list[float] = []
    checked = False
    for at, line in enumerate(lines, 1):
        task.check()
        tokens = (_SQUEEZED_TOKEN if squeezed else _PLAIN_TOKEN).findall(line)[1:]
        if not tokens:
            continue
        own, ends_in_difference = _expand(tokens, points + 1 - len(values))
        # After a difference, the next line starts with the same value again, as a check.
        if checked:
            check = own.pop(0)
            closing = not own and len(values) == points
            if not closing and not abs(check - values[-1]) <= max(1, 1e-6 * abs(check)):
                raise InputError(f"It is damaged: line {at} of its table fails the check value.")
        values += own
        checked = ends_in_difference
    return np.array(values)


def _expand(tokens: list[str], room: int) -> tuple[list[float], bool]:
    values: list[float] = []
    step: float | None = None
    for token in tokens:
        kind, digit = _LETTERS.get(token[0], (_VALUE, token[0]))
        number = _number(digit + token[1:])
        if kind == _VALUE:
            values.append(number)
            step = None
        elif not values:
            raise InputError("It is damaged: a line of its table does not start with a value.")
        elif kind == _DIFFERENCE:
            values.append(values[-1] + number)
            step = number
        elif number - 1 > room - len(values):
            raise InputError("It is damaged: its table has more points than it declares.")
        else:
            values += [values[-1] + (step or 0) * copy for copy in range(1, int(number))]
    return values, step is not None


def _number(token: str) -> float:
    try:
        return np.nan if token == "?" else float(token)
    except ValueError:
        raise InputError(f"It is damaged: '{token[:20]}' in its table is not a number.") from None
