"""A column of times, however they are spelled. Where two readings are possible the user is asked."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import ChronopathError
from ...graph.clock import DAY, SECONDS, Clock, Unit
from ...graph.facts import Floats, Ints
from ...graph.index import MAX_TIME
from .cells import Column, tidy
from .options import DATE_READINGS, STEPS
from .zones import wall_times, zone_of

_SPREADSHEET_EPOCH = 25_569  # 1970-01-01 as a spreadsheet counts days
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_WEEKDAY = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|\bof\b|\bat\b")
NUMBER = r"^[+-]?\d+(?:\.\d*)?(?:[eE][+-]?\d+)?$"
_GROUPED = r"^\d{1,3}(?:[, \x{a0}\x{202f}]\d{3})+$"
_DAY_AND_HOUR = (
    r"(?i)^(?P<day>.*?)(?:(?:T|[ ,_]+)(?P<hour>\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)?"
    r" ?(?P<half>[ap]\.?m\.?)? ?(?P<zone>(?:Z|UTC|GMT)?(?:[+-]\d\d(?::?\d\d)?)?))?$"
)
_REMEDY = "Write it as YYYY-MM-DD, or give the pattern, as in --dates %d/%m/%Y."


@dataclass(frozen=True)
class Times:
    values: Ints  # [cells]
    clock: Clock
    reading: str  # in words
    habit: str | None = None  # the value of --dates that reads the log's later files alike


def looks_like_date(text: str) -> bool:
    match = re.match(_DAY_AND_HOUR, " ".join(text[:80].split()))
    return bool(match and _fields(match["day"]))


def read_times(
    column: Column,
    dates: str | None = None,
    step: str | None = None,
    *,
    title: str = "",
    clock: Clock | None = None,
    habit: str | None = None,
) -> Times:
    """`title` is the column's name. `clock` and `habit` are those of the log that these times will join."""
    if dates and dates not in DATE_READINGS and "%" not in dates:
        raise ChronopathError(f"--dates takes {', '.join(DATE_READINGS)} or a pattern such as %d/%m/%Y, not {dates!r}.")
    if step and step not in STEPS:
        raise ChronopathError(f"--step takes one of {', '.join(STEPS)}, not {step!r}.")
    column = column.replaced(pc.utf8_trim_whitespace(column.values))
    if (empty := column.matching("^$")).any():
        column.refuse(empty, "the time is missing. Fill it in, or delete the row.")
    pattern = dates if dates and "%" in dates else None
    if not dates and habit and "%" in habit and not _by_pattern(column, habit).isna().any():
        pattern = habit
    numeric, offsets = column.matching(NUMBER), np.full(len(column.values), np.nan)  # NaN where none is written
    mostly_numbers = 2 * np.count_nonzero((numeric | column.matching(_GROUPED))[column.codes]) > len(column.codes)
    if pattern:
        if (unread := (moments := _by_pattern(column, pattern)).isna()).any():
            column.refuse(unread, f"the time {{}} does not fit the pattern {pattern}. Correct one of them.")
        if "%z" in pattern.lower():
            offsets = np.array([_offset(text) or 0.0 for text in column.texts])
        seconds = moments.as_unit("s").asi8 + np.nan_to_num(offsets).astype(np.int64)
        finest, reading, habit = "second", f"dates as {pattern}", pattern
    elif dates in DATE_READINGS[2:] or mostly_numbers:
        if not numeric.all():
            column.refuse(~numeric, "the time {} is not a plain number. Write all times alike, in digits alone.")
        numbers = pc.cast(pc.utf8_ltrim(column.values, "+"), pa.float64()).to_numpy()
        kind = dates if dates in DATE_READINGS[2:] else _kind_of(numbers, title, clock)
        if kind == "number":
            return _counted(column, numbers, clock, step)
        seconds, finest, reading = _from_numbers(column, numbers, kind)
        offsets = np.zeros(len(seconds)) if kind == "unix" else offsets
    elif clock and clock.unit == "step":
        column.refuse(~numeric, "the time {} is not a whole number, as the run's times are. Write it as one.")
    else:
        seconds, offsets, finest, reading, habit = _from_text(column, dates, habit)
    if clock and clock.unit in STEPS and STEPS.index(finest) < min(STEPS.index(clock.unit), STEPS.index("day")):
        column.refuse_all(f"{{}} names no day, as the run's times do. {_REMEDY}")
    zone = clock.zone if clock else zone_of(seconds, offsets, np.bincount(column.codes, minlength=len(seconds)))
    seconds = wall_times(Clock("second", zone), seconds, offsets)
    if not np.isnan(offsets).all():
        reading += ", as they are written" if not zone else ", in UTC" if "UTC" in zone else ", in local time"
    clock = clock or Clock(cast(Unit, step or _recorded_unit(seconds, finest)), zone)
    return Times(_in_units(seconds, clock.unit)[column.codes], clock, reading, habit)


