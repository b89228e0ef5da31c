"""What the usual headers mean."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import lru_cache

from fdagui_builtin.readers.units import name_and_unit, x_unit

_THINGS = (
    "sample|samples|specimen|subject|patient|participant|curve|spectrum|spectra|file|probe|"
    "muestra|echantillon|échantillon|series|record|case|instance|individual|animal|well|trace"
)
_ID = re.compile(
    rf"(?:(?:{_THINGS}|unique|obs|run|batch) ?)?(?:ids?|identifier)(?: ?(?:no|nr|num|number))?"
)
_NAME = re.compile(rf"(?:{_THINGS})(?: ?(?:name|no|nr|number|code))?|name|names|nom|no|nr|.+ id")
_GROUPING = re.compile(r"run|batch|trial|rep|replicate|session|experiment|scan|cycle|unit|lot")
_LABEL = re.compile(
    r"class|classes|label|labels|group|type|category|target|treatment|condition|species|split|"
    r"klasse|gruppe|classe|clase|sex|variety|origin|outcome|status|diagnosis"
)
_X = re.compile(
    r"(?:.* )?(?:wave ?(?:lengths?|numbers?)?|wellenlänge|wellenzahl|longueur d onde|raman ?shift|"
    r"shift|time|timestamp|datetime|zeit|temps|tiempo|freq|frequency|energy|2 ?theta|2θ|lambda)"
    r"(?: .*)?|t|wl|wn|wvl|λ|mz|m z|rt|mass|timepoint"
)
_MAYBE_X = re.compile(
    r"x|x axis|x values?|date|datum|days?|week|month|year|hour|age|frame|pixel|step|point|position|"
    r"depth|angle|temp|temperature|cycle|voltage|potential|distance|band|variable|index|visit"
)
_VALUE = re.compile(
    r"y|y values?|values?|wert|abs|absorbance|absorption|intensity|signal|counts?|transmittance|"
    r"transmission|reflectance|response|amplitude|reading|measurement|fluorescence|spc"
)
_CHANNEL = re.compile(
    r"channel|channels|chan|ch|kanal|sensor|lead|axis|variable|dimension|dim|signal|electrode|"
    r"parameter|detector|tag"
)
_COUNTER = re.compile(
    r"(?:(?:sub ?)?frame|cycle|pixel|point|data ?point|scan|index|idx|row|step|repeat|sample count)"
    r"(?: (?:n|no|nr|num|number|index))?|n|no|nr|pt|unnamed \d+"
)
_ALSO_MEASURED = re.compile(r"mass|energy|freq")
_TEMPERATURE = re.compile(r"T[°º∞¡]|temp", re.IGNORECASE)
_WELL = re.compile(r"(?:.*[ :(])?([A-P])(?:0?[1-9]|1\d|2[0-4])\)?", re.IGNORECASE)
_INDEX = re.compile(r"|unnamed \d+|index|idx|row|row ?names|x|x1|1")
_SUMMARY = re.compile(
    r"(?:grand )?totals?|sum|summe|gesamt|mean|average|avg|mittelwert|median|sd|std|stdev|"
    r"sem|std ?dev|standard deviation|min|max|minimum|maximum|count"
)


@lru_cache(maxsize=4096)
def _key(header: str) -> str:
    header = header[:200]
    name = name_and_unit(unicodedata.normalize("NFKC", header))[0]
    return re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).strip().lower()


def id_rank(header: str) -> int:
    """3 for 'id', 2 for 'sample', 1 for 'batch', and 0 for other headers."""
    key = _key(header)
    return next(
        (3 - at for at, form in enumerate((_ID, _NAME, _GROUPING)) if form.fullmatch(key)), 0
    )


def x_rank(header: str) -> int:
    """2 for 'wavelength', 1 for 'age', and 0 for other headers."""
    if header in ("H", "S"):  # Neither hours nor seconds.
        return 0
    if _X.fullmatch(_key(header)):
        return 2
    return int(bool(_MAYBE_X.fullmatch(_key(header)) or x_unit(name_and_unit(header)[1])))


def is_label(header: str) -> bool:
    return bool(_LABEL.fullmatch(_key(header)))


def is_about_samples(header: str) -> bool:
    return id_rank(header) > 1 or is_label(header)


def is_value(header: str) -> bool:
    return bool(_VALUE.fullmatch(_key(header)))


def is_channel(header: str) -> bool:
    return bool(_CHANNEL.fullmatch(_key(header)))


def is_index(header: str) -> bool:
    """What pandas and R write above their row numbers."""
    return bool(_INDEX.fullmatch(_key(header)))


def is_summary(cell: str) -> bool:
    return bool(_SUMMARY.fullmatch(re.sub(r"\W+", " ", cell).strip().lower()))


def is_counter(header: str) -> bool:
    return bool(_COUNTER.fullmatch(_key(header)))


def is_scale(header: str) -> bool:
    """A name for x that no measured quantity has."""
    return x_rank(header) > 1 and not _ALSO_MEASURED.search(_key(header))


def is_temperature(header: str) -> bool:
    return bool(_TEMPERATURE.match(header))


def are_wells(headers: Sequence[str]) -> bool:
    """Mostly such as A1 and B02, but not the numbered samples P1, P2 and so on."""
    wells = [match[1].upper() for header in headers if (match := _WELL.fullmatch(header))]
    return len(wells) > max(1, 0.7 * len(headers)) and min(wells) < "I"


def is_mistyped_number(cell: str) -> bool:
    return cell[:1] in "+-.0123456789" and sum(map(str.isdigit, cell)) > len(cell) / 2


def unused(name: str, taken: Collection[str]) -> str:
    """The name, or 'name (2)' if it is taken."""
    copies = (name if copy == 1 else f"{name} ({copy})" for copy in range(1, len(taken) + 2))
    return next(copy for copy in copies if copy not in taken)
