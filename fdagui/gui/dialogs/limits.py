"""The dialog that says what passes, and which curves are replicates."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from fdagui.data import InputError
from fdagui.data.columns import cell_text
from fdagui.gui.dialogs.form import FormDialog, text_field
from fdagui.gui.widgets import Choice, column, form, label, literal, named, row, scrolling
from fdagui.running.routine.log import Log
from fdagui.running.routine.specification import BY_NAME, Limit, Specification


def ask_specification(parent: QWidget, log: Log, then: Callable[[Specification], object]) -> None:
    now, grid = log.specification, QGridLayout()
    readers: dict[str, Callable[[], Limit | None]] = {}
    for place, (target, classes) in enumerate(log.model.targets.items()):
        limit = now.limits.get(target, Limit())
        seen = {each.answers.get(target) for each in log.measurements} | set(limit.classes)
        classes = classes or tuple(sorted(each for each in seen if isinstance(each, str)))
        grid.addWidget(label(target), place, 0)
        if classes:
            boxes = {name: named(QCheckBox(literal(name)), f"{name} passes") for name in classes}
            for name, box in boxes.items():
                box.setChecked(name in limit.classes)
            grid.addLayout(column(*boxes.values(), spacing=2), place, 1)
            readers[target] = _ticked(boxes)
        else:
            low, high = (
                text_field(f"{name} {target}", "" if end is None else cell_text(end), "no limit")
                for name, end in (("Lowest", limit.low), ("Highest", limit.high))
            )
            grid.addLayout(row(label("from"), low, label("to"), high), place, 1)
            readers[target] = _typed(target, low, high)
    grid.setColumnStretch(1, 1)
    columns = dict.fromkeys(name for each in log.measurements for name in each.columns)
    options = {
        "": "None: each curve is a sample",
        BY_NAME: "Same name but for its ending: S12_1, S12_2",
        "id": "Same name",
    }
    options |= {name: f"Same {name}" for name in (*columns, now.replicates) if name not in options}
    replicates = Choice("Replicates", lambda _: None, "A sample is judged by its replicates' mean")
    replicates.offer(((text, key) for key, text in options.items()), now.replicates)

    def apply() -> None:
        limits = {target: limit for target, read in readers.items() if (limit := read())}
        then(Specification(limits, replicates.currentData()))

    lines = sum(len(classes or ()) or 1 for classes in log.model.targets.values())
    FormDialog(
        parent,
        "Limits",
        "Say what passes. This applies to the whole list, and is remembered for this model.",
        scrolling(column(grid, None)) if lines > 12 else grid,
        form(replicates),
        on_accept=apply,
        width=480,
    )


def _ticked(boxes: dict[str, QCheckBox]) -> Callable[[], Limit | None]:
    def read() -> Limit | None:
        names = [name for name, box in boxes.items() if box.isChecked()]
        return Limit(classes=tuple(names)) if names else None

    return read


def _typed(target: str, low: QLineEdit, high: QLineEdit) -> Callable[[], Limit | None]:
    def read() -> Limit | None:
        try:
            typed = (low.text() + high.text()).strip()
            return Limit.between(low.text(), high.text()) if typed else None
        except InputError as error:
            raise InputError(f"{target}: {error}") from error

    return read
