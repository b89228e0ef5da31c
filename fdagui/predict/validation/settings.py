"""What to predict, and how to validate it."""

import re
from typing import Literal, TypeAlias, get_args

from fdagui.data import Goal, InputError, Record, unknown
from fdagui.predict.validation.balance import Balance

Scheme: TypeAlias = Literal["kfold", "loo", "holdout"]

MOST_REPEATS = 1_000
MOST_PERMUTATIONS = 100_000


class Plan(Record, version=2):
    """The keywords of `evaluate` and the options of `fdagui run`, where `goal` is `task`."""

    target: str
    goal: Goal | None = None
    cv: str = "kfold:5"
    repeats: int = 1
    seed: int = 0
    test: str | None = None
    """COLUMN=VALUE or kennard-stone:N: a fixed test set instead of `cv`."""
    group: str | None = None
    """A column; None measures the design; 'none' keeps only identical curves together."""
    permutations: int = 0
    balance: Balance = "auto"
    covariates: tuple[str, ...] = ()
    positive: str | None = None
    sensitivity: float | None = None
    specificity: float | None = None
    """One of these two may be what the threshold on the positive class is to reach."""
    subgroups: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.goal not in (None, "classification", "regression"):
            raise unknown("task", str(self.goal), ("classification", "regression"))
        if self.balance not in get_args(Balance):
            raise unknown("balance", str(self.balance), get_args(Balance))
        for name, low, high in (
            ("repeats", 1, MOST_REPEATS),
            ("permutations", 0, MOST_PERMUTATIONS),
            ("seed", 0, 2**32 - 1),
        ):
            if not low <= getattr(self, name) <= high:
                raise InputError(f"{name} must be from {low} to {high:,}.")
        self.scheme()
        wanted = [each for each in (self.sensitivity, self.specificity) if each is not None]
        if len(wanted) > 1:
            raise InputError("One threshold can aim for a sensitivity or a specificity, not both.")
        if wanted and not 0 < wanted[0] < 1:
            raise InputError("A wanted sensitivity or specificity is between 0 and 1, as in 0.9.")
        if wanted and self.positive is None:
            raise InputError("A threshold needs the class to find: give the positive class too.")

    def scheme(self) -> tuple[Scheme, int]:
        """The kind of validation, and its number of folds or of test curves."""
        text = self.cv.strip().lower()
        if text == "loo":
            return "loo", 0
        match = re.fullmatch(r"(kfold|holdout)\s*:\s*(\d+)", "kfold:5" if text == "kfold" else text)
        if not match:
            raise InputError(
                f"Cannot read the validation '{self.cv}'. Use kfold:5, loo or holdout:N."
            )
        if int(match[2]) < (2 if match[1] == "kfold" else 1):
            raise InputError(f"'{self.cv}' is too few: use at least kfold:2 or holdout:1.")
        return "kfold" if match[1] == "kfold" else "holdout", int(match[2])