def _by_pattern(column: Column, pattern: str) -> pd.DatetimeIndex:
    try:
        return pd.to_datetime(column.texts, format=pattern, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise ChronopathError(f"--dates {pattern} is not a date pattern: {error}.") from error


def _kind_of(numbers: Any, title: str, clock: Clock | None) -> str:
    """Numbers are dates only in the ranges where nobody counts steps, or under a title that says so."""
    low, high = numbers.min(), numbers.max()
    if clock and not clock.has_dates:
        return "number"
    for scale, kind in ((10_000, "YYYYMMDD"), (100, "YYYYMM")):
        month, day = (numbers // 100 % 100, numbers % 100) if scale > 100 else (numbers % 100, np.ones(1))
        are_dates = np.mean((month >= 1) & (month <= 12)) > 0.9 and np.mean(day < 32) > 0.9
        if low >= 1800 * scale and high < 2200 * scale and are_dates:
            return kind
    if any(3e8 * scale <= low and high < 5e9 * scale for scale in (1, 1e3, 1e6, 1e9)):
        return "unix"
    says_date = clock is not None or any(word in title.lower() for word in ("date", "when"))
    return "spreadsheet" if says_date and low >= 10_000 and high < 80_000 else "number"


def _counted(column: Column, numbers: Any, clock: Clock | None, step: str | None) -> Times:
    if (odd := (numbers != np.floor(numbers)) | ~(np.abs(numbers) < MAX_TIME)).any():
        column.refuse(
            odd,
            "the time {} is not a whole number of at most 11 digits. Write it in digits alone, or use "
            "--dates spreadsheet, --dates unix or, if the column holds no times, --columns time=none.",
        )
    if clock and clock.has_dates:
        column.refuse(~odd, f"the time {{}} is a number, but the run's times are dates. {_REMEDY}")
    years = step == "year" or (numbers.min() >= 1000 and numbers.max() <= 2200)
    if step and step != "year":
        raise ChronopathError(f"--step {step} needs dates, and these times are numbers. Leave it out, or use --dates.")
    clock = clock or Clock("year" if years else "step")
    reading = "years" if clock.unit == "year" else "whole numbers"
    if numbers.min() >= _SPREADSHEET_EPOCH and numbers.max() < 60_000:
        reading += " (if they are a spreadsheet's dates, add --dates spreadsheet)"
    return Times(numbers.astype(np.int64)[column.codes], clock, reading)


def _from_numbers(column: Column, numbers: Any, kind: str) -> tuple[Ints, str, str]:
    if kind.startswith("YYYY"):
        spelled = column.replaced([f"{n:.0f}"[:4] + "-" + f"{n:.0f}"[4:6] + "-" + f"{n:.0f}"[6:] for n in numbers])
        seconds, _, finest, *_ = _from_text(spelled, None, None)
        by_value = np.zeros(len(numbers), dtype=np.int64)
        by_value[column.codes] = seconds[spelled.codes]
        return by_value, finest, f"dates as {kind}"
    if kind == "spreadsheet":
        exact, reading = np.rint((numbers - _SPREADSHEET_EPOCH) * DAY), "spreadsheet day numbers"
    else:
        scale = next((scale for scale in (1, 1e3, 1e6) if np.median(np.abs(numbers)) < 1e11 * scale), 1e9)
        exact, reading = np.floor(numbers / scale), "Unix times"
    if (far := ~((exact > -6e10) & (exact < 2.5e11))).any():
        column.refuse(far, "the time {} is not between the years 100 and 9000. Correct it.")
    return exact.astype(np.int64), "second", reading


def _from_text(column: Column, dates: str | None, habit: str | None) -> tuple[Ints, Floats, str, str, str | None]:
    """Seconds as written, and offsets. Days, hours and zones are each read once, however they are combined."""
    parts = pc.extract_regex(
        pc.replace_substring_regex(column.values, r"\s\s+|[\t\n\x{a0}\x{202f}]", " "), _DAY_AND_HOUR
    )
    day, hour, half, zone = (Column.of(part, column.places) for part in parts.flatten())
    fields = [_fields(text) for text in day.texts]
    order = _order(column, day, fields, dates, habit)
    monthly = 2 * sum(len(each) == 2 for each in fields) > len(fields)
    days = np.array([_day_number(each, order, monthly) for each in fields])[day.codes]
    seconds = np.array([_seconds(text) for text in hour.texts])[hour.codes]
    letter = np.array([text[:1].lower() for text in half.texts])[half.codes]
    seconds = np.where(letter == "", seconds, seconds % (DAY // 2) + (letter == "p") * (DAY // 2))
    if (unread := np.isnan(days + seconds)).any():
        column.refuse(unread, f"cannot read the date {{}}. {_REMEDY}")
    reading = "months" if monthly else f"dates, {order.replace('-', ' ')}" if order else "dates"
    offsets = np.array([_offset(text) for text in zone.texts], dtype=np.float64)[zone.codes]
    return (days * DAY + seconds).astype(np.int64), offsets, "month" if monthly else "second", reading, order or habit


def _offset(text: str) -> int | None:
    """The seconds ahead of UTC that a text ends with. A zone's name alone is UTC's, and no text is no offset."""
    if match := re.search(r"(?<![\d/.-]{4}-\d\d)([+-])(\d\d):?(\d\d)?$", text):
        return int(match[1] + "60") * (60 * int(match[2]) + int(match[3] or 0))
    return 0 if text else None


def _fields(text: str) -> tuple[str, ...]:
    """(year, month, day) or (year, month); ("?", a, b, year) where a and b could be either; () for no date."""
    text = _WEEKDAY.sub(" ", tidy(text).lower()).strip(" ,")
    if quarter := re.fullmatch(r"(\d{4})[- ]?q([1-4])|q([1-4])[- ](\d{4})", text):
        return quarter[1] or quarter[4], str(3 * int(quarter[2] or quarter[3]) - 2)
    if not re.fullmatch(r"[\da-z\s,./年月日년월일-]{1,40}", text):
        return ()
    words, numbers = re.findall("[a-z]+", text), re.findall(r"\d+", text)
    shape = "".join("Y" if len(number) == 4 else "n" if len(number) <= 2 else "x" for number in numbers)
    if not words:
        if re.fullmatch(r"\d+[.,]\d+", text):
            return ()
        return {"Ynn": tuple(numbers), "Yn": tuple(numbers), "nY": tuple(numbers[::-1])}.get(
            shape, ("?", *numbers) if shape in ("nnY", "nnn") else ()
        )
    months = [str(number) for number, name in enumerate(_MONTHS, 1) if len(words[0]) > 2 and name.startswith(words[0])]
    if len(words) > 1 or not months or shape not in ("Y", "Yn", "nY", "nn"):
        return ()
    year, *day = numbers if shape[0] == "Y" else numbers[::-1]
    return year, months[0], *day


def _order(
    column: Column, day: Column, fields: list[tuple[str, ...]], dates: str | None, habit: str | None
) -> str | None:
    """Whether the day or the month comes first, from the dates that can be read only one way."""
    a, b, year = np.array([list(map(int, each[1:])) if len(each) == 4 else [0, 0, -1] for each in fields]).T
    if (year < 0).all():
        return None
    if dates:
        return dates
    day_first, month_first, short = (a > 12) & (b <= 12), (b > 12) & (a <= 12), (year >= 0) & (year < 32)
    if not habit and short.any() and not month_first.any() and len(set(a[short])) < len(set(year[short])):
        column.refuse(short[day.codes], "in {} the year could come first or last. Give the pattern: --dates %y-%m-%d.")
    if day_first.any() and month_first.any():
        place, text = column.first(day_first[day.codes])
        column.refuse(
            month_first[day.codes],
            f"{{}} has the month first, but {text} ({place}) has the day first. Write all dates alike.",
        )
    if day_first.any() or month_first.any():
        return "day-first" if day_first.any() else "month-first"
    if habit in DATE_READINGS[:2]:
        return habit
    if (either := (a != b) & (a <= 12)).any():
        column.refuse(
            either[day.codes],
            "{} is ambiguous: the day or the month could come first, and no other date settles it. "
            "Choose with --dates day-first or --dates month-first.",
        )
    return None


def _day_number(fields: tuple[str, ...], order: str | None, monthly: bool) -> float:
    """Days since 1970, or NaN."""
    if len(fields) == 4:
        _, a, b, year = fields
        fields = (year, a, b) if order == "month-first" else (year, b, a)
    if len(fields) == 3 - monthly:
        number, month, day = map(int, (*fields, "1")[:3])
        century = 0 if len(fields[0]) == 4 else 2000 if number < 69 else 1900
        with suppress(ValueError):
            return (date(century + number, month, day) - date(1970, 1, 1)).days
    return np.nan


def _seconds(text: str) -> float:
    hours, minutes, seconds = map(int, [*text.split(":"), "0"][:3]) if text else (0, 0, 0)
    return hours * 3600 + minutes * 60 + seconds if hours <= 24 and minutes < 60 and seconds <= 60 else np.nan


def _recorded_unit(seconds: Ints, finest: str) -> str:
    """The finest that the times are given in, so that their order is kept; the day if no day has two of them."""
    if finest != "second":
        return finest
    if len(pd.unique(seconds // DAY)) == len(pd.unique(seconds)):
        return "day"
    return next(unit for unit, size in SECONDS.items() if not (seconds % size).any())


def _in_units(seconds: Ints, unit: str) -> Ints:
    code = {"year": "Y", "month": "M", "day": "D", "hour": "h", "minute": "m"}.get(unit, "s")
    return seconds.astype("datetime64[s]").astype(f"datetime64[{code}]").astype(np.int64) + 1970 * (unit == "year")
