"""Every rule of detection has a name here, and a table in the tests that is misread without it."""

from collections.abc import Callable
from typing import Any, Generic, ParamSpec

P = ParamSpec("P")

RULES: dict[str, "Rule[...]"] = {}


class Rule(Generic[P]):
    """Decorates a question about a table."""

    def __init__(self, test: Callable[P, Any]) -> None:
        self.test = test
        RULES[test.__name__] = self

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> bool:
        return bool(self.test(*args, **kwargs))
