"""The readings that the user has chosen, by the shape of file."""

import json

from fdagui.gui.settings import settings
from fdagui.plugin import Value

Choices = dict[str, dict[str, Value]]
_MOST = 200


def remembered() -> Choices:
    try:
        choices = json.loads(str(settings().value("readings", "{}")))
    except ValueError:
        return {}
    return choices if isinstance(choices, dict) else {}


def remember(shape: str, options: dict[str, Value]) -> None:
    """With no options, the shape is forgotten. Where one file ends says nothing of the next."""
    own = {name: value for name, value in options.items() if name != "last_row"}
    others = [(other, chosen) for other, chosen in remembered().items() if other != shape]
    settings().setValue("readings", json.dumps(dict(others[-_MOST:] + [(shape, own)] * bool(own))))
