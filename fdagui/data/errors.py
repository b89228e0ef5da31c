"""The one error that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause and, where there is one, the remedy."""


def unknown(what: str, name: str, valid: Iterable[str]) -> InputError:
    """The error for a name that does not exist, pointing at the nearest one that does."""
    by_folded = {option.casefold(): option for option in valid}
    nearest = get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5)
    if nearest:
        advice = f"Did you mean '{by_folded[nearest[0]]}'?"
    elif by_folded:
        advice = f"Choose from: {listing(by_folded.values(), most=40)}."
    else:
        advice = "There are none."
    return InputError(f"There is no {what} '{name}'. {advice}")


def listing(names: Iterable[object], most: int = 8) -> str:
    """Names for a message: 'a, b, c and 12 more'."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def counted(number: int, noun: str, plural: str = "") -> str:
    """'1 curve', '1,200 curves'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
