"""Dates and clock times as x values."""

import re
import warnings
from collections.abc import Sequence
from datetime import date, datetime

import numpy as np

from fdagui.plugin import Ambiguous, Array, InputError

_CLOCK = r"(\d{1,4}):(\d\d)(?::(\d\d))?([.,]\d+)?\s*([ap]m)?\s*(?:z|utc|([-+]\d\d):?(\d\d))?"
_TIME = re.compile(rf"(?:(\d+)[.d] ?(?=\d\d?:\d\d:))?{_CLOCK}", re.IGNORECASE)
_DATE = re.compile(rf"(\d{{1,4}})([-/.])(\d\d?)\2(\d{{1,4}})(?:[ T,]+{_CLOCK})?", re.IGNORECASE)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_IN_WORDS = re.compile(
    rf"(?:\d\d?[-. ]+)?{_MONTH}[-., ]+\d{{1,4}}(?:,? \d{{4}})?(?: +{_CLOCK})?"
    r"|\d{4}-(?:0\d|1[012])",
    re.IGNORECASE,
)
_DAY = 86_400


def is_date(word: str) -> bool:
    return len(word) < 50 and any(form.fullmatch(word) for form in (_DATE, _TIME, _IN_WORDS))


def seconds_of(words: Sequence[str], order: str | None) -> Array:
    """Seconds since a fixed moment. The words are in the order of the file."""
    if all(clocks := [_TIME.fullmatch(word) for word in words]):
        parts = [match.groups() for match in clocks if match]
        # A stopwatch has no hours: 12:30.5 is in minutes and seconds.
        stopwatch = any(part[3] is None and part[4] for part in parts)
        return np.array(
            [int(days or 0) * _DAY + _clock(*part, stopwatch=stopwatch) for days, *part in parts]
        )
    readings, fault = {}, ""
    for way in [order] if order else ["day-first", "month-first"]:
        try:
            readings[way] = np.array([_moment(word, way == "day-first") for word in words])
        except InputError as error:
            fault = str(error)
    if not readings:
        raise InputError(fault)
    first, *others = readings.values()
    if not others or np.array_equal(first - first[0], others[0] - others[0][0]):
        return first
    rising = [seconds for seconds in readings.values() if (np.diff(seconds) >= 0).all()]
    if len(rising) == 1:
        return rising[0]
    if all(re.match(r"\d+\.", word) for word in words):
        return readings["day-first"]
    example = words[int(np.argmax(first != others[0]))]
    raise Ambiguous(f"'{example}' could have the day or the month first.", "dates", readings)


def past_midnight(seconds: Array) -> Array:
    """Clock times of a recording that runs into the next day."""
    if seconds.max() >= _DAY:
        return seconds
    days: Array = np.cumsum(np.r_[False, np.diff(seconds) < -0.75 * _DAY])
    return seconds + _DAY * days


def in_natural_unit(elapsed: Array) -> tuple[Array, str]:
    elapsed = elapsed.round(5)
    for size, unit in ((_DAY, "days"), (3600, "h"), (60, "min")):
        if not (elapsed % size).any():
            return elapsed / size, unit
    return elapsed, "s"


def _moment(word: str, day_first: bool) -> float:
    try:
        if not (match := _DATE.fullmatch(word)):
            return _in_words(word)
        first, _, middle, last, *clock = match.groups()
        if len(first) > 2:
            year, month, day = first, middle, last
        else:
            year, month, day = (last, middle, first) if day_first else (last, first, middle)
        days = date(int(year) + (2000 if len(year) < 3 else 0), int(month), int(day)).toordinal()
    except (ValueError, OverflowError):
        raise InputError(f"'{word}' is not a date.") from None
    return days * _DAY + (_clock(*clock) if clock[0] else 0)


def _in_words(word: str) -> float:
    from dateutil.parser import parse

    with warnings.catch_warnings(action="ignore"):
        moment: datetime = parse(word, default=datetime(2000, 1, 1), ignoretz=True)
    return (moment - datetime.min).total_seconds() + _DAY


def _clock(*parts: str | None, stopwatch: bool = False) -> float:
    hours, minutes, seconds, fraction, half, zone_hours, zone_minutes = parts
    if stopwatch:
        hours, minutes, seconds = None, hours, minutes
    hour = int(hours or 0)
    if half:
        hour = hour % 12 + 12 * (half.lower() == "pm")
    minute = 60 * hour + int(minutes or 0)
    if zone_hours:
        minute -= 60 * int(zone_hours) + int(f"{zone_hours[0]}{zone_minutes}")
    return 60 * minute + int(seconds or 0) + float(f"0.{(fraction or '.')[1:]}0")
