"""What a sample must meet to pass, and which curves are one sample."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from fdagui.data import InputError, listing, unknown
from fdagui.data.cells import cells_with
from fdagui.data.columns import cell_text
from fdagui.data.edits import parse_number
from fdagui.files import replacing
from fdagui.plugin import Model

BY_NAME = "name"
_ENDING = re.compile(r"(?<=.)(?:[ _.#-](?:rep|r|scan)?\d{1,3}|[ _.-][a-z]| ?\(\d+\))$", re.I)


@dataclass(frozen=True)
class Limit:
    """A range with its ends included, or else the classes that pass."""

    low: float | None = None
    high: float | None = None
    classes: tuple[str, ...] = ()

    @classmethod
    def between(cls, low: str, high: str) -> "Limit":
        """From typed numbers, either of which may be left out."""
        for text in (low, high):
            if text.strip() and parse_number(text) is None:
                raise InputError(f"A limit must be a number, not '{text.strip()}'.")
        least, most = parse_number(low), parse_number(high)
        if least is None and most is None:
            raise InputError("Give a lower limit, an upper one or both, such as 8..9.5 or ..9.5.")
        if least is not None and most is not None and least > most:
            raise InputError(f"The lower limit, {least:g}, is above the upper one, {most:g}.")
        return cls(least, most)

    @classmethod
    def parse(cls, text: str, classes: tuple[str, ...] | None) -> "Limit":
        """LOW..HIGH or CLASS,CLASS. `classes` are as in `Model.targets`."""
        if classes:
            wanted = [text] if text in classes else [part.strip() for part in text.split(",")]
            for name in wanted:
                if not cells_with(classes, name).any():
                    raise unknown("class", name, classes)
            return cls(classes=tuple(classes[cells_with(classes, n).argmax()] for n in wanted))
        if ".." in text and "..." not in text:
            return cls.between(*text.split("..", 1))
        if classes is None:
            return cls(classes=tuple(part.strip() for part in text.split(",")))
        raise InputError(f"Write the limits '{text}' as LOW..HIGH, such as 8..9.5, 8.. or ..9.5.")

    def __str__(self) -> str:
        if self.classes:
            return " or ".join(self.classes)
        low, high = (cell_text(end) for end in (self.low, self.high))
        if self.low is None:
            return f"at most {high}"
        return f"at least {low}" if self.high is None else f"{low} to {high}"

    def admits(self, answer: str | float) -> bool:
        if self.classes or isinstance(answer, str):
            return cell_text(answer) in self.classes
        return (self.low is None or answer >= self.low) and (
            self.high is None or answer <= self.high
        )


@dataclass(frozen=True)
class Specification:
    limits: Mapping[str, Limit] = field(default_factory=dict)
    """By target."""
    replicates: str = ""
    """BY_NAME, 'id' or a column. Empty: each curve is a sample."""

    @classmethod
    def parse(
        cls, model: Model, limits: str | Iterable[str] = (), replicates: str = ""
    ) -> "Specification":
        """Each limit starts with TARGET= where the model has several."""
        targets = model.targets
        found = {name: Limit(classes=model.passing) for name in targets if model.passing}
        for text in [limits] if isinstance(limits, str) else limits:
            name, named, rest = text.partition("=")
            if named and name.strip() in targets:
                name, text = name.strip(), rest
            elif len(targets) == 1 and not (named and ".." in rest):
                [name] = targets
            elif named:
                raise unknown("target", name.strip(), targets)
            else:
                first = next(iter(targets))
                raise InputError(
                    f"This model predicts {listing(targets)}. Say which the limits are for, as in "
                    f"{first}={text}."
                )
            found[name] = Limit.parse(text.strip(), targets[name])
        return cls(found, replicates)

    @property
    def limits_text(self) -> str:
        return "; ".join(f"{name}: {limit}" for name, limit in self.limits.items())

    def sample_of(self, id: str, columns: Mapping[str, str]) -> str:
        """The name that replicates share; '' for a curve that stands alone."""
        if self.replicates == BY_NAME:
            return _ENDING.sub("", id)
        return id if self.replicates == "id" else columns.get(self.replicates, "")

    def remember(self, checksum: str) -> None:
        limits = {name: vars(limit) for name, limit in self.limits.items()}
        (path := _home(checksum)).parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(json.dumps({"limits": limits, "replicates": self.replicates}).encode())

    @classmethod
    def remembered(cls, checksum: str) -> "Specification | None":
        """What this user last set for the model that has this checksum."""
        try:
            stored = json.loads(_home(checksum).read_bytes())
            limits = {
                name: Limit(each["low"], each["high"], tuple(each["classes"]))
                for name, each in stored["limits"].items()
            }
            return cls(limits, stored["replicates"])
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return None


def _home(checksum: str) -> Path:
    return platformdirs.user_config_path("fdagui", appauthor=False) / "limits" / f"{checksum}.json"
