"""The hooks through which a module in the `fdagui` entry point group contributes."""

import re
from collections.abc import Iterable

import pluggy

from fdagui.data import Goal, InputError, Record
from fdagui.plugin.methods import Method

CONTRACT_VERSION = 1
"""A plugin module may state the version that it was written for, as `CONTRACT_VERSION`."""

hookimpl = pluggy.HookimplMarker("fdagui")
_hookspec = pluggy.HookspecMarker("fdagui")


def check_identity(method: object) -> None:
    """Raise InputError unless this is a method class that recipes and files can name."""
    if not (isinstance(method, type) and issubclass(method, Method) and hasattr(method, "kind")):
        raise InputError(f"{method!r} is not a class derived from a kind of method.")
    id = getattr(method, "id", "")
    if not re.fullmatch("[a-z][a-z0-9_]*", id) or id == "auto":
        raise InputError(
            f"{method.__name__} needs an id of small letters, digits and _, other than 'auto'."
        )


class Shape(Record):
    """All that is known when Auto's candidates are chosen: nothing about the values."""

    goal: Goal
    curves: int
    points: int
    channels: int
    classes: int
    irregular: bool
    unequal_lengths: bool = False


class Candidate(Record):
    """A recipe for Auto to try."""

    recipe: str
    complexity: int = 50
    """From 0 to 100: how hard its model is to explain. Auto offers the lowest that does well."""
    cost: float = 1.0
    """Rough time, in any unit shared with the other candidates. Cheap ones run first."""
    fallback: bool = False
    """A safe bet, used where each class has a single sample and so nothing can be compared."""
    prior: float = 1.0
    """Its weight in the blend, beside a candidate that does as well in the inner folds."""
    scouts: tuple[str, ...] = ()
    """Quicker candidates of its kind. It is left out where they are far behind the best."""


class Preset(Record):
    """A named starting point in the window."""

    title: str
    recipe: str
    description: str = ""


class Defaults(Record):
    """Recipe text for the steps that the engine adds by itself."""

    gridding: str
    """Puts irregular curves on a grid."""
    channel_scaling: str
    """Makes channels in different units comparable."""
    novelty: str
    """Gives two features that grow as a curve gets unusual: T² and residual distance."""
    early: str
    """The recipe for early prediction."""
    one_class: tuple[str, ...] = ()
    """Each gives one feature that grows as a curve gets unlike the genuine ones."""
    cropping: str = "crop"
    """The id of a step that keeps x from `start` to `stop`, for curves of unequal length."""
    stretching: str = "stretch"
    """The id of a step that puts each curve on a share of its own length."""
    measuring: str = "band"
    """The id of a step that measures the band from `start` to `stop`, for the window's tool."""


class Hooks:
    @_hookspec
    def fdagui_methods(self) -> Iterable[type[Method]]:
        """The method classes that this plugin adds."""
        raise NotImplementedError

    @_hookspec
    def fdagui_candidates(self, shape: Shape) -> Iterable[Candidate]:
        """Recipes that Auto should try on data of this shape."""
        raise NotImplementedError

    @_hookspec
    def fdagui_presets(self) -> Iterable[Preset]:
        """Recipes to offer as starting points."""
        raise NotImplementedError

    @_hookspec(firstresult=True)
    def fdagui_defaults(self) -> Defaults:
        """The steps that the engine adds by itself."""
        raise NotImplementedError
