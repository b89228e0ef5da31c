"""Bytes as text."""


def decoded(raw: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    encodings = ["utf-8", "cp1252", "latin-1"]
    return (raw and UnicodeDammit(raw, user_encodings=encodings).unicode_markup) or ""


def lines_of(text: str) -> list[str]:
    """Unlike `splitlines`, this breaks only at the three usual line ends."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removesuffix("\n").split("\n")
