"""Bytes as text."""

import locale

_USUAL = list(dict.fromkeys(["utf-8", locale.getencoding().lower(), "cp1252", "latin-1"]))


def decoded(raw: bytes, encoding: str | None = None) -> str:
    """In the user's encoding; or else in UTF-8, the system's code page or Windows-1252."""
    from bs4.dammit import UnicodeDammit

    encodings = [encoding] if encoding else _USUAL
    return (raw and UnicodeDammit(raw, user_encodings=encodings).unicode_markup) or ""


def lines_of(text: str) -> list[str]:
    """Unlike `splitlines`, this breaks only at the three usual line ends."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removesuffix("\n").split("\n")
