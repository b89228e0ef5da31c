"""What Auto tries."""

from fdagui.plugin import Candidate, Shape


def candidates(shape: Shape) -> list[Candidate]:
    linear = "plsda" if shape.classes else "pls"
    final = "lda" if shape.classes else "pls"
    return [
        Candidate(linear, 30),
        Candidate(f"rkvs | {final}", 10),
        Candidate(f"snv | {linear}", 35),
    ]
