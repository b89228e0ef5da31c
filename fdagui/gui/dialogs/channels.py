"""The dialog that matches the channels of new curves with a model's."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from fdagui.data import Dataset
from fdagui.gui.dialogs.form import FormDialog
from fdagui.gui.widgets import Choice, form
from fdagui.predict.model.quantities import UnmatchedChannels, with_channels


def ask_channels(
    parent: QWidget,
    data: Dataset,
    question: UnmatchedChannels,
    then: Callable[[dict[str, str]], object],
) -> None:
    choices = {name: Choice(name or "The curve", lambda _: None) for name in question.wanted}
    for choice, suggested in zip(choices.values(), question.given, strict=False):
        choice.offer(((name, name) for name in question.given), suggested)

    def apply() -> None:
        chosen = {name: choice.currentData() for name, choice in choices.items()}
        with_channels(data.curves, chosen)  # A wrong choice is refused while it can be changed.
        then(chosen)

    FormDialog(
        parent,
        "Match the channels",
        f"The channels of {data.name} have other names than the model's. Choose one for each.",
        form(*choices.values()),
        verb="Predict",
        on_accept=apply,
    )
