"""A design in a lab scientist's words."""

from collections.abc import Sequence

import numpy as np

from fdagui.data import Indices, Note, Question, counted, listing
from fdagui.predict.design.groups import count
from fdagui.predict.design.structure import Design, Role, Structure

TREATMENTS: dict[Role, str] = {
    "held_out": "kept together in every split",
    "checked": "kept together in a second validation",
    "compared_within": "too few to hold out: the predictions must hold inside each",
    "confounded": "cannot be told from the target",
    "harmless": "nothing: it does not go with the target",
    "denied": "nothing, as you said",
}
EXCLUSIONS = Question(
    "excluded",
    "Were the curves excluded for a reason that has nothing to do with the result?",
    "Yes: leave them out",
    "No: count them",
)


def description(design: Design) -> str:
    """Such as '20 samples (Patient) × 5 curves, in 4 batches (Day)'."""
    shown = [each for each in design.structures if each.role != "denied" and each.kind != "drift"]
    first = next((each for each in shown if each.role == "held_out"), None)
    if first is None or not first.are_replicates:
        distinct = "distinct curve" if count(design.copies) < len(design.rows) else "curve"
        words = counted(count(design.copies), distinct if shown else "independent curve")
        first = None
    else:
        words = (
            f"{counted(count(first.groups), 'sample')} ({source(first)}) × {_sizes(first.groups)}"
        )
    # Stray near-copies are among the notes, and would only blur the picture here.
    shown = [each for each in shown if first is None or count(each.groups) < count(first.groups)]
    larger = [
        f"{counted(count(each.groups), 'batch', 'batches')} ({source(each)})"
        for each in shown
        if each is not first
    ]
    return f"{words}, in {' and '.join(larger)}" if larger else words


def _sizes(groups: Indices) -> str:
    sizes = np.bincount(groups)
    low, high = int(sizes.min()), int(sizes.max())
    return counted(high, "curve") if low == high else f"{low}–{high} curves"


def source(structure: Structure) -> str:
    """Where a structure was seen, in a few words."""
    name = structure.column
    return {
        "column": name,
        "within": f"{name}, in each class",
        "id": "from the ids" if name == "id" else f"from {name}",
        "target": f"same {name}",
        "runs": f"close in {name}" if name else "adjacent rows",
        "rounds": "repeated rounds",
        "clusters": "tight clusters",
        "drift": "drift",
    }[structure.kind]


def members(structure: Structure) -> str:
    """Such as "curves with the same 'Patient'"."""
    name = structure.column
    return {
        "column": f"curves with the same '{name}'",
        "within": f"curves of one class with the same '{name}'",
        "id": "curves with similar ids" if name == "id" else f"curves with a similar '{name}'",
        "target": f"curves with the same '{name}'",
        "runs": f"curves that are close in '{name}'" if name else "curves in adjacent rows",
        "rounds": f"curves {count(structure.groups):,} rows apart",
        "clusters": "curves of one tight cluster",
        "drift": "curves that were measured close in time",
    }[structure.kind]


def notes(design: Design) -> list[str]:
    """What was kept together."""
    found: list[str] = []
    if repeats := len(design.rows) - count(design.copies):
        text = (
            f"{counted(repeats, 'curve repeats', 'curves repeat')} another exactly. "
            "Identical curves were kept together in every split."
        )
        found.append(Note("identical", text))
    for place, each in enumerate(design.having("held_out")):
        size, who = count(each.groups), members(each)
        batches = bool(place) or not each.are_replicates
        if each.stated:
            text = f"As you said, {who} were kept together in every split ({size:,} groups)."
        else:
            what = counted(size, "batch", "batches") if batches else counted(size, "sample")
            text = (
                f"{who[0].upper()}{who[1:]} appear to be {'from' if batches else 'replicates of'} "
                f"{what}. They were kept together in every split (a change of the design, or "
                f"{to_answer(each.key, False)}, undoes this)."
            )
        found.append(Note("kept_together", text))
    return found


def to_answer(key: str, answer: bool) -> str:
    """How the command line says it."""
    said = f"{key}={'yes' if answer else 'no'}"
    return f"--answer {said}" if key.isidentifier() else f'--answer "{said}"'


def question(structure: Structure) -> Question:
    """What the user is asked, where the conclusion hangs on a structure."""
    size, name = count(structure.groups), structure.column
    if structure.kind == "drift":
        text = "Were the curves measured in this order?"
        return Question("drift", text, "Yes: in this order", "No: they were sorted afterwards")
    what = {
        "clusters": f"The curves form {size:,} tight clusters. Is each",
        "runs": f"The curves come in {size:,} runs of similar ones, "
        f"{f'along {name!r}' if name else 'row after row'}. Is each",
        "rounds": f"Curves {size:,} rows apart are similar. Is each such set",
        "id": f"The names in '{name}' form {size:,} groups. Is each",
    }.get(structure.kind, f"Is each value of '{name}'")
    return Question(
        structure.key,
        f"{what} one sample, animal or batch?",
        "Yes: they belong together",
        "No: each curve stands alone",
    )


def asking(question: Question) -> str:
    return f"The result depends on something that only you know. {question.text}"


def confounding(structure: Structure, target: str) -> str:
    if structure.kind == "drift":
        return (
            "The curves drift along their order, and the classes follow one another in it, so "
            f"drift cannot be told from {target}."
        )
    who = members(structure)
    return (
        f"{who[0].upper()}{who[1:]} have the same {target}, and some classes have no other, so a "
        f"difference between those {count(structure.groups):,} groups cannot be told from {target}."
    )


def tight_classes(names: Sequence[str]) -> str:
    each = "each form" if len(names) > 1 else "form"
    return (
        f"The curves of {listing(map(repr, names))} {each} one tight cluster. A strong effect "
        "looks like that, but so do repeated measurements of a single sample."
    )
