"""x values in a row or column of cells: numbers, '400 nm', 'X400', dates or clock times."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from fdagui.plugin import Array, Indices, Mask, Note
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.dates import in_natural_unit, past_midnight, seconds_of
from fdagui_builtin.readers.table.notation import Notation
from fdagui_builtin.readers.table.sheet import DATE, NUMBER, TEXT, Sheet
from fdagui_builtin.readers.units import x_unit

POSITION_NOTE = Note(
    "x_is_position",
    "No x values were found, so x is the position of each point: 1, 2, 3 and so on.",
)
_TOKEN = re.compile(r"(?:(?<![^\W_])[-−])?\d+(?:[.,]\d+)?(?:[eE][-+]\d+)?")
_MATLAB = re.compile(r"(x\d+)_(\d+)", re.IGNORECASE)
_DURATION = re.compile(r"(?:(\d+) ?d ?)?(?:(\d+) ?h ?)?(?:(\d+) ?m(?:in)? ?)?(?:(\d+) ?s)?")
_PUNCTUATION = " _.:=-()[]@"


@dataclass(frozen=True)
class XValues:
    x: Array
    """One for each cell; NaN for cells that are something else."""
    prefix: str = ""
    suffix: str = ""
    channels: list[str] | None = None
    """For each cell, where the x values come once for each of several prefixes."""
    dates: list[str] | None = None
    """The cells, if they are dates. x is then only their order, until `resolved`."""

    @property
    def found(self) -> Mask:
        found: Mask = ~np.isnan(self.x)
        return found

    @property
    def label(self) -> str:
        """What the words around the numbers say of x: nothing for 'S1' or 'V1'."""
        prefix, suffix = (part.strip(_PUNCTUATION) for part in (self.prefix, self.suffix))
        name = prefix if names.x_rank(prefix) and len(prefix) > 1 else ""
        unit = suffix if x_unit(suffix) or names.x_rank(suffix) else ""
        return "time" if self.dates else f"{name} ({unit})" if unit else name

    @property
    def are_names(self) -> bool:
        """Whether these may just as well be numbered samples or channels."""
        return bool(self.prefix or self.suffix) and not self.label and not self.channels


def read_x(sheet: Sheet, row: int, columns: Indices) -> XValues:
    """The largest family of x values in part of a row. Turn the sheet to read a column."""
    kinds = sheet.kinds[row, columns]
    numbers, dates, texts = (np.flatnonzero(kinds == kind) for kind in (NUMBER, DATE, TEXT))
    x = sheet.numbers[row, columns]
    x[np.isinf(x)] = np.nan
    if len(dates) > len(numbers):
        x[:] = np.nan
        words = sheet.texts(row, columns[dates])
        places = {word: at for at, word in enumerate(dict.fromkeys(words))}
        x[dates] = [places[word] for word in words]
        return XValues(x, dates=words)
    if len(texts) > max(1, len(numbers)):
        codes, word = np.unique(sheet.codes[row, columns[texts]], return_inverse=True)
        order = np.argsort(np.unique(word, return_index=True)[1])
        family = _affixed([sheet.words[code] for code in codes[order].tolist()], sheet.notation)
        word = np.argsort(order)[word]
        family = replace(
            family,
            x=family.x[word],
            channels=family.channels and [family.channels[at] for at in word],
        )
        if family.found.sum() > len(numbers) and (len(numbers) < 3 or family.label):
            # The unit is often typed after some of the numbers only.
            if family.prefix or not family.label:
                x[:] = np.nan
            x[texts] = family.x
            channels = None
            if family.channels:
                channels = [""] * len(x)
                for at, channel in zip(texts, family.channels, strict=True):
                    channels[at] = channel
            return replace(family, x=x, channels=channels)
    for at in texts[:100] if len(numbers) > 2 else []:
        match = _TOKEN.match(cell := sheet.text(row, columns[at]))
        if match and x_unit(cell[match.end() :]):
            x[at] = _number(match[0], sheet.notation)
    return XValues(x)


def resolved(
    values: XValues, order: str | None, curve: Indices | None = None
) -> tuple[Array, str, list[str]]:
    """The x values that were found, their label, and notes. Dates become elapsed time."""
    x = values.x[values.found]
    if not values.dates:
        return x, values.label, []
    words = list(dict.fromkeys(values.dates))
    seconds = seconds_of(words, order)[x.astype(np.intp)]
    curve = np.zeros(len(x), np.intp) if curve is None else curve
    by_curve = np.argsort(curve, kind="stable")
    seconds[by_curve] = past_midnight(seconds[by_curve]) if not curve.any() else seconds[by_curve]
    starts, stops = np.full(curve.max() + 1, np.inf), np.full(curve.max() + 1, -np.inf)
    np.minimum.at(starts, curve, seconds)
    np.maximum.at(stops, curve, seconds)
    # Runs made one after another are compared from their starts.
    shared = np.ptp(starts) <= 0.5 * np.median(stops - starts)
    x, unit = in_natural_unit(seconds - (starts.min() if shared else starts[curve]))
    origin = values.dates[int(seconds.argmin())] if shared else "each curve's first point"
    return x, f"time ({unit})", [Note("x_is_elapsed", f"x is the time in {unit} since {origin}.")]


def is_monotone(x: Array) -> bool:
    """Rising or falling, but for a few repeats and small steps back where detectors overlap."""
    if len(x) < 2 or not np.isfinite(x).all() or not np.ptp(x):
        return False
    steps = np.diff(x) * np.sign(np.median(np.diff(x)) or x[-1] - x[0])
    forward = steps[steps > 0].sum()
    return bool(
        (steps < 0).mean() <= 0.05 and (steps > 0).mean() >= 0.6 and forward <= 1.4 * np.ptp(x)
    )


def is_counter(x: Array) -> bool:
    return len(x) > 0 and x[0] in (0, 1) and bool((np.diff(x) == 1).all())


def _affixed(distinct: list[str], notation: Notation) -> XValues:
    """Numbers that have the same words around them."""
    spans = [match.groups("") for cell in distinct if (match := _DURATION.fullmatch(cell))]
    if len(spans) > 0.7 * len(distinct) and any(sum(map(bool, span)) > 1 for span in spans):
        return XValues(np.array([_minutes(cell) for cell in distinct]), suffix="min")
    # MATLAB writes 412.5 as x412_5.
    dotted = [_MATLAB.sub(r"\1.\2", cell) if _MATLAB.fullmatch(cell) else cell for cell in distinct]
    family = _families(distinct, notation)
    if dotted != distinct:
        other = _families(dotted, notation)
        x = other.x[other.found]
        family = other if is_monotone(x) and len(set(x)) == len(x) else family
    return family


def _minutes(cell: str) -> float:
    """Of a duration such as '1 h 30 min'."""
    match = _DURATION.fullmatch(cell)
    return float(np.array(match.groups("0"), float) @ [1440, 60, 1, 1 / 60]) if match else np.nan


def _families(cells: list[str], notation: Notation) -> XValues:
    splits = [
        {(cell[: m.start()], cell[m.end() :]): m[0] for m in _TOKEN.finditer(cell[:80])}
        for cell in cells
    ]
    sizes = Counter(key for split in splits for key in split)
    if not sizes:
        return XValues(np.full(len(cells), np.nan))
    keys = [max(split, key=sizes.__getitem__, default=None) for split in splits]
    numbers = np.array(
        [_number(s[key], notation) if key else np.nan for s, key in zip(splits, keys, strict=True)]
    )
    sizes = Counter(key for key in keys if key)
    (prefix, suffix), most = sizes.most_common(1)[0]
    peers = [key for key, size in sizes.items() if size == most]
    if len(peers) > 1 and most > 3:
        grids = [numbers[[own == key for own in keys]] for key in peers]
        if all(np.array_equal(grid, grids[0]) for grid in grids):
            x = np.where([key in peers for key in keys], numbers, np.nan)
            channels = ["".join(key or "").strip(_PUNCTUATION) for key in keys]
            return XValues(x, channels=channels)
    # 't-2' beside 't2' is negative, and so is R's 'X.2' beside 'X2'.
    stem = prefix[:-1] if prefix[-1:] in ("-", ".") and (prefix[:-1], suffix) in sizes else prefix
    signs = {(stem + "-", suffix): -1, (stem + ".", suffix): -1, (stem, suffix): 1, None: np.nan}
    return XValues(numbers * [signs.get(key, np.nan) for key in keys] + 0.0, stem, suffix)


def _number(token: str, notation: Notation) -> float:
    mark = "," if "," in token and notation.other_mark != "thousands" else "."
    number = Notation(mark, "thousands").number(token)
    return np.nan if number is None else number
