"""Bruker OPUS files."""

from pathlib import Path
from typing import Any

import numpy as np

from fdagui.plugin import Dataset, InputError, Preview, Reader, Task, listing, option, unknown
from fdagui_builtin.readers.spectra import Binary, spectra
from fdagui_builtin.readers.units import axes_from

_MAGIC = b"\n\n\xfe\xfe"
_X_LABELS = {"WN": "cm-1", "MI": "um", "NM": "nm", "PNT": "point", "MIN": "min", "SEC": "s"}
_BLOCK_ORDER = (
    "a",
    "t",
    "r",
    "km",
    "ra",
    "atr",
    "logr",
    "",
    "sm",
    "rf",
    "igsm",
    "igrf",
    "phsm",
    "phrf",
)
"""The usual results, then any other block, then what the results were computed from."""


class OpusReader(Reader):
    """Bruker OPUS spectra."""

    id = "opus"
    title = "Bruker OPUS"
    extensions = tuple(f".{number}" for number in range(10))

    block: str | None = option(None, help="The block to read, such as Absorbance")

    @classmethod
    def claims(cls, path: Path, head: bytes) -> bool:
        # OPUS numbers its files in the extension.
        return head.startswith(_MAGIC) or (path.suffix == ".0" and b"\0" in head)

    def read(self, path: Path, task: Task, /) -> Dataset:
        blocks, title = _open(path)
        name = self._chosen(blocks)
        block = blocks[name]
        values = np.atleast_2d(np.asarray(block.y, dtype=np.float64))
        if values.shape[1] != len(block.x):
            raise InputError(f"It is damaged: its {name} block lacks some of its points.")
        unit = block.params.dxu if "dxu" in block.params.keys() else ""  # noqa: SIM118
        axes = axes_from(_X_LABELS.get(unit, ""), name.lower())
        others = listing(other for other in blocks if other != name)
        notes = [f"The block '{name}' was read, and not: {others}."] if others else []
        return spectra([(block.x, values)], axes, {"title": [title] * len(values)}, notes=notes)

    def preview(self, path: Path, task: Task, /) -> Preview:
        blocks, _ = _open(path)
        return Preview({"block": next(iter(blocks))}, {"block": list(blocks)})

    def _chosen(self, blocks: dict[str, Any]) -> str:
        for name in blocks:
            if self.block is None or name.casefold() == self.block.casefold():
                return name
        raise unknown("block", str(self.block), blocks)


def _open(path: Path) -> tuple[dict[str, Any], str]:
    """The data blocks by name, the result first; and the name of the sample."""
    from brukeropus import read_opus

    file = Binary(path)
    if not file.raw.startswith(_MAGIC):
        raise InputError("It is not a Bruker OPUS file.")
    directory, _, entries = file.fields("<iii", 12)
    for entry in range(entries):
        words, start = file.fields("<4xii", directory + 12 * entry)
        file.need(start, 4 * words)
    try:
        opus = read_opus(str(path))
        keys = sorted(
            opus.all_data_keys,
            key=lambda key: _BLOCK_ORDER.index(key if key in _BLOCK_ORDER else ""),
        )
        blocks: dict[str, Any] = {}
        for key in keys:
            label = getattr(opus, key).label
            blocks[f"{label} ({key})" if label in blocks else label] = getattr(opus, key)
        title = str(opus.params.snm) if "snm" in opus.params.keys() else ""  # noqa: SIM118
    except Exception as error:
        raise InputError(f"It is damaged ({error}).") from error
    if not blocks:
        raise InputError("It holds no spectrum.")
    return blocks, title
