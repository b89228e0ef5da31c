"""Text that a spreadsheet would work out as a formula, kept as text in CSV and on the clipboard."""

import re

_FORMULA = re.compile(r"'*(?:\s*(?:[=@]|[-+].)|[\t\r])", re.DOTALL)
_NUMBER = re.compile(r"[-+](?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?")


def escape_formula(text: str) -> str:
    """With an apostrophe before what could be a formula. A signed number is harmless."""
    return f"'{text}" if _is_risky(text) else text


def unescape_formula(text: str) -> str:
    """The text that `escape_formula` was given."""
    return text[1:] if text.startswith("'") and _is_risky(text[1:]) else text


def _is_risky(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _NUMBER.fullmatch(text)
